//! AWS's own redrive, against a loopback server that follows its API model.

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};

/// Messages that SQS itself has moved, so that they name their source.
async fn dead_lettered(count: u32) -> World {
    let world = World::with("intake = 'copy'").await;
    let _failing = world.source.consume(|_| false);
    world.source.send(&orders(0..count)).await;
    world.until_counts(&format!("parked {count}")).await;
    world
}

fn native(rate: u32) -> Value {
    json!({ "native": true, "rate_per_second": rate })
}

#[tokio::test]
async fn copies_are_reserved_and_count_as_replayed_once_they_have_left() {
    let world = dead_lettered(10).await;
    let consumer = world.source.accept_all();
    let replay = world.request(native(100)).await.ok();
    world.dlq.send(&orders(10..11)).await;
    world.until_counts("parked 1, reserved 10").await;
    assert_eq!(world.proxy.calls("StartMessageMoveTask"), 0);

    world.approve(&replay).await.ok();
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [11, 0, 0]
    );
    consumer.expect(&orders(0..11)).await;
    assert_eq!(
        (
            world.proxy.calls("SendMessageBatch"),
            &*world.counts().await
        ),
        (0, "replayed 11")
    );
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=replay.redrive")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn pause_resume_and_cancel_account_for_what_moved() {
    let world = dead_lettered(60).await;
    let consumer = world.source.accept_all();
    let replay = world.replay(native(2)).await;
    consumer.until_received(1).await;
    world.control(&replay, "pause").await.ok();
    let moved = outcomes(
        &world
            .until_replay(&replay, |replay| outcomes(replay)[0] > 0)
            .await,
    )[0] as usize;
    assert_eq!(consumer.received().len(), moved);

    world.control(&replay, "resume").await.ok();
    consumer.until_received(moved + 1).await;
    world.control(&replay, "cancel").await.ok();
    let counts = until(
        async || world.counts().await,
        |counts| !counts.contains("reserved"),
    )
    .await;
    let moved = consumer.received().len();
    assert_eq!(
        (counts, world.dlq.depth().await),
        (
            format!("parked {}, replayed {moved}", 60 - moved),
            60 - moved as u64
        )
    );
}

#[tokio::test]
async fn a_lost_reply_and_a_crash_start_no_second_task() {
    let mut world = dead_lettered(5).await;
    let consumer = world.source.accept_all();
    world
        .proxy
        .inject("StartMessageMoveTask", Fault::HoldReply, 1);
    let replay = world.replay(native(1)).await;
    world.until_hits(1).await;
    world.kill().await;
    world.end_leases().await;
    world.serve().await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [5, 0, 0]
    );
    consumer.expect(&orders(0..5)).await;
    assert_eq!(world.proxy.calls("StartMessageMoveTask"), 1);
}

#[tokio::test]
async fn what_comes_back_under_a_new_id_is_the_same_message() {
    let world = dead_lettered(3).await;
    let _failing = world.source.consume(|_| false);
    let replay = world
        .replay(json!({ "native": true, "rate_per_second": 100, "observe_seconds": 600 }))
        .await;
    world
        .until_replay(&replay, |replay| {
            replay["state"] == "halted" && outcomes(replay) == [3, 3, 0]
        })
        .await;
    assert_eq!(world.counts().await, "parked 3");
}

#[tokio::test]
async fn a_message_that_failed_a_staged_replay_is_known_again_after_a_redrive() {
    let world = dead_lettered(1).await;
    let _failing = world.source.consume(|_| false);
    let staged = world.replay(json!({ "observe_seconds": 600 })).await;
    world.until_state(&staged, "halted").await;
    world.control(&staged, "cancel").await.ok();

    // It is refused until a sweep has deleted the copy from before the staged replay.
    let request = json!({ "native": true, "rate_per_second": 100, "observe_seconds": null });
    let redrive = until(
        async || world.request(request.clone()).await,
        |reply| reply.status != 409,
    )
    .await
    .ok();
    world.approve(&redrive).await.ok();
    let ended = world
        .until_replay(&redrive, |replay| replay["state"] != "running")
        .await;
    assert_eq!(
        (text(&ended["state"]), outcomes(&ended)),
        ("halted", [1, 1, 0])
    );
    assert_eq!(world.counts().await, "parked 1");
    assert_eq!(world.get("/messages/1").await["returns"], 2);
}

#[tokio::test]
async fn a_count_of_moved_messages_that_is_one_short_leaves_no_doubt() {
    let world = dead_lettered(10).await;
    let consumer = world.source.accept_all();
    world.cloud.undercount_moves(1);
    let replay = world.replay(native(100)).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [10, 0, 0]
    );
    consumer.expect(&orders(0..10)).await;
}

#[tokio::test]
async fn it_is_refused_when_planned_for_a_queue_that_is_no_redrive_target() {
    let world = World::prepare("orders").await;
    world.pair("elsewhere").await;
    let policy = json!({ "deadLetterTargetArn": "arn:aws:sqs:us-east-1:000000000000:elsewhere-dlq", "maxReceiveCount": 1 });
    world.source.set("RedrivePolicy", &policy.to_string()).await;
    world.configure(
        "",
        &format!("intake = 'copy'\nsource = '{}'", world.source.url),
    );
    let world = world.serving().await;
    world.dlq.send(&orders(0..1)).await;
    world.until_counts("parked 1").await;
    assert_eq!(world.request(native(5)).await.status, 422);

    world.second_source().await;
    world.request(native(5)).await.ok();
}

#[tokio::test]
async fn it_is_refused_where_it_would_send_what_must_not_be_sent() {
    let world = dead_lettered(3).await;
    for settings in [
        json!({ "stages": [1] }),
        json!({ "rate_per_second": 501 }),
        json!({ "selection": { "class": "1" } }),
    ] {
        let mut request = native(5);
        request
            .as_object_mut()
            .unwrap()
            .extend(settings.as_object().unwrap().clone());
        world.request(request).await.refused(422, "whole queue");
    }
    let other = world
        .request(json!({ "selection": { "messages": ["1"] } }))
        .await
        .ok();
    world
        .request(native(5))
        .await
        .refused(409, "1 message that must not be sent");
    world.control(&other, "cancel").await.ok();

    world.proxy.inject("StartMessageMoveTask", Fault::Deny, 1);
    let replay = world.replay(native(5)).await;
    world.until_status(&replay, "AccessDenied").await;
    world.control(&replay, "cancel").await.ok();
    assert_eq!(world.counts().await, "parked 3");

    let moving = World::start().await;
    moving.park(&orders(0..1)).await;
    moving.request(native(5)).await.refused(422, "copy");
}

#[tokio::test]
async fn a_later_arrival_from_another_source_stops_it_from_starting() {
    let world = dead_lettered(1).await;
    let replay = world.request(native(5)).await.ok();
    let other = world.second_source().await;
    let _failing = other.consume(|_| false);
    other.send(&orders(1..2)).await;
    world.until_counts("parked 1, reserved 1").await;
    world.approve(&replay).await.ok();
    world.until_status(&replay, "not in the plan").await;
    assert_eq!(world.proxy.calls("StartMessageMoveTask"), 0);
}
