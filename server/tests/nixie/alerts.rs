//! When alerts fire and resolve.

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

async fn discard(world: &World, selection: serde_json::Value) {
    world
        .acting("triager")
        .post(
            "/messages/discard",
            json!({ "selection": selection, "reason": "Test orders" }),
        )
        .await
        .ok();
}

#[tokio::test]
async fn a_flood_seen_by_two_processes_is_one_alert_that_resolves() {
    let (world, chat) = World::alerting("").await;
    let _second = Nixie::start(&mut world.command("serve")).await;
    let errors = ["Timeout", "No such customer", "Card declined"]
        .into_iter()
        .cycle();
    world
        .dlq
        .flood(&Vec::from_iter(
            orders(0..3000)
                .iter()
                .zip(errors)
                .map(|(order, error)| order.failed_with(error)),
        ))
        .await;
    world.until_counts("parked 3000").await;
    let fired = until_posted(&chat, 1).await;
    assert!(
        text(&fired[0]["text"]).starts_with("orders: ")
            && text(&fired[0]["text"]).contains("<http://nixie.example.com/"),
        "{fired:?}"
    );

    discard(&world, json!({ "queue": "orders" })).await;
    let posts = until_posted(&chat, 2).await;
    assert!(
        text(&posts[1]["text"]).starts_with("Resolved. orders: "),
        "{posts:?}"
    );
    assert_eq!(
        (world.list("/alerts").await.len(), chat.posted().len()),
        (1, 2)
    );
}

#[tokio::test]
async fn new_classes_wait_for_a_quiet_time_and_share_one_alert() {
    let (world, _chat) = World::alerting("alerts = { depth = 3 }").await;
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    assert_eq!(
        world.until_firing(&["first_message"]).await[0]["path"],
        "/classes/1"
    );
    world
        .park(&[
            letter("{}").failed_with("No such customer"),
            letter("{}").failed_with("Card declined"),
        ])
        .await;
    world.until_firing(&["first_message", "depth"]).await;

    world
        .sql("UPDATE alerts SET fired_at = fired_at - interval '5 minutes'")
        .await;
    let alerts = world
        .until_firing(&["first_message", "depth", "new_class"])
        .await;
    assert_eq!(
        alerts[2]["summary"],
        "orders: 2 dead letters arrived with 2 new errors"
    );
    for class in ["2", "3"] {
        discard(&world, json!({ "class": class })).await;
    }
    world.until_firing(&["first_message", "depth"]).await;
    world
        .sql("UPDATE alerts SET held_at = held_at - interval '30 seconds'")
        .await;
    world.until_firing(&["first_message"]).await;
}

#[tokio::test]
async fn an_old_message_and_a_class_that_came_back_fire() {
    let (world, _chat) = World::alerting("").await;
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    world.until_firing(&["first_message"]).await;
    world
        .acting("triager")
        .post("/classes/1/status", json!({ "status": "resolved" }))
        .await
        .ok();
    world.until_firing(&[]).await;
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    world.until_firing(&["came_back"]).await;

    world
        .sql("UPDATE arrivals SET arrived_at = arrived_at - interval '25 hours' WHERE id = 1")
        .await;
    assert_eq!(
        world.until_firing(&["came_back", "oldest_age"]).await[1]["summary"],
        "orders: a dead letter has waited for 25 hours"
    );
    discard(&world, json!({ "queue": "orders" })).await;
    world.until_firing(&[]).await;
}

#[tokio::test]
async fn a_copy_near_its_expiry_fires_until_it_is_dealt_with() {
    let (world, _chat) = World::alerting("intake = 'copy'").await;
    world.dlq.send(&orders(0..1)).await;
    world.until_firing(&["first_message"]).await;
    world.dlq.set("MessageRetentionPeriod", "7200").await;
    world.dlq.send(&orders(1..2)).await;
    assert!(
        text(&world.until_firing(&["first_message", "near_expiry"]).await[1]["summary"])
            .contains("in 2 hours")
    );
    discard(&world, json!({ "queue": "orders" })).await;
    world.until_firing(&[]).await;
}

#[tokio::test]
async fn intake_that_keeps_failing_fires_with_its_cause() {
    let (world, _chat) =
        World::alerting("intake = 'copy'\nalerts = { stalled_after = '1s' }").await;
    world
        .proxy
        .inject("GetQueueAttributes", Fault::Deny, usize::MAX);
    assert!(
        text(&world.until_firing(&["stalled_intake"]).await[0]["detail"]).contains("AccessDenied")
    );
    world.proxy.clear();
    world.until_firing(&[]).await;
}

#[tokio::test]
async fn a_replay_fires_whenever_it_needs_a_person() {
    let (world, _chat) = World::alerting("policy = { break_glass = true }").await;
    world.park(&orders(0..3)).await;
    let replay = world
        .request_as("both", json!({ "stages": [1], "observe_seconds": 600 }))
        .await
        .ok();
    let waiting = &world
        .until_firing(&["first_message", "approval_waiting"])
        .await[1];
    assert_eq!(
        (&waiting["summary"], &waiting["path"]),
        (
            &json!("orders: replay 1 of 3 messages waits for approval"),
            &json!("/replays/1")
        )
    );

    world
        .proxy
        .inject("SendMessageBatch", Fault::ServerError, 1);
    let consent =
        json!({ "digest": replay["digest"], "break_glass": true, "reason": "Nobody is awake" });
    world
        .acting("both")
        .post("/replays/1/approve", consent)
        .await
        .ok();
    world.source.until_depth(1).await;
    world.control(&replay, "pause").await.ok();
    world
        .until_firing(&["first_message", "break_glass", "in_doubt", "replay_paused"])
        .await;

    let _failing = world.source.consume(|_| false);
    world.control(&replay, "review").await.ok();
    world
        .acting("approver")
        .post(
            "/replays/1/settle",
            json!({ "sent": false, "reason": "Not in the logs" }),
        )
        .await
        .ok();
    world
        .until_firing(&["first_message", "replay_halted"])
        .await;
    world.control(&replay, "cancel").await.ok();
    world.until_firing(&["first_message"]).await;
}

#[tokio::test]
async fn a_failed_sweep_stays_a_problem_while_the_next_one_waits() {
    let (world, _chat) =
        World::alerting("intake = 'copy'\nalerts = { stalled_after = '3s' }").await;
    world
        .proxy
        .inject("ReceiveMessage", Fault::Deny, usize::MAX);
    world.dlq.send(&orders(0..1)).await;
    let _second = Nixie::start(&mut world.command("serve")).await;
    world.until_firing(&["stalled_intake"]).await;
    world.proxy.clear();
    world.until_firing(&["first_message"]).await;
}

#[tokio::test]
async fn a_flood_on_top_of_an_old_alert_fires_anew() {
    let (world, _chat) = World::alerting("").await;
    world.park(&orders(0..1)).await;
    world.until_firing(&["first_message"]).await;
    world
        .sql("UPDATE alerts SET fired_at = fired_at - interval '3 hours'")
        .await;
    world.dlq.flood(&orders(1..1000)).await;
    assert_eq!(
        world.until_firing(&["first_message", "depth"]).await[1]["summary"],
        "orders: 1,000 more dead letters arrived within an hour"
    );
}
