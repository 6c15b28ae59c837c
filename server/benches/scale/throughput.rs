//! Intake and replay against the bare pipeline and against `replay-aws-dlq`, and what they cost.

use std::{process::Stdio, time::Duration};

use nixie_sandbox::REGION;
use nixie_testkit::{World, searching};
use tokio::{process::Command, time::sleep};

use crate::{bare, report::Report, rig::*};

const MESSAGES: u32 = 100_000;
const RIVAL_MESSAGES: u32 = 200;
const LONG_POLL: Duration = Duration::from_secs(20);
/// Its command line cannot be given an endpoint.
const RIVAL: &str = "
    const [endpoint, from, to] = process.argv.slice(1);
    const sqs = new (require('aws-sdk').SQS)({ endpoint });
    require('replay-aws-dlq').redrive({ from, to, options: { sqs } });";

pub async fn run(report: &mut Report) {
    let mut best = [0.0_f64; 2];
    for requests in [16, 32, 64] {
        let rates = bare::rates(MESSAGES, requests).await;
        best = [best[0].max(rates[0]), best[1].max(rates[1])];
    }
    let rival = rival().await;

    let (mut world, messages) = (rig().await, f64::from(MESSAGES));
    flood(&world.dlq, 0..MESSAGES, outage).await;
    let intake = take_in(&mut world).await;
    let searchable = intake + seconds(until_searchable(&world)).await;
    let intake_requests = world.proxy.all_calls() as f64;
    let started = std::time::Instant::now();
    let replay = request_all(&world).await;
    let planning = started.elapsed().as_secs_f64();
    let sending = seconds(send_all(&world, &replay)).await;
    let replay_requests = world.proxy.all_calls() as f64 - intake_requests;

    for (what, seconds, limit, target) in [
        ("Intake, against the bare pipeline", intake, best[0], 0.35),
        (
            "Intake until every word is searchable",
            searchable,
            best[0],
            0.25,
        ),
        ("Replay, against the bare pipeline", sending, best[1], 0.3),
        (
            "Intake, plan and replay, against replay-aws-dlq",
            intake + planning + sending,
            rival,
            150.0,
        ),
    ] {
        let rate = messages / seconds;
        report.at_least(
            what,
            rate / limit,
            target,
            format!("{rate:.0} against {limit:.1} a second"),
        );
    }
    report.note(
        "SQS requests for a message taken in",
        intake_requests / messages,
    );
    report.note(
        "SQS requests for a message replayed",
        replay_requests / messages,
    );
    idle(report, &world).await;
}

/// Waits until a search finds the last message by a word that is not its business key.
async fn until_searchable(world: &World) {
    let search = searching(
        "/messages",
        &format!("customer-{}@example.com", MESSAGES - 1),
    );
    nixie_testkit::until(
        async || world.list(&search).await.len(),
        |&found| found == 1,
    )
    .await;
}

/// Messages a second, without the time that it takes to start and to see that the queue is empty.
async fn rival() -> f64 {
    let world = rig().await;
    flood(&world.dlq, 0..RIVAL_MESSAGES, outage).await;
    let through_proxy = |url: &str| url.replace(world.sqs.endpoint(), world.proxy.endpoint());
    let _node = Command::new("node")
        .args(["--no-warnings", "--eval", RIVAL, world.proxy.endpoint()])
        .args([&world.dlq.url, &world.source.url].map(|url| through_proxy(url)))
        .current_dir(
            std::env::var("NIXIE_RIVAL")
                .expect("./dev bench installs replay-aws-dlq, and sets NIXIE_RIVAL"),
        )
        .env("AWS_REGION", REGION)
        .envs(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| (name, "dummy")))
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    nixie_testkit::until(async || world.proxy.all_calls(), |&calls| calls > 0).await;
    let seconds = seconds(drained(&world.dlq)).await;
    assert_eq!(world.source.depth().await, u64::from(RIVAL_MESSAGES));
    f64::from(RIVAL_MESSAGES) / seconds
}

/// Each poll lasts 20 seconds, so one after another makes two requests in 40.
async fn idle(report: &mut Report, world: &World) {
    let before = world.proxy.calls("ReceiveMessage");
    sleep(LONG_POLL * 2).await;
    let polls = world.proxy.calls("ReceiveMessage") - before;
    assert!(polls > 0, "intake has stopped");
    report.at_most(
        "Long polls at a time on an idle queue",
        polls as f64 / 2.0,
        1.0,
        format!("{polls} requests in 40 s"),
    );
}
