//! Roles that hold in one queue. `orders` is the queue that must not show.

use std::collections::BTreeMap;

use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{events::Events, routes::*};

const IN_PAYMENTS: &str = "triager:payments approver:payments auditor:payments";
/// In the payload, the error, a note, a reason and a rule of `orders`.
const WORD: &str = "Zanzibar";

async fn two_queues() -> (World, Queue) {
    let world = World::prepare("orders").await;
    let (_, payments) = world.pair("payments").await;
    let table = format!(
        "[[queues]]\nname = 'payments'\nurl = '{}'\nintake = 'move'",
        payments.url
    );
    world.configure("", &table);
    let world = world.serving().await;
    world.acting("viewer").post("/checkup", json!({})).await;
    (world, payments)
}

/// Gives `orders` one of everything, each with the id 1.
async fn fill(world: &World) {
    let order = |id| {
        letter(json!({ "orderId": id, "port": WORD })).failed_with(&format!("{WORD} is closed"))
    };
    world.park(&[48113, 48114, 48115].map(order)).await;
    let (triager, admin) = (world.acting("triager"), world.acting("admin"));
    triager
        .post("/classes/1/notes", json!({ "text": WORD }))
        .await
        .ok();
    let failure = json!({ "message_id": "never-parked", "queue": "orders", "error_text": WORD });
    triager
        .post("/failures", json!({ "failures": [failure] }))
        .await
        .ok();
    Reply::to(
        triager
            .request(Method::POST, "/key-lists?queue=orders")
            .body(format!("48113\n{WORD}1")),
    )
    .await
    .ok();
    let rule = json!({ "queue": "orders", "title": WORD, "when": [{ "on": "error", "matches": "nothing" }] });
    admin.post("/rules", rule).await.ok();
    world.until_regrouped().await;
    world
        .request(json!({ "selection": { "messages": ["1"] }, "reason": WORD }))
        .await
        .ok();
    let task = json!({ "kind": "discard", "selection": { "messages": ["2"] }, "reason": WORD });
    triager.post("/tasks", task).await.ok();
    world
        .until_counts("parked 1, reserved 1, discarded 1")
        .await;
    world
        .until_firing(&["first_message", "approval_waiting"])
        .await;
}

fn without_times(value: Value) -> Value {
    let is_time = |name: &str| ["at", "from"].contains(&name) || name.ends_with("_at");
    match value {
        Value::Array(items) => items.into_iter().map(without_times).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(name, _)| !is_time(name))
            .map(|(name, value)| (name, without_times(value)))
            .collect(),
        other => other,
    }
}

async fn all_that_is_read_by(caller: &Caller) -> BTreeMap<String, (u16, Value)> {
    // The chain is one for all queues, and the stream has a test of its own.
    let of_all_queues = [
        "/audit/verify",
        "/audit/standing",
        "/audit/checkpoints",
        "/events",
    ];
    let mut replies = BTreeMap::new();
    for (method, path, ..) in api_routes() {
        if method != Method::GET || of_all_queues.contains(&path) {
            continue;
        }
        let path = path.replace("{id}", "1").replace("{name}", "orders");
        let queries = [
            "",
            "queue=orders",
            "q=48113",
            "q=zanzibar",
            "q=queue:orders",
            "class=1",
            "message=1",
            "replay=1",
            "key=48113",
            "key_list=1",
        ];
        for query in queries {
            let path = format!(
                "{path}{}{query}",
                if path.contains('?') { '&' } else { '?' }
            );
            let Reply { status, text, .. } = caller.get(&path).await;
            replies.insert(
                path,
                (
                    status,
                    without_times(serde_json::from_str(&text).unwrap_or(text.into())),
                ),
            );
        }
    }
    replies
}

#[tokio::test]
async fn nothing_that_happens_in_another_queue_changes_any_reply() {
    let (world, payments) = two_queues().await;
    let outsider = world.person("outsider", IN_PAYMENTS).await;
    let gaps = async || outsider.get("/search?q=order").await.ok()["not_searched"].clone();
    until(gaps, |gaps| gaps["incomplete_queues"] == json!([])).await;
    let before = all_that_is_read_by(&outsider).await;
    fill(&world).await;
    let after = all_that_is_read_by(&outsider).await;
    let changed = Vec::from_iter(
        before
            .iter()
            .zip(&after)
            .filter(|(before, after)| before != after),
    );
    assert!(changed.is_empty(), "{changed:#?}");
    assert_eq!(outsider.list("/queues").await.len(), 1);

    payments.send(&[letter(json!({ "port": WORD }))]).await;
    payments.until_depth(0).await;
    assert_eq!(outsider.list("/messages?q=zanzibar").await.len(), 1);
}

#[tokio::test]
async fn no_page_shows_another_queue_and_no_route_changes_it() {
    let (world, _) = two_queues().await;
    fill(&world).await;
    for (name, roles) in [
        ("outsider", IN_PAYMENTS.to_owned()),
        ("onlooker", format!("{IN_PAYMENTS} viewer:orders")),
    ] {
        let (caller, sees) = (world.person(name, &roles).await, name == "onlooker");
        let browser = Browser::signed_in(&world, name).await;
        let mut shown = false;
        for (path, _) in pages().into_iter().chain([
            ("/search?q=48113", ""),
            ("/search/completions?q=queue:", ""),
        ]) {
            let page = browser.open(path).await;
            shown |= page.text.contains(WORD);
            assert!(
                sees || !shown && !page.text.contains("orders-dlq"),
                "{path}: {}",
                page.text
            );
            assert!(page.status < 500, "{path}");
        }
        assert_eq!(shown, sees);

        for (method, path, body, _) in api_routes() {
            let body = serde_json::to_string(&body)
                .unwrap()
                .replace("none", "orders");
            let filled = path.replace("{id}", "1").replace("{name}", "orders");
            if method == Method::POST {
                let reply = Reply::to(caller.request(method, &filled).body(body)).await;
                assert!(
                    reply.status < 500 && (sees || !reply.text.contains(WORD)),
                    "{path}: {}",
                    reply.text
                );
            }
        }
        for (form, body, _) in server_functions() {
            let reply = Reply::to(browser.post(&format!("/forms/{form}")).body(body)).await;
            assert!(
                reply.status < 500 && (sees || !reply.text.contains(WORD)),
                "{form}: {}",
                reply.text
            );
        }
        let (status, digest) = (
            if sees { 403 } else { 404 },
            &world.get("/replays/1").await["digest"],
        );
        for (path, body) in [
            ("/replays/1/approve", json!({ "digest": digest })),
            ("/messages/3/discard", json!({ "reason": "x" })),
            (
                "/messages/discard",
                json!({ "selection": { "messages": ["3"] }, "reason": "x" }),
            ),
            ("/classes/1/notes", json!({ "text": "x" })),
            (
                "/replays",
                json!({ "selection": { "class": "1" }, "reason": "x", "cause_fixed": true, "consumer_idempotent": true }),
            ),
        ] {
            // To an outsider, a selection of another queue's messages is empty.
            let is_empty = !sees && (body.get("selection").is_some() || path.contains("discard"));
            let reply = caller.post(path, body).await;
            assert!(
                reply.status == status || is_empty && reply.status == 422,
                "{path}: {reply:?}"
            );
        }
        caller
            .post(
                "/tasks",
                json!({ "kind": "discard", "selection": { "q": "48115" }, "reason": "x" }),
            )
            .await;
        caller.get("/messages/export?class=1").await;
        assert!(caller.list("/audit?queue=orders").await.is_empty());

        let events = world
            .acting("auditor")
            .list(&format!("/audit?actor={name}&queue=orders"))
            .await;
        let deeds = Vec::from_iter(events.iter().filter(|event| {
            event["action"] != "access.refused"
                && !(sees && text(&event["action"]).contains("export"))
        }));
        assert!(!events.is_empty() && deeds.is_empty(), "{deeds:#?}");
    }
    assert_eq!(world.counts().await, "parked 1, reserved 1, discarded 1");
}

#[tokio::test]
async fn live_events_tell_only_of_the_queues_that_are_seen_now() {
    let (world, payments) = two_queues().await;
    let outsider = world.person("outsider", IN_PAYMENTS).await;
    let mut events = Events::open(outsider.request(Method::GET, "/events")).await;
    fill(&world).await;
    payments.send(&orders(0..7)).await;
    let heard = events.read_until(Some(r#""parked":7"#)).await;
    assert!(
        !heard.contains("orders") && !heard.contains(r#""total""#),
        "{heard}"
    );

    world
        .acting("admin")
        .post(
            "/accounts/outsider/roles",
            json!({ "roles": ["viewer:orders"] }),
        )
        .await
        .done();
    world.park(&orders(0..1)).await;
    events.read_until(Some("orders")).await;
}

#[tokio::test]
async fn an_export_is_in_the_trail_of_each_queue_that_it_reaches() {
    let (world, payments) = two_queues().await;
    world.park(&orders(0..1)).await;
    payments.send(&orders(1..2)).await;
    payments.until_depth(0).await;
    world
        .acting("viewer")
        .download("/messages/export?q=order.placed")
        .await;
    for queue in ["orders", "payments"] {
        let auditor = world.person(queue, &format!("auditor:{queue}")).await;
        assert_eq!(auditor.list("/audit?action=message.export").await.len(), 1);
    }
}
