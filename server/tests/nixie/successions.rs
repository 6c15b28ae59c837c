//! People's work stays with stored messages when their fingerprints change.
//!
//! Most tests make that change by moving the queue's `error` from `/old` to `/new`.

use std::collections::{BTreeMap, BTreeSet};

use nixie_testkit::*;
use serde_json::{Value, json};

use crate::moves::{act, classes_of, notes, replayable};

/// One message for each pair of an old error and a new one.
async fn park(world: &World, errors: &[(&str, &str)]) {
    let job = |&(old, new): &(&str, &str)| letter(json!({ "old": old, "new": new }));
    world.park(&Vec::from_iter(errors.iter().map(job))).await;
}

async fn world_with(errors: &[(&str, &str)]) -> World {
    let world = World::with("error = ['/old']").await;
    park(&world, errors).await;
    world
}

async fn restart_with_new_errors(world: &mut World) {
    world.kill().await;
    world.configure("", "error = ['/new']");
    world.serve().await;
}

async fn read_anew(world: &mut World) {
    restart_with_new_errors(world).await;
    world.until_regrouped().await;
}

/// Restarts as if the stored messages had been read by an earlier version.
async fn upgrade(world: &mut World) {
    world.kill().await;
    world.sql("UPDATE queues SET readers = 'older'").await;
    world.serve().await;
    world.until_regrouped().await;
}

async fn until_true(world: &World, query: &'static str) {
    let look = async || {
        let answer = sqlx::query_scalar::<_, bool>(query);
        answer.fetch_one(world.db.pool()).await.unwrap()
    };
    until(look, |&answer| answer).await;
}

async fn until_statuses_are_checked(world: &World) {
    let checked = "SELECT bool_and(unchecked_from IS NULL) FROM classes";
    until_true(world, checked).await;
}

async fn hold(world: &World, class: &str) {
    act(world, class, "hold", json!({ "reason": "Legal" })).await;
}

async fn annotate(world: &World, class: &str) {
    act(world, class, "notes", json!({ "text": "Ask legal" })).await;
    act(world, class, "assign", json!({ "assignee": "triager" })).await;
    let nature = json!({ "permanent": true, "reason": "It is gone" });
    act(world, class, "nature", nature).await;
}

async fn merge(world: &World, class: &str, into: &str) {
    let into = into.trim_start_matches("/classes/");
    act(world, class, "merge", json!({ "into": into })).await;
}

async fn set_status(world: &World, class: &str, status: Value) {
    act(world, class, "status", status).await;
}

#[tokio::test]
async fn a_class_with_a_new_fingerprint_is_the_same_class() {
    let mut world = world_with(&[("red", "warm")]).await;
    let red = world.class("red").await;
    hold(&world, &red).await;
    annotate(&world, &red).await;
    set_status(&world, &red, json!({ "status": "snoozed", "messages": 5 })).await;
    let mut expected = world.get(&red).await;

    read_anew(&mut world).await;
    expected["title"] = "warm".into();
    assert_eq!(world.get(&red).await, expected);
    assert_eq!(Vec::from_iter(notes(&world, &red).await), ["Ask legal"]);

    park(&world, &[("red", "warm")]).await;
    assert_eq!(world.get(&red).await["snoozed_for"], 4);
    assert_eq!(replayable(&world).await, 0);
}

#[tokio::test]
async fn classes_that_become_one_keep_their_work_and_hold_only_what_was_held() {
    let mut world = world_with(&[("red", "warm"), ("green", "warm")]).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    hold(&world, &red).await;
    annotate(&world, &red).await;
    set_status(&world, &green, json!({ "status": "resolved" })).await;
    park(&world, &[("blue", "warm")]).await;

    read_anew(&mut world).await;
    until_statuses_are_checked(&world).await;
    assert_eq!(world.classes().await, ["3 × warm"]);
    let class = world.get(&green).await;
    assert_eq!(
        (text(&class["status"]), &class["moved_in"]),
        ("resolved", &json!(2))
    );
    assert_eq!(class["assignee"], "triager");
    assert_eq!(class["nature"]["reason"], "It is gone");
    assert_eq!(
        notes(&world, &green).await,
        BTreeSet::from(["Ask legal (on warm)".to_owned()])
    );
    let went = &world.get(&format!("{red}/moves")).await["to"];
    assert_eq!(went[0]["class"]["id"], class["id"]);
    assert_eq!(replayable(&world).await, 2);

    park(&world, &[("red", "warm")]).await;
    assert_eq!(replayable(&world).await, 2, "a later arrival is held");
    let look = async || world.get(&green).await;
    until(look, |class| class["status"] == "came_back").await;

    act(&world, &green, "release", json!({})).await;
    park(&world, &[("red", "warm")]).await;
    assert_eq!(replayable(&world).await, 5);
    world.check_records().await;
}

#[tokio::test]
async fn each_part_of_a_class_that_splits_has_its_work() {
    let mut world = world_with(&[("red", "warm"), ("red", "warm"), ("red", "cold")]).await;
    let red = world.class("red").await;
    hold(&world, &red).await;
    annotate(&world, &red).await;
    let resolved = json!({ "status": "resolved", "fixed_in": "1.8.3" });
    set_status(&world, &red, resolved).await;

    read_anew(&mut world).await;
    until_statuses_are_checked(&world).await;
    let [warm, cold] = classes_of(&world, ["warm", "cold"]).await;
    assert_eq!(warm, red);
    let (warm, part) = (world.get(&warm).await, world.get(&cold).await);
    for field in ["status", "fixed_in", "assignee", "nature"] {
        assert_eq!(part[field], warm[field], "{field}");
    }
    assert_eq!(part["status"], "resolved");
    assert_eq!(notes(&world, &cold).await.len(), 1);
    assert!(world.list("/classes?tab=open").await.is_empty());

    park(&world, &[("red", "cold")]).await;
    assert_eq!(replayable(&world).await, 0);
}

#[tokio::test]
async fn a_merge_keeps_its_messages_together_and_can_still_be_undone() {
    let red = [("red", "warm"), ("red", "warm"), ("red", "cold")];
    let green = [("green", "dark"), ("green", "dark"), ("green", "pale")];
    let mut world = world_with(&[red, green].concat()).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    merge(&world, &red, &green).await;

    read_anew(&mut world).await;
    park(&world, &[("red", "cold"), ("green", "pale")]).await;
    assert_eq!(world.classes().await, ["8 × dark"]);

    act(&world, &red, "unmerge", json!({})).await;
    assert_eq!(world.classes().await, ["4 × dark", "4 × warm"]);
    world.check_records().await;
}

#[tokio::test]
async fn what_arrives_before_the_regrouping_reaches_its_class_is_held_and_merged_too() {
    let mut world = world_with(&[("red", "warm"), ("green", "cold"), ("blue", "dark")]).await;
    let [red, green, blue] = classes_of(&world, ["red", "green", "blue"]).await;
    hold(&world, &red).await;
    merge(&world, &green, &blue).await;

    let stall = "ALTER TABLE regroupings ADD CONSTRAINT stalled CHECK (done = 0)";
    world.sql(stall).await;
    restart_with_new_errors(&mut world).await;
    park(&world, &[("red", "warm"), ("green", "cold")]).await;
    assert_eq!(replayable(&world).await, 2, "neither new one");
    let (triager, queue) = (world.acting("triager"), json!({ "queue": "orders" }));
    let preview = triager.post("/replays/preview", json!({ "selection": queue }));
    let preview = preview.await.ok();
    let left_out = preview["plan"]["left_out"].as_array().unwrap().iter();
    assert_eq!(
        BTreeMap::from_iter(left_out.map(|out| (text(&out["why"]), out["messages"].as_u64()))),
        BTreeMap::from([("held", Some(1)), ("may_be_held", Some(2))])
    );
    let cold = world.class("cold").await;
    let cold = json!({ "class": cold.trim_start_matches("/classes/") });
    let new = json!({ "selection": cold, "reason": "Tests" });
    let discard = triager.post("/messages/discard", new).await;
    discard.refused(409, "a regrouping may yet bring under a hold");

    world.kill().await;
    let go_on = "ALTER TABLE regroupings DROP CONSTRAINT stalled";
    world.sql(go_on).await;
    world.serve().await;
    world.until_regrouped().await;
    assert_eq!(world.classes().await, ["2 × warm", "3 × dark"]);
    assert_eq!(replayable(&world).await, 3);

    act(&world, &green, "unmerge", json!({})).await;
    assert_eq!(world.classes().await, ["1 × dark", "2 × cold", "2 × warm"]);
}

#[tokio::test]
async fn the_part_of_a_class_that_was_told_of_is_no_news() {
    let mut world = world_with(&[("red", "warm"), ("red", "warm"), ("red", "cold")]).await;
    world.until_firing(&["first_message"]).await;

    read_anew(&mut world).await;
    let all_are_told =
        "SELECT bool_and(state -> 'classes' -> id::text IS NOT NULL) FROM trackers, classes";
    until_true(&world, all_are_told).await;
    let alerts = world.until_firing(&["first_message"]).await;
    assert_eq!(alerts[0]["updates"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_rule_with_an_old_title_and_a_pointer_into_the_envelope_takes_what_it_did() {
    let mut world = World::start().await;
    let failed = [(48113, "Oslo"), (48114, "Lyon")].map(|(id, city)| {
        let order = letter(json!({ "orderId": id, "city": city }));
        order.failed_with(&format!("order {id} has no tax rate for {city}"))
    });
    let when = |error: &str| {
        json!([
            { "on": "error", "name": null, "matches": error },
            { "on": "pointer", "name": "/original/topic", "matches": "orders" },
        ])
    };
    let rule = json!({ "queue": "orders", "title": "By rule", "when": when("for Oslo") });
    world.acting("admin").post("/rules", rule).await.ok();
    world.until_regrouped().await;
    world.park(&failed).await;

    // An earlier fingerprint gave its message this title.
    let pasted = when("order <n> has no tax rate for Oslo");
    let paste = format!("UPDATE rules SET conditions = unsealed('{pasted}')");
    world.sql(&paste).await;
    upgrade(&mut world).await;
    world.park(&failed).await;
    for class in classes_of(&world, ["By rule", "no tax rate"]).await {
        assert_eq!(world.get(&class).await["parked"], 2);
    }
}

#[tokio::test]
async fn a_class_that_a_rule_has_emptied_still_labels_its_notes() {
    let mut world = world_with(&[("red", "warm"), ("green", "green")]).await;
    for class in classes_of(&world, ["red", "green"]).await {
        act(&world, &class, "notes", json!({ "text": "Ask legal" })).await;
    }
    let when = json!([{ "on": "pointer", "name": "/old", "matches": "*" }]);
    let rule = json!({ "queue": "orders", "title": "By rule", "when": when });
    world.acting("admin").post("/rules", rule).await.ok();
    world.until_regrouped().await;

    read_anew(&mut world).await;
    let gathered = world.class("By rule").await;
    assert_eq!(
        Vec::from_iter(notes(&world, &gathered).await),
        ["Ask legal (on green)", "Ask legal (on warm)"]
    );
}

#[tokio::test]
async fn a_class_that_a_log_has_emptied_still_labels_its_notes() {
    let mut world = World::start().await;
    let ids = world.park(&orders(0..1)).await;
    let unknown = world.class("No error known").await;
    act(&world, &unknown, "notes", json!({ "text": "Ask legal" })).await;
    world.report(&ids, "red").await;
    world.until_classes(&["1 × red"]).await;
    let red = world.class("red").await;
    let before = notes(&world, &red).await;

    upgrade(&mut world).await;
    assert_eq!(notes(&world, &red).await, before);
}

/// Approves, after an upgrade, a request from when the stored message's original was as `assignments` say.
async fn approve_after_upgrade(world: &mut World, parked: Letter, assignments: &str) -> Value {
    world.park(&[parked]).await;
    let older = format!("UPDATE arrivals SET {assignments}");
    world.sql(&older).await;
    let replay = world.request(json!({})).await.ok();
    upgrade(world).await;
    world.approve(&replay).await.ok()
}

#[tokio::test]
async fn a_request_for_what_is_now_an_envelope_sends_it_whole_and_knows_its_return() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    let parked = [orders(0..1)[0].failed_with("red")];
    let whole = "original_digest = verbatim_digest, original_size = verbatim_size";
    let replay = approve_after_upgrade(&mut world, parked[0].clone(), whole).await;
    world.until_state(&replay, "completed").await;
    consumer.expect(&parked).await;

    world.park(&[parked[0].failed_with("green")]).await;
    assert_eq!(world.counts().await, "parked 1");
    assert_eq!(outcomes(&world.get(&path_of(&replay)).await), [1, 1, 0]);
}

#[tokio::test]
async fn a_request_for_bytes_that_no_reader_gives_any_more_sends_nothing() {
    let mut world = World::start().await;
    let parked = orders(0..1)[0].failed_with("red");
    let other = "original_digest = sha256(original_digest)";
    approve_after_upgrade(&mut world, parked, other).await;
    world.until_counts("parked 1").await;
    assert_eq!(world.source.depth().await, 0);
}
