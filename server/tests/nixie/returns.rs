//! A bad replay stops itself, and a message that comes back is the same message.

use std::time::SystemTime;

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn a_canary_that_sqs_moves_back_halts_the_replay() {
    let world = World::start().await;
    let consumer = world.source.consume(|_| false);
    world.park(&orders(0..20)).await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 600 }))
        .await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 0]
    );
    assert_eq!(
        (consumer.received().len(), &*world.counts().await),
        (1, "parked 1, reserved 19")
    );
    world
        .control(&replay, "resume")
        .await
        .refused(409, "halted");

    let history = world
        .list(&format!(
            "/messages/{}/timeline",
            text(&world.list("/messages").await[0]["id"])
        ))
        .await;
    assert_eq!(
        history
            .iter()
            .map(|entry| text(&entry["kind"]))
            .collect::<Vec<_>>(),
        ["arrived", "tried", "requested", "arrived"]
    );
    world.control(&replay, "cancel").await.ok();
    assert_eq!(world.counts().await, "parked 20");
}

#[tokio::test]
async fn a_canary_that_its_consumer_wraps_anew_halts_the_replay_and_absorbs_one_arrival() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let payload = letter(r#"{ "total": 5, "orderId": 1 }"#);
    world
        .park(&[
            payload.failed_with("tax is down"),
            orders(2..3)[0].failed_with("tax is down"),
        ])
        .await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 600 }))
        .await;
    consumer.until_received(1).await;

    let rewritten = letter(r#"{"orderId":1,"total":5}"#).failed_with("missing customerId");
    world.park(&[rewritten.clone(), rewritten]).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 0]
    );
    assert_eq!(world.counts().await, "parked 2, reserved 1");
    let first = &world.list("/messages").await[0];
    assert_eq!(
        (&first["returns"], text(&first["class_title"])),
        (&json!(1), "missing customerId")
    );
}

#[tokio::test]
async fn only_a_marker_that_nixie_signed_counts() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({ "observe_seconds": 600 })).await;
    let sent = consumer.until_received(1).await.remove(0);

    world
        .park(&[letter("forged").with("nixie.replay", "String", format!("1.1.{}", "0".repeat(32)))])
        .await;
    world.until_counts("parked 1, replayed 1").await;
    world
        .park(&[Letter {
            body: "changed by its consumer".into(),
            ..sent
        }])
        .await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 0]
    );
    assert_eq!(world.counts().await, "parked 2");
}

#[tokio::test]
async fn returns_within_the_tolerance_or_after_the_end_halt_nothing() {
    let world = World::start().await;
    let letters = orders(0..10);
    let poison = letters[3].body.clone();
    let _consumer = world.source.consume(move |letter| letter.body != poison);
    world.park(&letters).await;
    let replay = world
        .replay(json!({ "tolerance": 0.1, "observe_seconds": 1 }))
        .await;
    world
        .until_replay(&replay, |replay| {
            replay["state"] == "completed" && outcomes(replay) == [10, 1, 0]
        })
        .await;

    world.park(&[letters[4].failed_with("late")]).await;
    let replay = world.get(&path_of(&replay)).await;
    assert_eq!(
        (text(&replay["state"]), outcomes(&replay)),
        ("completed", [10, 2, 0])
    );
    assert_eq!(world.counts().await, "parked 2, replayed 8");
}

#[tokio::test]
async fn a_late_return_from_an_earlier_stage_halts_the_replay() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..200)).await;
    let replay = world
        .replay(json!({ "stages": [1], "rate_per_second": 2 }))
        .await;
    let canary = consumer.until_received(2).await.remove(0);
    world.park(&[canary.failed_with("late")]).await;
    let replay = world.until_state(&replay, "halted").await;
    assert_eq!(replay["stages"][0]["counts"]["returned"], 1);
}

#[tokio::test]
async fn a_stopped_consumer_is_no_clean_canary() {
    let world = World::start().await;
    world.park(&orders(0..5)).await;
    let replay = world
        .replay(json!({ "stages": [1, 1], "observe_seconds": 1 }))
        .await;
    let paused = world.until_state(&replay, "paused").await;
    assert_eq!(
        (text(&paused["stages"][0]["verdict"]), outcomes(&paused)),
        ("inconclusive", [1, 0, 0])
    );
    assert!(text(&paused["status"]).contains("Is it running?"));

    world.control(&replay, "resume").await.ok();
    assert_eq!(
        outcomes(&world.until_state(&replay, "paused").await),
        [1, 0, 0],
        "resuming watches the stage again"
    );
    world.control(&replay, "promote").await.ok();
    assert_eq!(
        outcomes(&world.until_state(&replay, "paused").await),
        [2, 0, 0]
    );

    let consumer = world.source.accept_all();
    world.control(&replay, "resume").await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..5)).await;
}

#[tokio::test]
async fn another_queues_message_is_no_return_for_having_our_payload_or_marker() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({})).await;
    let sent = consumer.until_received(1).await.remove(0);

    let other = world.second_source().await;
    let _failing = other.consume(|_| false);
    other
        .send(&[
            orders(0..1).remove(0),
            Letter {
                body: "a downstream event".into(),
                ..sent
            },
        ])
        .await;
    world.until_counts("parked 2, replayed 1").await;
    assert_eq!(outcomes(&world.get(&path_of(&replay)).await), [1, 0, 0]);
}

#[tokio::test]
async fn a_consumer_that_dies_holding_the_canary_has_not_worked_it_off() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({ "observe_seconds": 6 })).await;
    let take = world
        .sqs
        .client()
        .receive_message()
        .queue_url(&world.source.url);
    assert_eq!(
        take.wait_time_seconds(20)
            .visibility_timeout(4)
            .send()
            .await
            .unwrap()
            .messages()
            .len(),
        1
    );
    assert_eq!(
        world.until_state(&replay, "paused").await["stages"][0]["verdict"],
        "inconclusive"
    );
}

#[tokio::test]
async fn an_intake_that_cannot_see_passes_nothing() {
    let mut world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..5)).await;
    world.kill().await;
    world
        .proxy
        .inject("ReceiveMessage", Fault::Deny, usize::MAX);
    world.serve().await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 1 }))
        .await;
    let paused = world.until_status(&replay, "Intake cannot see").await;
    assert_eq!(
        (text(&paused["state"]), outcomes(&paused)),
        ("paused", [1, 0, 0])
    );
}

#[tokio::test]
async fn a_busy_destination_passes_only_once_its_oldest_message_is_younger_than_the_send() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({})).await;
    world
        .until_replay(&replay, |replay| outcomes(replay)[0] == 1)
        .await;
    world
        .cloud
        .set_oldest_age("orders", SystemTime::now(), 300.0);
    world.until_state(&replay, "paused").await;

    let keep_up = || world.cloud.set_oldest_age("orders", SystemTime::now(), 0.5);
    keep_up();
    world.control(&replay, "resume").await.ok();
    world
        .until_replay(&replay, |replay| {
            keep_up();
            replay["state"] == "completed"
        })
        .await;
}

#[tokio::test]
async fn the_canary_tries_each_class_and_source() {
    let world = World::start().await;
    let other = world.second_source().await;
    let failing = (world.source.consume(|_| false), other.consume(|_| false));
    world.source.send(&orders(0..10)).await;
    world.until_counts("parked 10").await;
    world
        .source
        .send(&[letter(json!({ "type": "refund" }))])
        .await;
    other.send(&orders(10..15)).await;
    world.until_counts("parked 16").await;
    drop(failing);

    let (here, there) = (world.source.accept_all(), other.accept_all());
    world
        .replay(json!({ "stages": [3], "observe_seconds": 600 }))
        .await;
    assert!(
        here.until_received(2)
            .await
            .iter()
            .any(|letter| letter.body.contains("refund"))
    );
    assert_eq!(there.until_received(1).await.len(), 1);
}

#[tokio::test]
async fn a_stage_does_not_pass_while_its_failures_go_to_a_queue_that_is_not_taken_in() {
    let world = World::prepare("orders").await;
    let (other, _) = world.pair("other").await;
    world.configure("", &format!("destinations = ['{}']", other.url));
    let world = world.serving().await;
    let consumer = other.consume(|letter| letter.body == orders(0..1)[0].body);
    world.park(&orders(0..5)).await;
    let replay = world
        .replay(json!({ "destination": "other", "stages": [1, 1] }))
        .await;
    let paused = world.until_state(&replay, "paused").await;
    assert!(
        text(&paused["status"])
            .contains("other-dlq, which Nixie does not take in. It has grown by 1 message"),
        "{paused}"
    );
    assert_eq!(paused["stages"][0]["verdict"], "passed");
    consumer.expect(&orders(0..2)).await;
}

#[tokio::test]
async fn a_stage_does_not_pass_when_its_consumer_parks_a_changed_payload() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 60 }))
        .await;
    world
        .until_replay(&replay, |replay| {
            replay["stages"][0]["watch_until"].is_string()
        })
        .await;
    world
        .park(&[letter(json!({ "orderId": 0, "tries": 2 }))])
        .await;
    let consumer = world.source.accept_all();
    world
        .sql("UPDATE stages SET watch_until = now() WHERE watch_until IS NOT NULL")
        .await;
    let paused = world.until_state(&replay, "paused").await;
    assert!(
        text(&paused["status"]).contains("same business keys as message 1"),
        "{paused}"
    );
    consumer.expect(&orders(0..1)).await;
}
