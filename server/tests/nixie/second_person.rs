//! Nobody approves what they had a hand in, and nobody gets round another's hold or pause.

use nixie_testkit::*;
use serde_json::{Value, json};

use crate::planning::{add_country, key_list, omitted, warning, with_country};

async fn approve(caller: &Caller, replay: &Value) -> Reply {
    let consent = json!({ "digest": replay["digest"] });
    caller
        .post(&format!("{}/approve", path_of(replay)), consent)
        .await
}

async fn revise(caller: &Caller, replay: &Value, caution: &str) -> Reply {
    let revision = json!({ "leave_out": caution });
    caller
        .post(&format!("{}/revise", path_of(replay)), revision)
        .await
}

async fn act(world: &World, name: &str, path: &str) -> Reply {
    let reason = json!({ "reason": "Legal is looking" });
    world.acting(name).post(path, reason).await
}

async fn events(world: &World, action: &str) -> Vec<Value> {
    let auditor = world.acting("auditor");
    auditor.list(&format!("/audit?action={action}")).await
}

/// `both` asks for orders 0..4 with a patch. Order 0 is already applied, 1 is stale, and 3 is there twice.
async fn requested_with_a_patch() -> (World, Value) {
    let world = World::with("stale_after = '7 days'").await;
    world.park(&[orders(0..4), orders(3..4)].concat()).await;
    world
        .sql("UPDATE messages SET sent_at = now() - interval '8 days' WHERE id = 2")
        .await;
    let list = key_list(&world, &[0]).await;
    let settings = json!({ "patch": add_country("GB"), "already_applied": list["id"] });
    let replay = world.request_as("both", settings).await.ok();
    (world, replay)
}

#[tokio::test]
async fn nobody_who_wrote_any_revision_approves_it() {
    let (world, mut replay) = requested_with_a_patch().await;
    let consumer = world.source.accept_all();
    let authors = [
        world.acting("both"),
        world.person("reviser", "triager approver").await,
        world.person("colleague", "triager approver").await,
    ];
    replay = revise(&authors[1], &replay, "stale").await.ok();
    approve(&authors[0], &replay).await.refused(403, "");
    replay = revise(&authors[2], &replay, "duplicate_key").await.ok();
    for author in &authors {
        approve(author, &replay).await.refused(403, "");
    }
    assert_eq!(replay["authors"], json!(["both", "reviser", "colleague"]));

    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&with_country(2..4, "GB")).await;
}

#[tokio::test]
async fn a_revision_is_linked_to_its_request_and_keeps_what_that_left_out() {
    let (world, first) = requested_with_a_patch().await;
    let reviser = world.person("reviser", "triager approver").await;
    let second = revise(&reviser, &first, "stale").await.ok();
    let first = world.get(&path_of(&first)).await;
    assert_eq!(
        json!([first["state"], first["revises"], first["revised_as"]]),
        json!(["cancelled", null, second["id"]])
    );
    assert_eq!(
        json!([second["requester"], second["revises"], second["revised_as"]]),
        json!(["reviser", first["id"], null])
    );
    assert_eq!(second["reason"], first["reason"]);
    assert_eq!(second["rate_per_second"], first["rate_per_second"]);
    revise(&reviser, &first, "duplicate_key")
        .await
        .refused(409, "");

    let third = revise(&reviser, &second, "duplicate_key").await.ok();
    assert_eq!(third["authors"], json!(["both", "reviser"]));
    assert_eq!(omitted(&third, "already_applied"), 1);
    for caution in ["stale", "duplicate_key"] {
        assert_eq!(warning(&third, caution), Some((1, true)), "{caution}");
    }
    let revisions = events(&world, "replay.revise").await;
    assert_eq!(
        Vec::from_iter(revisions.iter().map(|event| text(&event["actor"]))),
        ["reviser", "reviser"]
    );
    world.check_records().await;
}

#[tokio::test]
async fn a_revision_that_fails_leaves_the_request_standing() {
    let (world, replay) = requested_with_a_patch().await;
    let consumer = world.source.accept_all();
    world
        .sql("ALTER TABLE sends ADD CONSTRAINT no_second_plan CHECK (replay_id = 1)")
        .await;
    let failed = revise(&world.acting("both"), &replay, "stale").await;
    assert!(failed.status >= 400, "{failed:?}");
    let replays = world.list("/replays").await;
    assert_eq!(
        (
            replays.len(),
            &replays[0]["state"],
            &replays[0]["revised_as"]
        ),
        (1, &json!("pending"), &Value::Null)
    );
    assert_eq!(world.counts().await, "parked 1, reserved 4");

    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    consumer
        .expect(&[with_country(1..4, "GB"), with_country(3..4, "GB")].concat())
        .await;
}

#[tokio::test]
async fn a_request_whose_approval_was_voided_can_be_revised() {
    let (mut world, replay) = requested_with_a_patch().await;
    // No worker starts it before its approver is disabled.
    world
        .sql(
            "CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.due_at = now() + interval '1 hour'; RETURN NEW; END $$;
             CREATE TRIGGER later BEFORE UPDATE ON replays FOR EACH ROW EXECUTE FUNCTION later()",
        )
        .await;
    world.approve(&replay).await.ok();
    world.kill().await;
    assert_eq!(world.run("user disable approver").await.status, 0);
    world
        .sql("DROP TRIGGER later ON replays; UPDATE replays SET due_at = now()")
        .await;
    world.serve().await;
    world.until_state(&replay, "pending").await;

    let revised = revise(&world.acting("both"), &replay, "stale").await.ok();
    assert_eq!(
        json!([revised["state"], revised["plan"]["edit"]["messages"]]),
        json!(["pending", 3])
    );
}

#[tokio::test]
async fn an_approver_is_told_of_each_author_who_is_disabled() {
    let (world, first) = requested_with_a_patch().await;
    let reviser = world.person("reviser", "triager approver").await;
    let path = path_of(&revise(&reviser, &first, "stale").await.ok());
    let browser = Browser::signed_in(&world, "approver").await;
    for (name, warning) in [
        ("reviser", "reviser, who requested this replay, is disabled"),
        ("both", "both, who wrote a part of this plan, is disabled"),
    ] {
        assert!(!browser.open(&path).await.text.contains(warning));
        assert_eq!(world.run(&format!("user disable {name}")).await.status, 0);
        assert!(browser.open(&path).await.text.contains(warning));
    }
    assert_eq!(
        world.get(&path).await["disabled_authors"],
        json!(["both", "reviser"])
    );
    let cancelled = browser.open(&path_of(&first)).await;
    assert!(!cancelled.text.contains("is disabled"));
}

#[tokio::test]
async fn whoever_wrote_an_edit_does_not_approve_a_request_that_is_based_on_it() {
    let (world, mut replay) = requested_with_a_patch().await;
    for _ in 0..2 {
        world.control(&replay, "cancel").await.ok();
        let based_on = json!({ "based_on": replay["id"] });
        replay = world.request(based_on).await.ok();
        let authors = replay["authors"].as_array().unwrap();
        assert!(authors.contains(&json!("both")), "{authors:?}");
        approve(&world.acting("both"), &replay)
            .await
            .refused(403, "");
    }
    assert_eq!(world.approve(&replay).await.ok()["state"], "running");
}

#[tokio::test]
async fn whoever_wrote_an_edit_does_not_approve_sending_it_again() {
    let world = World::start().await;
    let (consumer, both) = (world.source.accept_all(), world.acting("both"));
    world.park(&orders(0..1)).await;
    let patched = json!({ "patch": add_country("GB") });
    let mut replay = world.request_as("both", patched).await.ok();
    for sends in 1..=2 {
        world.approve(&replay).await.ok();
        world.until_state(&replay, "completed").await;
        let sent = consumer.until_received(sends).await;
        world.park(&sent[sends - 1..]).await;
        replay = world.request(json!({ "send": "edited" })).await.ok();
        approve(&both, &replay).await.refused(403, "");
    }

    world.control(&replay, "cancel").await.ok();
    let original = world.request(json!({})).await.ok();
    approve(&both, &original).await.ok();
    let edited = with_country(0..1, "GB");
    consumer
        .expect(&[edited.clone(), edited, orders(0..1)].concat())
        .await;
}

/// Messages 1 and 2 failed with "red", and 3 with "green". Gives those two classes.
async fn two_classes() -> (World, String, String) {
    let world = World::start().await;
    let letters = orders(0..3);
    let failed = letters.iter().zip(["red", "red", "green"]);
    let failed = Vec::from_iter(failed.map(|(order, error)| order.failed_with(error)));
    world.park(&failed).await;
    let (red, green) = (world.class("red").await, world.class("green").await);
    (world, red, green)
}

#[tokio::test]
async fn a_discard_passes_over_held_messages() {
    let (world, red, _) = two_classes().await;
    act(&world, "both", &format!("{red}/hold")).await.ok();
    let triager = world.acting("triager");
    let discard = async |selection: Value| {
        let request = json!({ "selection": selection, "reason": "Tidying" });
        triager.post("/messages/discard", request).await
    };
    act(&world, "triager", "/messages/1/discard")
        .await
        .refused(409, "hold");
    discard(json!({ "class": red.trim_start_matches("/classes/") }))
        .await
        .refused(409, "hold");
    assert_eq!(discard(json!({ "queue": "orders" })).await.ok()["count"], 1);
    assert_eq!(world.counts().await, "parked 2, discarded 1");

    act(&world, "both", &format!("{red}/release")).await.ok();
    assert_eq!(discard(json!({ "queue": "orders" })).await.ok()["count"], 2);
    world.check_records().await;
}

#[tokio::test]
async fn a_task_passes_over_held_messages() {
    let (world, red, _) = two_classes().await;
    act(&world, "both", &format!("{red}/hold")).await.ok();
    let task =
        json!({ "kind": "discard", "selection": { "queue": "orders" }, "reason": "Tidying" });
    let task = world.acting("triager").post("/tasks", task).await.ok();
    let path = format!("/tasks/{}", text(&task["id"]));
    let look = async || world.get(&path).await;
    until(look, |task| task["finished"] == true).await;
    assert_eq!(world.counts().await, "parked 2, discarded 1");
}

#[tokio::test]
async fn a_hold_keeps_an_earlier_discard_from_being_confirmed() {
    let (world, red, _) = two_classes().await;
    act(&world, "triager", "/messages/1/discard").await.ok();
    act(&world, "both", &format!("{red}/hold")).await.ok();
    let confirm = async || act(&world, "approver", "/messages/1/confirm-discard").await;
    confirm().await.refused(409, "hold");
    act(&world, "both", &format!("{red}/release")).await.ok();
    assert_eq!(confirm().await.ok()["count"], 1);
}

#[tokio::test]
async fn only_its_holder_or_an_approver_releases_a_hold() {
    let (world, red, _) = two_classes().await;
    let (hold, release) = (format!("{red}/hold"), format!("{red}/release"));
    act(&world, "both", &hold).await.ok();
    for name in ["triager", "viewer", "admin"] {
        act(&world, name, &release).await.refused(403, "");
    }
    assert_eq!(world.get(&red).await["hold"]["by"], "both");

    for name in ["approver", "triager"] {
        assert_eq!(act(&world, name, &release).await.ok()["hold"], Value::Null);
        act(&world, "triager", &hold).await.ok();
    }
}

#[tokio::test]
async fn every_pause_by_a_hold_is_on_the_record() {
    let (world, red, green) = two_classes().await;
    let class = |path: &str| json!(path.trim_start_matches("/classes/"));
    let watched =
        json!({ "selection": { "class": class(&red) }, "stages": [1], "observe_seconds": 600 });
    let replay = world.replay(watched).await;
    let paused = async |times| {
        assert_eq!(world.get(&path_of(&replay)).await["state"], "paused");
        let pauses = events(&world, "replay.pause").await;
        assert_eq!(
            Vec::from_iter(pauses.iter().map(|event| text(&event["subject"]))),
            vec!["replay/1"; times]
        );
    };
    act(&world, "triager", &format!("{red}/hold")).await.ok();
    paused(1).await;
    act(&world, "triager", &format!("{red}/release")).await.ok();
    world.control(&replay, "resume").await.ok();

    act(&world, "triager", &format!("{green}/hold")).await.ok();
    world
        .acting("triager")
        .post(&format!("{red}/merge"), json!({ "into": class(&green) }))
        .await
        .ok();
    paused(2).await;
    world.check_records().await;
}

#[tokio::test]
async fn pausing_every_replay_holds_new_starts_until_an_approver_lifts_it() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..2)).await;
    let stopped = world
        .replay(json!({ "stages": [1], "observe_seconds": 600 }))
        .await;
    world.until_counts("reserved 1, replayed 1").await;
    world.park(&orders(2..4)).await;
    let waiting = world.request(json!({})).await.ok();
    act(&world, "triager", "/replays/pause-all").await.ok();
    world.kill().await;
    world.end_leases().await;
    world.serve().await;

    let paused_by = async || world.get("/queues").await["items"][0]["paused_by"].take();
    assert_eq!(world.approve(&waiting).await.ok()["state"], "paused");
    assert_eq!(paused_by().await, "triager");
    for control in ["resume", "promote"] {
        world.control(&waiting, control).await.refused(409, "");
    }
    for name in ["triager", "admin"] {
        act(&world, name, "/replays/lift-pause")
            .await
            .refused(403, "");
    }
    assert_eq!(world.counts().await, "reserved 3, replayed 1");

    let lifted = act(&world, "approver", "/replays/lift-pause").await;
    assert!(lifted.status < 300, "{lifted:?}");
    assert_eq!(paused_by().await, Value::Null);
    assert_eq!(
        events(&world, "replay.lift_pause").await[0]["actor"],
        "approver"
    );
    world.until_state(&waiting, "completed").await;
    consumer
        .expect(&[orders(0..1), orders(2..4)].concat())
        .await;
    assert_eq!(world.get(&path_of(&stopped)).await["state"], "paused");
    assert_eq!(
        world.control(&stopped, "resume").await.ok()["state"],
        "running"
    );
}
