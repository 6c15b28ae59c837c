//! Draining the largest messages. The embedded SQS stops at 256 KiB, so this runs on MiniStack.

use std::{io::Write, process::Stdio, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use nixie_sandbox::{Proxy, client_for};
use nixie_testkit::*;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::sleep,
};

use crate::{report::Report, rig::*};

const MESSAGES: u32 = 400;
const SMALL_MESSAGES: u32 = 2000;
const QUEUES: u32 = 20;
const MEBIBYTE: usize = 1 << 20;

pub async fn run(report: &mut Report) {
    let (sqs, mut world, _) = large_rig("move", 1).await;
    send_mix(&world.dlq, 0, MESSAGES, catalogue).await;
    take_in(&mut world).await;
    report.memory("draining 1 MiB messages", peak_memory(&world));
    restart(&mut world).await;
    send_all(&world, &request_all(&world).await).await;
    report.memory("replaying 1 MiB messages", peak_memory(&world));
    drop((world, sqs));

    type Make = fn(u32) -> Letter;
    let mixes: [(&str, &str, u32, u32, Make); 6] = [
        ("1 MiB after small messages", "move", 1, MESSAGES, catalogue),
        (
            "130,000 words after small messages",
            "move",
            1,
            MESSAGES,
            glossary,
        ),
        (
            "16 MiB in gzip after small messages",
            "move",
            1,
            40,
            compressed,
        ),
        ("15 MiB of short secrets in gzip", "move", 1, 20, secrets),
        (
            "1 MiB after small, in 20 queues",
            "move",
            QUEUES,
            MESSAGES,
            catalogue,
        ),
        (
            "1 MiB after small, by copy intake",
            "copy",
            1,
            MESSAGES,
            catalogue,
        ),
    ];
    for (what, intake, count, large, make) in mixes {
        let (_ministack, mut world, queues) = large_rig(intake, count).await;
        for queue in &queues {
            send_mix(queue, SMALL_MESSAGES / count, large / count, make).await;
        }
        world.serve().await;
        let took = seconds(until_parked(&world, SMALL_MESSAGES + large)).await;
        report.memory(what, peak_memory(&world));
        report.note("  Seconds until all were parked", took);
    }
}

/// A world on a MiniStack of its own, and its dead-letter queues. The first is `world.dlq`.
async fn large_rig(intake: &str, count: u32) -> (Child, World, Vec<Queue>) {
    let (ministack, endpoint) = ministack().await;
    let (mut world, sqs) = (rig().await, client_for(&endpoint));
    let make = async |name: &str| {
        let made = sqs.create_queue().queue_name(name).send().await.unwrap();
        let queue = Queue::new(&sqs, made.queue_url.unwrap());
        queue.set("MaximumMessageSize", &MEBIBYTE.to_string()).await;
        queue
    };
    (world.source, world.dlq) = (make("orders").await, make("orders-dlq").await);
    let mut queues = vec![Queue::new(&sqs, world.dlq.url.clone())];
    let mut config = format!("intake = '{intake}'\nsource = '{}'\n", world.source.url);
    for number in 1..count {
        let name = format!("queue-{number}");
        let queue = make(&name).await;
        let url = &queue.url;
        config += &format!("[[queues]]\nname = '{name}'\nurl = '{url}'\nintake = '{intake}'\n");
        queues.push(queue);
    }
    world.proxy = Proxy::start(&endpoint).await.unwrap();
    world.proxy.delay(ROUND_TRIP);
    world.configure("", &config);
    (ministack, world, queues)
}

/// The small messages come first, so that intake has all its polls open when it meets the large ones.
async fn send_mix(queue: &Queue, small: u32, large: u32, make: fn(u32) -> Letter) {
    flood(queue, 0..small, outage).await;
    for id in small..small + large {
        queue.send(&[make(id)]).await;
    }
}

async fn until_parked(world: &World, expected: u32) {
    loop {
        let parked = sqlx::query_scalar("SELECT count(*) FROM messages");
        let parked: i64 = parked.fetch_one(world.db.pool()).await.unwrap();
        if parked >= i64::from(expected) {
            return;
        }
        sleep(Duration::from_millis(200)).await;
    }
}

/// 130,000 words that all but never repeat.
fn words(seed: u32) -> String {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let word = |_| String::from_iter((0..7).map(|_| random.lowercase()));
    Vec::from_iter((0..130_000).map(word)).join(" ")
}

fn glossary(id: u32) -> Letter {
    letter(json!({ "orderId": id, "text": words(id) })).failed_with("Timeout")
}

/// Inflates to just under the limit of 16 MiB, and has a secret, so that masking copies it.
fn compressed(id: u32) -> Letter {
    let notes = "Cotton letter paper ".repeat((16 * MEBIBYTE - 1000) / 20);
    let order = json!({ "orderId": id, "password": format!("hunter-{id}"), "notes": notes });
    in_gzip(&order)
}

/// Nearly two million secrets, far past the limit on their number.
fn secrets(id: u32) -> Letter {
    in_gzip(&json!({ "orderId": id, "log": "pwd=abc&".repeat(15 * MEBIBYTE / 8) }))
}

fn in_gzip(order: &Value) -> Letter {
    let mut gzip = GzEncoder::new(vec![], Compression::default());
    gzip.write_all(order.to_string().as_bytes()).unwrap();
    letter(BASE64_STANDARD.encode(gzip.finish().unwrap()))
}

/// Within a kilobyte of the limit. Its random words compress badly, and each is a search term.
fn catalogue(id: u32) -> Letter {
    let mut random = fastrand::Rng::with_seed(id.into());
    let mut line = || json!({ "sku": String::from_iter((0..12).map(|_| random.lowercase())), "name": "Cotton letter paper, 80 sheets" });
    let lines = (MEBIBYTE - 1000) / (line().to_string().len() + 1);
    letter(json!({ "orderId": id, "lines": Vec::from_iter((0..lines).map(|_| line())) }))
        .failed_with("Timeout")
}

async fn ministack() -> (Child, String) {
    let python = std::env::var("NIXIE_PYTHON")
        .expect("./dev bench installs MiniStack, and sets NIXIE_PYTHON");
    let mut child = Command::new(python)
        .args([
            "-m",
            "hypercorn",
            "ministack.app:app",
            "--workers",
            "0",
            "--bind",
            "127.0.0.1:0",
        ])
        .env_clear()
        // By default it opens more ports, on every interface, and removes Docker containers.
        .envs([
            ("IOT_MTLS_ENABLED", "0"),
            ("SFTP_ENABLED", "0"),
            ("DOCKER_HOST", "unix:///nonexistent"),
        ])
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let endpoint = loop {
        let line = lines
            .next_line()
            .await
            .unwrap()
            .expect("MiniStack stopped before it listened");
        if let Some(address) = line
            .split(' ')
            .find(|word| word.starts_with("http://127.0.0.1:"))
        {
            break address.to_owned();
        }
    };
    tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
    (child, endpoint)
}
