use nixie_sandbox::{Fault, Receiver};
use nixie_testkit::*;
use serde_json::{Value, json};

const VALID: &str = r#"{"orderId":48113}"#;

fn is_json(letter: &Letter) -> bool {
    serde_json::from_str::<Value>(&letter.body).is_ok()
}

async fn start(world: &World, seconds: u32) -> Reply {
    world
        .acting("approver")
        .post(
            "/drills",
            json!({ "queue": "orders", "valid_message": VALID, "observe_seconds": seconds }),
        )
        .await
}

/// The results for the poison, its receives, the valid message, the source and the alert.
async fn results(world: &World) -> String {
    let drill = until(
        async || world.get("/drills/1").await,
        |drill| drill["state"] != "running",
    )
    .await;
    println!("{drill:#}");
    Vec::from_iter(
        drill["observations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| text(&each["result"])),
    )
    .join(" ")
}

/// A consumer that parks what is no JSON in an envelope of its own.
fn parking_after(world: &World, attempts: u32) -> Consumer {
    let dlq = world.dlq.clone();
    world.source.consume(move |received| {
        if !is_json(received) {
            let (dlq, mut envelope) = (
                dlq.clone(),
                letter(json!(received.body)).failed_with("Unexpected token"),
            );
            envelope.body = envelope
                .body
                .replace(r#""attempts":3"#, &format!(r#""attempts":{attempts}"#));
            tokio::spawn(async move { dlq.send(&[envelope]).await });
        }
        true
    })
}

#[tokio::test]
async fn a_consumer_that_retries_a_malformed_message_before_it_parks_it_fails() {
    let (world, _chat) = World::alerting("drill = true").await;
    let _consumer = parking_after(&world, 3);
    start(&world, 4).await.ok();
    assert_eq!(results(&world).await, "passed failed passed passed passed");
}

#[tokio::test]
async fn a_consumer_that_parks_at_once_passes_and_the_poison_is_cleared_away() {
    let (world, chat) = World::alerting("drill = true").await;
    let consumer = parking_after(&world, 1);
    let mut command = world.command(&format!(
        "drill orders --valid {VALID} --attribute tenant=eu --observe-seconds 4 --reason Quarterly"
    ));
    let finished = Finished::run(
        command
            .env("NIXIE_URL", world.url())
            .env("NIXIE_TOKEN", world.acting("approver").token),
        "",
    )
    .await;
    assert!(
        finished.status == 0 && finished.out.contains("An alert fired, and reached chat."),
        "{finished:?}"
    );

    let received = consumer.received();
    assert!(
        received.len() == 2
            && received
                .iter()
                .all(|letter| letter.attributes.contains_key("nixie.drill"))
    );
    assert!(received[1].body == VALID && received[1].attributes.contains_key("tenant"));
    assert_eq!(world.counts().await, "discarded 1");
    assert!(text(&until_posted(&chat, 2).await[1]["text"]).starts_with("Resolved"));
    let trail = world.acting("auditor").list("/audit?subject=drill/1").await;
    assert_eq!(
        [
            &trail[0]["actor"],
            &trail[0]["reason"],
            &trail[1]["summary"]
        ],
        ["approver", "Quarterly", "recorded drill 1 as passed"]
    );
}

#[tokio::test]
async fn what_sqs_moves_is_recognised_and_an_emulators_count_is_not_observed() {
    for source in ["orders", "orders.fifo"] {
        let (world, chat) = (
            World::prepare(source).await,
            Receiver::start().await.unwrap(),
        );
        world.configure(PUBLIC_URL, &format!("drill = true\n{}", chat_route(&chat)));
        let (_consumer, world) = (world.source.consume(is_json), world.serving().await);
        start(&world, 4).await.ok();
        start(&world, 4).await.refused(409, "is running");
        assert_eq!(
            results(&world).await,
            "passed not_observed passed passed passed"
        );
    }
}

#[tokio::test]
async fn a_consumer_that_drops_poison_fails() {
    let (world, _chat) = World::alerting("drill = true").await;
    let _consumer = world.source.accept_all();
    start(&world, 3).await.ok();
    assert_eq!(
        results(&world).await,
        "failed not_observed passed passed not_observed"
    );
}

#[tokio::test]
async fn a_parked_valid_message_and_an_alert_that_nobody_hears_fail() {
    let world = World::with("drill = true").await;
    let _consumer = world.source.consume(|_| false);
    start(&world, 4).await.ok();
    assert_eq!(
        results(&world).await,
        "passed not_observed failed passed failed"
    );
    assert_eq!(world.counts().await, "parked 1, discarded 1");
}

#[tokio::test]
async fn a_stopped_consumer_proves_nothing_and_a_restart_sends_nothing_again() {
    let (mut world, _chat) = World::alerting("drill = true").await;
    start(&world, 2).await.ok();
    world.kill().await;
    world
        .sql("UPDATE drills SET due_at = now() WHERE due_at IS NOT NULL")
        .await;
    world.serve().await;
    assert_eq!(results(&world).await, ["not_observed"; 5].join(" "));
    assert_eq!(world.source.depth().await, 2);
}

#[tokio::test]
async fn the_valid_message_is_not_sent_after_an_unsure_poison() {
    let world = World::with("drill = true").await;
    world.proxy.inject("SendMessageBatch", Fault::LoseReply, 1);
    start(&world, 1).await.ok();
    assert_eq!(results(&world).await, ["not_observed"; 5].join(" "));
    assert_eq!(world.source.depth().await, 1);
}

#[tokio::test]
async fn a_drill_is_refused_before_anything_is_sent() {
    let mut world = World::start().await;
    start(&world, 1).await.refused(409, "drill = true");
    world.kill().await;
    world.configure("", "drill = true");
    world.serve().await;
    let approver = world.acting("approver");
    for (body, words) in [
        (" ".into(), "empty"),
        ("\u{1}".into(), "control character"),
        ("x".repeat(1 << 20), "bytes"),
    ] {
        approver
            .post(
                "/drills",
                json!({ "queue": "orders", "valid_message": body }),
            )
            .await
            .refused(422, words);
    }
    world.second_source().await;
    start(&world, 1)
        .await
        .refused(422, "Choose one of: orders, other");
    approver
        .post(
            "/drills",
            json!({ "queue": "orders", "valid_message": VALID, "source": "other-dlq" }),
        )
        .await
        .refused(422, "not a source");
    assert_eq!(world.proxy.calls("SendMessageBatch"), 0);
}
