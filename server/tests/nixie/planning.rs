//! A plan leaves out what may be sent twice or out of order, says why, and keeps what was asked for.

use std::ops::Range;

use nixie_sandbox::Fault;
use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

/// How many messages a plan warns of, and whether it leaves them out.
pub fn warning(planned: &Value, caution: &str) -> Option<(u64, bool)> {
    let warnings = planned["plan"]["warnings"].as_array().unwrap();
    let found = warnings.iter().find(|each| each["caution"] == caution)?;
    Some((
        found["messages"].as_u64().unwrap(),
        found["left_out"] == true,
    ))
}

/// How many messages a plan omits for this reason.
pub fn omitted(planned: &Value, why: &str) -> u64 {
    let lines = planned["plan"]["left_out"].as_array().unwrap().iter();
    lines
        .filter(|line| line["why"] == why)
        .map(|line| line["messages"].as_u64().unwrap())
        .sum()
}

/// Of all of `orders`, unless the request has a selection.
pub async fn preview(world: &World, mut request: Value) -> Value {
    if request["selection"].is_null() {
        request["selection"] = json!({ "queue": "orders" });
    }
    let triager = world.acting("triager");
    triager.post("/replays/preview", request).await.ok()
}

/// Uploads a list of keys that are already applied.
pub async fn key_list(world: &World, keys: &[impl ToString]) -> Value {
    let lines = Vec::from_iter(keys.iter().map(ToString::to_string));
    let upload = world
        .acting("triager")
        .request(Method::POST, "/key-lists?queue=orders");
    Reply::to(upload.body(format!("orderId\n{}", lines.join("\n"))))
        .await
        .ok()
}

pub fn add_country(country: &str) -> Value {
    json!([{ "op": "add", "path": "/country", "value": country }])
}

/// Orders as `add_country` leaves them.
pub fn with_country(ids: Range<u32>, country: &str) -> Vec<Letter> {
    let end = format!(r#","country":"{country}"}}"#);
    let edit = |order: &Letter| letter(order.body.replace('}', &end));
    orders(ids).iter().map(edit).collect()
}

fn only(ids: &[&str]) -> Value {
    json!({ "selection": { "messages": ids } })
}

fn event(name: &str, account: &str) -> Letter {
    letter(json!({ "event": name, "account": account })).in_group(account)
}

/// Message 1 opened the account `savings`, 2 debited it, and 3 debited `current`. The debits share a class.
async fn accounts() -> World {
    let world = World::prepare("orders.fifo").await.serving().await;
    for (name, account, error) in [
        ("opened", "savings", "the registry is down"),
        ("debited", "savings", "the ledger is locked"),
        ("debited", "current", "the ledger is locked"),
    ] {
        world.park(&[event(name, account).failed_with(error)]).await;
    }
    world
}

fn in_order(consumer: &Consumer) -> Vec<Letter> {
    let received = consumer.received().into_iter();
    received.map(Letter::unmarked).collect()
}

#[tokio::test]
async fn a_fifo_message_stays_behind_a_parked_one_of_its_group_in_another_class() {
    let world = accounts().await;
    let consumer = world.source.accept_all();
    let class = world.class("ledger").await;
    let debits = json!({ "selection": { "class": class.trim_start_matches("/classes/") } });
    let replay = world.replay(debits).await;
    assert_eq!(warning(&replay, "behind_group"), Some((1, true)));
    world.until_state(&replay, "completed").await;
    consumer.expect(&[event("debited", "current")]).await;
    world
        .request(only(&["2"]))
        .await
        .refused(422, "Nothing is left to replay");

    let group = json!({ "selection": { "queue": "orders", "q": "group:savings" } });
    let replay = world.replay(group).await;
    assert_eq!(warning(&replay, "behind_group"), None);
    world.until_state(&replay, "completed").await;
    consumer.until_received(3).await;
    assert_eq!(
        in_order(&consumer)[1..],
        [event("opened", "savings"), event("debited", "savings")]
    );
}

#[tokio::test]
async fn a_group_can_be_searched_for() {
    let world = accounts().await;
    for (group, messages) in [("savings", 2), ("current", 1), ("ann", 0)] {
        let search = searching("/messages", &format!("group:{group}"));
        assert_eq!(world.list(&search).await.len(), messages, "{group}");
    }
}

#[tokio::test]
async fn a_fifo_message_overtakes_when_it_is_included_by_name() {
    let world = accounts().await;
    let consumer = world.source.accept_all();
    let request = "request --queue orders --search debited --include behind_group --stages \
                   --reason Reopened --cause-fixed --consumer-idempotent --json";
    let requested = world.replay_command("triager", request).await;
    assert_eq!(requested.status, 0, "{}", requested.error);
    let replay: Value = serde_json::from_str(&requested.out).unwrap();
    assert_eq!(warning(&replay, "behind_group"), Some((1, false)));
    world.approve(&replay).await.ok();
    consumer
        .expect(&[event("debited", "savings"), event("debited", "current")])
        .await;
    world.until_counts("parked 1, replayed 2").await;
}

#[tokio::test]
async fn a_fifo_message_stays_behind_one_that_is_held_or_in_another_replay() {
    let world = accounts().await;
    let (triager, class) = (world.acting("triager"), world.class("registry").await);
    let act = async |action| {
        let reason = json!({ "reason": "Legal is looking" });
        triager
            .post(&format!("{class}/{action}"), reason)
            .await
            .ok();
    };
    act("hold").await;
    let plan = preview(&world, json!({})).await;
    assert_eq!(
        (omitted(&plan, "held"), warning(&plan, "behind_group")),
        (1, Some((1, true)))
    );
    act("release").await;

    world.request(only(&["1"])).await.ok();
    let replay = world.request(json!({})).await.ok();
    assert_eq!(warning(&replay, "behind_group"), Some((1, true)));
    assert_eq!(world.counts().await, "parked 1, reserved 2");
}

#[tokio::test]
async fn a_fifo_message_stays_behind_one_in_doubt_until_that_is_settled() {
    let mut world = accounts().await;
    world.proxy.inject("SendMessageBatch", Fault::HoldReply, 1);
    let first = world.replay(only(&["1"])).await;
    world.until_hits(1).await;
    world.kill().await;
    world
        .sql("UPDATE sends SET tried_at = tried_at - interval '5 minutes'")
        .await;
    world.end_leases().await;
    world.serve().await;
    world.until_counts("parked 2, in_doubt 1").await;
    let behind = async || warning(&preview(&world, json!({})).await, "behind_group");
    assert_eq!(behind().await, Some((1, true)));

    let settlement = json!({ "sent": true, "reason": "In the consumer's log" });
    world
        .acting("approver")
        .post(&format!("{}/settle", path_of(&first)), settlement)
        .await
        .ok();
    assert_eq!(behind().await, None);
}

#[tokio::test]
async fn a_fifo_message_is_not_sent_if_an_earlier_one_was_parked_after_the_plan() {
    let world = accounts().await;
    let (consumer, triager) = (world.source.accept_all(), world.acting("triager"));
    let reason = json!({ "reason": "A mistake" });
    triager
        .post("/messages/1/discard", reason.clone())
        .await
        .ok();
    let replay = world.request(json!({})).await.ok();
    assert_eq!(replay["counts"]["total"], 2);
    triager.post("/messages/1/restore", reason).await.ok();

    world.approve(&replay).await.ok();
    let done = world.until_state(&replay, "completed").await;
    assert_eq!(done["counts"]["not_sent"], 1);
    consumer.expect(&[event("debited", "current")]).await;
    assert_eq!(world.counts().await, "parked 2, replayed 1");
}

#[tokio::test]
async fn no_fifo_message_overtakes_one_that_another_replay_has_reserved_since() {
    let world = accounts().await;
    world.park(&[event("closed", "savings")]).await;
    let (consumer, triager) = (world.source.accept_all(), world.acting("triager"));
    let reason = json!({ "reason": "A mistake" });
    triager
        .post("/messages/1/discard", reason.clone())
        .await
        .ok();
    let replay = world.request(json!({})).await.ok();
    triager.post("/messages/1/restore", reason).await.ok();
    world.request(only(&["1"])).await.ok();

    world.approve(&replay).await.ok();
    let done = world.until_state(&replay, "completed").await;
    assert_eq!(done["counts"]["not_sent"], 2);
    consumer.expect(&[event("debited", "current")]).await;
}

#[tokio::test]
async fn a_key_that_only_holds_what_passes_for_a_card_is_not_sent_again() {
    let world = World::start().await;
    let keys = ["ORD-4111111111111111", "4111 1111 1111 1111", "ORD-7"];
    world
        .park(&keys.map(|key| letter(json!({ "orderId": key }))))
        .await;
    let list = key_list(&world, &keys.map(|key| json!(key))[..2]).await;
    let planned = preview(&world, json!({ "already_applied": list["id"] })).await;
    assert_eq!(omitted(&planned, "already_applied"), 2);
}

#[tokio::test]
async fn an_order_number_that_passes_for_a_card_is_found_and_not_sent_again() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    // The second passes the Luhn check.
    let numbers = Vec::from_iter(4_111_111_111_111_110_u64..4_111_111_111_111_120);
    let order = |number| letter(json!({ "orderId": number }));
    world.park(&Vec::from_iter(numbers.iter().map(order))).await;
    world.park(&orders(0..1)).await;
    for search in ["key:4111111111111111", "4111111111111111"] {
        let found = world.list(&searching("/messages", search)).await;
        assert_eq!(found.len(), 1, "{search}");
    }

    let list = key_list(&world, &numbers).await;
    let replay = world.replay(json!({ "already_applied": list["id"] })).await;
    assert_eq!(
        (
            omitted(&replay, "already_applied"),
            warning(&replay, "unchecked")
        ),
        (10, None)
    );
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..1)).await;
}

#[tokio::test]
async fn a_masked_key_is_matched_on_its_real_value_and_stays_masked() {
    let world = World::with("mask = ['/orderId']").await;
    let consumer = world.source.accept_all();
    let letters = ["ord-alder", "ord-birch", "ord-cedar", "ord-cedar"]
        .map(|id| letter(json!({ "orderId": id })));
    world.park(&letters).await;

    let list = key_list(&world, &["ord-alder"]).await;
    assert_eq!(
        [&list["matching_parked"], &list["unchecked_parked"]],
        [1, 0]
    );
    let replay = world
        .replay(json!({ "already_applied": list["id"], "leave_out": ["duplicate_key"] }))
        .await;
    assert_eq!(
        (
            omitted(&replay, "already_applied"),
            warning(&replay, "duplicate_key")
        ),
        (1, Some((1, true)))
    );
    world.until_state(&replay, "completed").await;
    consumer.expect(&letters[1..3]).await;
    for path in ["/messages", "/messages/2", "/replays/1/messages"] {
        let shown = world.get(path).await.to_string();
        assert!(!shown.contains("ord-birch"), "{shown}");
    }
}

#[tokio::test]
async fn what_a_key_list_cannot_check_stays_parked_unless_it_is_included() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let letters = [orders(0..2), vec![letter("no key")]].concat();
    world.park(&letters).await;
    let list = key_list(&world, &[0]).await;

    let replay = world.replay(json!({ "already_applied": list["id"] })).await;
    assert_eq!(warning(&replay, "unchecked"), Some((1, true)));
    world.until_state(&replay, "completed").await;
    consumer.expect(&letters[1..2]).await;

    let replay = world
        .replay(json!({ "already_applied": list["id"], "include": ["unchecked"] }))
        .await;
    assert_eq!(warning(&replay, "unchecked"), Some((1, false)));
    world.until_state(&replay, "completed").await;
    consumer.expect(&letters[1..]).await;
}

#[tokio::test]
async fn what_vanished_from_sqs_stays_parked_unless_it_is_included() {
    let world = World::with("intake = 'copy'").await;
    let consumer = world.source.accept_all();
    world.dlq.send(&orders(0..2)).await;
    world.until_counts("parked 2").await;
    let _other_reader = world.dlq.accept_all();
    until(
        async || world.list("/messages").await,
        |messages| messages.iter().all(|message| message["vanished"] == true),
    )
    .await;

    assert_eq!(
        warning(&preview(&world, json!({})).await, "vanished"),
        Some((2, true))
    );
    world
        .request(json!({}))
        .await
        .refused(422, "Nothing is left to replay");
    let replay = world.replay(json!({ "include": ["vanished"] })).await;
    assert_eq!(warning(&replay, "vanished"), Some((2, false)));
    consumer.expect(&orders(0..2)).await;
}

#[tokio::test]
async fn every_key_list_of_a_request_holds_within_its_selection() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..8)).await;
    let first = key_list(&world, &[0, 1]).await;
    let second = key_list(&world, &[1, 2, 7]).await;
    world
        .request(json!({ "already_applied": [first["id"], "99"] }))
        .await
        .refused(404, "no key list");

    let replay = world
        .replay(json!({
            "selection": { "queue": "orders", "through": "5" },
            "already_applied": [first["id"], second["id"]],
        }))
        .await;
    assert_eq!(omitted(&replay, "already_applied"), 3);
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(3..5)).await;
}

/// Five orders, and a replay that was cancelled. It had a patch, and a key list of order 0.
async fn cancelled_with_a_patch_and_a_list() -> (World, Value) {
    let world = World::start().await;
    world.park(&orders(0..5)).await;
    let list = key_list(&world, &[0]).await;
    let first = world
        .request(json!({ "already_applied": list["id"], "patch": add_country("GB") }))
        .await
        .ok();
    world.control(&first, "cancel").await.ok();
    (world, first)
}

#[tokio::test]
async fn a_request_keeps_the_key_lists_and_the_patch_of_those_it_is_based_on() {
    let (world, mut replay) = cancelled_with_a_patch_and_a_list().await;
    let consumer = world.source.accept_all();
    let list = key_list(&world, &[1]).await;
    replay = world
        .request(json!({ "based_on": replay["id"], "already_applied": list["id"] }))
        .await
        .ok();
    world.control(&replay, "cancel").await.ok();

    replay = world.replay(json!({ "based_on": replay["id"] })).await;
    assert_eq!(omitted(&replay, "already_applied"), 2);
    world.until_state(&replay, "completed").await;
    consumer.expect(&with_country(2..5, "GB")).await;
}

#[tokio::test]
async fn a_request_replaces_or_drops_the_edit_that_it_is_based_on() {
    let (world, first) = cancelled_with_a_patch_and_a_list().await;
    let consumer = world.source.accept_all();
    world
        .request(json!({ "based_on": "99" }))
        .await
        .refused(404, "no replay");
    for settings in [
        json!({
            "based_on": first["id"], "patch": add_country("FR"),
            "selection": { "queue": "orders", "through": "3" },
        }),
        json!({ "based_on": first["id"], "drop_edit": true }),
    ] {
        let replay = world.replay(settings).await;
        assert_eq!(omitted(&replay, "already_applied"), 1);
        world.until_state(&replay, "completed").await;
    }
    consumer
        .expect(&[with_country(1..3, "FR"), orders(3..5)].concat())
        .await;
}

#[tokio::test]
async fn a_key_in_another_live_replay_is_a_duplicate() {
    let world = World::start().await;
    world.park(&[orders(0..2), orders(0..2)].concat()).await;
    let without_duplicates = json!({ "leave_out": ["duplicate_key"] });
    let first = world.request(without_duplicates.clone()).await.ok();
    assert_eq!(first["counts"]["total"], 2);

    world
        .request(without_duplicates)
        .await
        .refused(422, "Nothing is left to replay");
    let duplicates = async || warning(&preview(&world, only(&["3", "4"])).await, "duplicate_key");
    assert_eq!(duplicates().await, Some((2, false)));
    world.control(&first, "cancel").await.ok();
    assert_eq!(duplicates().await, None);
}

#[tokio::test]
async fn an_edit_that_changes_nothing_is_no_edit_and_sends_the_same_bytes() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let letters = [
        r#"{"a": 1, "b": 2}"#,
        "one\r\ntwo\r\n",
        "{ \"a\" : 1.10,\r\n\t\"password\": \"hunter2\" }\n",
        r#"{"a": 1,  "b": 3}"#,
    ]
    .map(letter);
    world.park(&letters).await;

    for id in ["1", "2", "3", "4"] {
        let mut request = only(&[id]);
        if id == "4" {
            request["patch"] = json!([{ "op": "replace", "path": "/a", "value": 1 }]);
        } else {
            request["body"] = preview(&world, request.clone()).await["editable"].take();
        }
        let replay = world.replay(request).await;
        assert_eq!(replay["plan"]["edit"], Value::Null, "message {id}");
    }
    consumer.expect(&letters).await;
}

#[tokio::test]
async fn a_replays_list_shows_an_edited_message_as_it_is_sent() {
    let world = World::start().await;
    world
        .park(&[letter(r#"{"country":"UK","password":"hunter2"}"#)])
        .await;
    let replay = world
        .request(json!({ "patch": add_country("GB") }))
        .await
        .ok();
    let sends = world.list(&format!("{}/messages", path_of(&replay))).await;
    let shown = text(&sends[0]["preview"]);
    assert!(
        shown.contains("GB") && !shown.contains("UK") && !shown.contains("hunter2"),
        "{shown}"
    );
}

#[tokio::test]
async fn ended_replays_and_unsent_messages_can_be_listed() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..5)).await;
    let refusal = Fault::FailFirstEntry { sender_fault: true };
    world.proxy.inject("SendMessageBatch", refusal, 1);
    let completed = world.replay(only(&["1", "2"])).await;
    world.until_state(&completed, "completed").await;
    for (message, control) in [("3", "cancel"), ("4", "reject")] {
        let replay = world.request(only(&[message])).await.ok();
        world.control(&replay, control).await.ok();
    }
    world.request(only(&["5"])).await.ok();

    let column = async |path: &str, name: &str| {
        let rows = world.list(path).await;
        let mut cells = Vec::from_iter(rows.iter().map(|row| text(&row[name]).to_owned()));
        cells.sort();
        cells.join(" ")
    };
    assert_eq!(
        column("/replays?ended=true", "state").await,
        "cancelled completed rejected"
    );
    for (replay, outcomes) in [(1, "refused"), (2, "released"), (4, "")] {
        let unsent = format!("/replays/{replay}/messages?not_sent=true");
        assert_eq!(column(&unsent, "outcome").await, outcomes);
    }
}

#[tokio::test]
async fn a_return_after_completion_is_a_new_outcome() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({})).await;
    world.until_state(&replay, "completed").await;
    let triager = world.acting("triager");
    let is_new = async || triager.list("/replays?mine=true").await[0]["new_outcome"] == true;
    let see = async || triager.post("/replays/1/seen", json!({})).await.ok();
    see().await;
    assert!(!is_new().await);

    world.park(&consumer.until_received(1).await).await;
    assert!(is_new().await);
    see().await;
    assert!(!is_new().await);
}
