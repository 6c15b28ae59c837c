//! When alerts fire and resolve. What an incident says over days is tested beside the engine's `Tracker`.

use nixie_domain::number;
use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};

async fn discard(world: &World, selection: Value) {
    world
        .acting("triager")
        .post(
            "/messages/discard",
            json!({ "selection": selection, "reason": "Test orders" }),
        )
        .await
        .ok();
}

/// Sets one of the times that the queue's tracker remembers to long ago. The lock keeps a pass from writing over it.
async fn long_ago(world: &World, path: &str) {
    world
        .sql(&format!(
            "DO $$ BEGIN
                PERFORM pg_advisory_xact_lock('alerts'::regclass::oid::bigint);
                UPDATE trackers SET state = jsonb_set(state, '{{{path}}}', '0');
            END $$"
        ))
        .await;
}

/// Waits until the newest alert's summary holds these words, and gives that alert.
async fn until_said(world: &World, words: &str) -> Value {
    let alerts = async || world.list("/alerts?checkpoints=false").await;
    let mut alerts = until(alerts, |alerts| {
        alerts
            .first()
            .is_some_and(|alert| text(&alert["summary"]).contains(words))
    })
    .await;
    alerts.remove(0)
}

#[tokio::test]
async fn a_flood_seen_by_two_processes_is_one_alert_that_says_its_size_and_resolves() {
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
    let bodies = || Vec::from_iter(chat.posted().into_iter().map(|post| post.body));
    // The last few may have come too late to be worth another message.
    let wordings =
        |size| ["dead letters", "waiting"].map(|what| format!("{} {what}", number(size)));
    let sizes = Vec::from_iter((2400..=3000).flat_map(wordings));
    let tells_all = |post: &str| {
        post.contains("× Card declined") && sizes.iter().any(|size| post.contains(size))
    };
    until(
        async || bodies(),
        |posts| posts.iter().any(|post| tells_all(post)),
    )
    .await;

    discard(&world, json!({ "queue": "orders" })).await;
    let posts = until(
        async || bodies(),
        |posts| posts.last().unwrap().contains("Resolved. orders: "),
    )
    .await;
    assert!(posts.len() <= 6, "{posts:?}");
    assert!(posts[0].contains("<http://nixie.example.com/"));
    assert_eq!(world.list("/alerts").await.len(), 1);
}

#[tokio::test]
async fn a_surge_on_top_of_leftovers_is_an_alert_of_its_own_also_after_a_restart() {
    let (mut world, _chat) = World::alerting("").await;
    world.park(&orders(0..9)).await;
    world.until_firing(&["first_message"]).await;
    long_ago(&world, "incidents,0,opened_at").await;
    world.kill().await;
    // After so long a break, only the earliest that a message can have failed is known.
    world
        .sql(
            "UPDATE intake_health SET checked_at = now() - interval '1 minute',
                caught_up_at = now() - interval '1 minute'",
        )
        .await;
    world.dlq.flood(&orders(9..409)).await;
    world.serve().await;
    world.until_counts("parked 409").await;
    let surge = until_said(&world, "waiting in all").await;
    assert_eq!([&surge["kind"], &surge["path"]], ["surge", "/classes/1"]);

    discard(&world, json!({ "queue": "orders" })).await;
    world.until_firing(&[]).await;
    assert_eq!(world.list("/alerts").await.len(), 2);
}

#[tokio::test]
async fn a_reminder_says_the_true_age_of_what_nobody_has_taken() {
    let (world, _chat) = World::alerting("").await;
    let letters = ["Timeout", "Card declined"].map(|error| letter("{}").failed_with(error));
    world.park(&letters).await;
    world.until_firing(&["first_message"]).await;
    let held = world.class("Timeout").await;
    world
        .acting("triager")
        .post(&format!("{held}/hold"), json!({ "reason": "Looking" }))
        .await
        .ok();
    world
        .sql("UPDATE messages SET sent_at = now() - interval '13 days'")
        .await;
    long_ago(&world, "remind_at").await;
    let alert = until_said(&world, "nobody").await;
    assert_eq!(
        [&alert["summary"], &alert["detail"]],
        [
            "orders: nobody has taken 1 dead letter; the queue's oldest is 13 days old",
            "1 × Card declined"
        ]
    );
    world.until_firing(&["first_message"]).await;

    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open("/alerts").await.text;
    assert!(page.contains(text(&alert["updates"][0]["summary"])));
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

    long_ago(&world, "classes_told_at").await;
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
async fn an_alerts_link_leads_to_messages_that_a_log_has_moved() {
    let (world, _chat) = World::alerting("").await;
    let ids = world.park(&orders(0..2)).await;
    let alert = world.until_firing(&["first_message"]).await.remove(0);
    world.report(&ids, "Card declined").await;
    world.until_classes(&["2 × Card declined"]).await;
    let moved_to = world.class("Card declined").await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open(text(&alert["path"])).await.text;
    assert!(page.contains(&format!("href=\"{moved_to}\"")));

    long_ago(&world, "classes_told_at").await;
    let updated = until_said(&world, "2 dead letters now listed under 1 new error").await;
    assert_eq!(updated["key"], alert["key"]);
    assert_eq!(text(&updated["path"]), moved_to);
}

#[tokio::test]
async fn an_old_message_and_a_class_that_came_back_fire() {
    let (world, _chat) = World::alerting("alerts = { oldest_age = '24h' }").await;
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
        .sql("UPDATE messages SET sent_at = sent_at - interval '25 hours' WHERE id = 1")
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
async fn checkpoints_have_a_tab_of_their_own() {
    let world = World::prepare("orders").await;
    world.configure("checkpoint_every = '1s'", "");
    let world = world.serving().await;
    let checkpoints = async || world.list("/alerts?checkpoints=true").await;
    until(checkpoints, |alerts| !alerts.is_empty()).await;
    let browser = Browser::signed_in(&world, "viewer").await;
    for (tab, is_shown) in [("resolved", false), ("checkpoints", true)] {
        let page = browser.open(&format!("/alerts?tab={tab}")).await.text;
        assert_eq!(page.contains("Keep this checkpoint"), is_shown, "{tab}");
    }
}
