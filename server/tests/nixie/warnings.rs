use nixie_testkit::*;
use serde_json::{Value, json};

fn warnings(replay: &Value) -> Vec<(&str, u64)> {
    let warnings = replay["plan"]["warnings"].as_array().unwrap().iter();
    warnings
        .map(|warning| {
            (
                text(&warning["caution"]),
                warning["messages"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[tokio::test]
async fn each_warning_has_its_count_and_can_leave_its_messages_out() {
    let world = World::with("stale_after = '7 days'").await;
    let consumer = world.source.accept_all();
    let timed_out = |id| orders(id..id + 1)[0].failed_with("connection timed out");
    let invalid = orders(4..5)[0].failed_with("schema validation failed: missing customerId");
    world
        .park(&[
            timed_out(1),
            timed_out(2),
            timed_out(3),
            invalid,
            timed_out(5),
            timed_out(5),
            letter("x".repeat(2000)).failed_with("timed out"),
        ])
        .await;
    world.source.set("MaximumMessageSize", "1024").await;
    let replay = world
        .replay(json!({ "selection": { "messages": ["2"] } }))
        .await;
    world.until_state(&replay, "completed").await;
    world.park(&[timed_out(2)]).await;
    world
        .sql("UPDATE messages SET sent_at = now() - interval '8 days' WHERE id = 1")
        .await;

    let replay = world.request(json!({})).await.ok();
    assert_eq!(
        warnings(&replay),
        [
            ("stale", 1),
            ("replayed_before", 1),
            ("duplicate_key", 1),
            ("permanent", 1),
            ("still_failing", 6)
        ]
    );
    assert_eq!(replay["plan"]["left_out"][0]["why"], "too_large");

    let revise = async |replay: &Value, caution| {
        world
            .acting("triager")
            .post(
                &format!("{}/revise", path_of(replay)),
                json!({ "leave_out": caution }),
            )
            .await
    };
    revise(&replay, "still_failing")
        .await
        .refused(409, "would leave nothing");
    let mut revised = replay.clone();
    for caution in ["stale", "replayed_before", "duplicate_key", "permanent"] {
        revised = revise(&revised, caution).await.ok();
    }
    world.approve(&replay).await.refused(409, "cancelled");
    world.approve(&revised).await.ok();
    consumer
        .expect(&[orders(2..4), orders(5..6)].concat())
        .await;
}

#[tokio::test]
async fn a_replay_that_stayed_away_is_a_sign_of_a_fix_and_a_quiet_class_is_not_still_failing() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world
        .park(
            &orders(0..2)
                .iter()
                .map(|order| order.failed_with("validation failed: missing customerId"))
                .collect::<Vec<_>>(),
        )
        .await;
    world
        .until_state(
            &world
                .replay(json!({ "selection": { "messages": ["1"] } }))
                .await,
            "completed",
        )
        .await;
    world
        .sql("UPDATE messages SET failed_at = failed_at - interval '6 minutes'")
        .await;
    assert_eq!(warnings(&world.request(json!({})).await.ok()), []);
}

#[tokio::test]
async fn fifo_messages_are_warned_of_their_order() {
    let world = World::prepare("orders.fifo").await.serving().await;
    world.park(&[letter("one").in_group("a")]).await;
    assert!(warnings(&world.request(json!({})).await.ok()).contains(&("order_changes", 1)));
}

#[tokio::test]
async fn a_hold_blocks_a_class_before_during_and_after_approval() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    world.park(&[letter("another kind")]).await;
    let hold = async |action: &str| {
        world
            .acting("triager")
            .post(
                &format!("/classes/1/{action}"),
                json!({ "reason": "Legal is looking" }),
            )
            .await
            .ok()
    };

    assert_eq!(hold("hold").await["hold"]["by"], "triager");
    world
        .request(json!({ "selection": { "class": "1" } }))
        .await
        .refused(422, "on hold");
    assert_eq!(world.request(json!({})).await.ok()["counts"]["total"], 1);

    hold("release").await;
    let replay = world
        .request(json!({ "stages": [1], "observe_seconds": 600 }))
        .await
        .ok();
    hold("hold").await;
    world.approve(&replay).await.refused(409, "on hold");

    hold("release").await;
    world.approve(&replay).await.ok();
    hold("hold").await;
    assert_eq!(world.get(&path_of(&replay)).await["state"], "paused");
    world
        .control(&replay, "resume")
        .await
        .refused(409, "on hold");
    world
        .control(&replay, "promote")
        .await
        .refused(409, "on hold");
}
