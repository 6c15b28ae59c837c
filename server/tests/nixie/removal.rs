//! Retention and erasure.

use nixie_testkit::*;
use serde_json::{Value, json};

fn order(id: u32, street: &str) -> Letter {
    letter(json!({ "orderId": id, "street": street }))
}

async fn preview(world: &World, request: &Value) -> Value {
    let admin = world.acting("admin");
    admin.post("/erasures/preview", request.clone()).await.ok()
}

/// Previews and erases, and gives the preview.
async fn erase(world: &World, mut request: Value) -> Value {
    let preview = preview(world, &request).await;
    request["digest"] = preview["digest"].clone();
    request["reason"] = json!("Asked");
    world.acting("admin").post("/erasures", request).await.ok();
    preview
}

/// Those of the preview's texts that start so.
fn names(preview: &Value, start: &str) -> Vec<String> {
    let texts = preview["texts"].as_array().unwrap().iter();
    let names = texts.map(|mention| text(&mention["name"]).to_owned());
    names.filter(|name| name.starts_with(start)).collect()
}

async fn shown(world: &World, path: &str) -> String {
    let reply = world.acting("viewer").get(path).await;
    assert_eq!(reply.status, 200, "{path}: {}", reply.text);
    reply.text
}

/// What the API says of messages, classes, failures and alerts.
async fn opened_texts(world: &World) -> String {
    shown_texts(world).await + &world.opened_dump().await
}

async fn shown_texts(world: &World) -> String {
    let mut all = String::new();
    for path in [
        "/messages/export",
        "/messages/1",
        "/messages/1/timeline",
        "/classes",
        "/classes/1",
        "/classes/1/timeline",
        "/failures/export",
        "/alerts",
    ] {
        all += &shown(world, path).await;
    }
    all
}

async fn note(world: &World, subject: &str, words: &str) {
    let (triager, path) = (world.acting("triager"), format!("{subject}/notes"));
    triager.post(&path, json!({ "text": words })).await.ok();
}

async fn report(world: &World, failures: Value) {
    let triager = world.acting("triager");
    triager
        .post("/failures", json!({ "failures": failures }))
        .await
        .ok();
}

async fn removed(world: &World) -> Vec<Value> {
    let mut messages = world.list("/messages").await;
    messages.sort_by_key(|message| text(&message["id"]).to_owned());
    messages
        .iter()
        .map(|message| message["removed"].clone())
        .collect()
}

#[tokio::test]
async fn only_replayed_payloads_and_confirmed_discards_expire() {
    let world = World::with("retention = { replayed = '1d', discarded = '1d' }").await;
    let consumer = world.source.accept_all();
    let orders = ["Alder", "Birch", "Cedar", "Damson", "Elder"]
        .map(|street| order(street.as_bytes()[0].into(), street));
    for order in &orders {
        world.park(std::slice::from_ref(order)).await;
    }
    world
        .until_state(
            &world
                .replay(json!({ "selection": { "messages": ["1"] } }))
                .await,
            "completed",
        )
        .await;
    let (both, approver) = (world.acting("both"), world.acting("approver"));
    both.post(
        "/messages/discard",
        json!({ "selection": { "messages": ["2", "3", "4"] }, "reason": "Tests" }),
    )
    .await
    .ok();
    both.post("/messages/2/confirm-discard", json!({}))
        .await
        .refused(409, "your own");
    for id in [2, 3] {
        approver
            .post(&format!("/messages/{id}/confirm-discard"), json!({}))
            .await
            .ok();
    }
    // A confirmation is of one discard.
    both.post("/messages/3/restore", json!({})).await.ok();
    both.post("/messages/3/discard", json!({ "reason": "Again" }))
        .await
        .ok();

    world.sql("UPDATE messages SET settled_at = settled_at - interval '2 days', arrived_at = arrived_at - interval '9 years'").await;
    let expected = json!(["expired", "expired", null, null, null]);
    until(
        async || json!(removed(&world).await),
        |removed| *removed == expected,
    )
    .await;
    let shown = world.acting("viewer").get("/messages/export").await.text;
    assert!(!shown.contains("Alder") && !shown.contains("Birch") && shown.contains("Cedar"));
    assert_eq!(
        [
            world.list("/messages?q=alder").await.len(),
            world.list("/messages?q=key:65").await.len()
        ],
        [0, 1]
    );
    both.post("/messages/2/restore", json!({}))
        .await
        .refused(409, "no longer stored");
    approver
        .post("/messages/1/reveal", json!({ "reason": "x" }))
        .await
        .refused(409, "no longer stored");
    world.check_records().await;
    every_page_opens(&world).await;

    both.post(
        "/messages/restore",
        json!({ "selection": { "messages": ["3", "4"] } }),
    )
    .await
    .ok();
    world.replay(json!({})).await;
    consumer
        .expect(&[&orders[..1], &orders[2..]].concat())
        .await;
}

/// Gives all that they show.
async fn every_page_opens(world: &World) -> String {
    world.person("all", "triager approver auditor admin").await;
    let (browser, mut shown) = (Browser::signed_in(world, "all").await, String::new());
    let of_messages = [
        "/messages/2",
        "/compare?message=1&message=2",
        "/audit?message=1",
        "/classes/1?state=replayed",
    ];
    for path in crate::routes::pages()
        .into_iter()
        .map(|(path, _)| path)
        .chain(of_messages)
    {
        let page = browser.open(path).await;
        assert!(
            page.status == 200 || page.status < 500 && path.contains("replay"),
            "{path}: {}",
            page.text
        );
        shown += &page.text;
    }
    shown
}

#[tokio::test]
async fn an_erasure_takes_every_copy_of_what_its_preview_showed() {
    const KEY: &str = "ORD-XQ7";
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let hers = |street: &str| letter(json!({ "orderId": KEY, "street": street }));
    let ids = world.park(&[hers("Rosemary Lane")]).await;
    world
        .park(&[hers("Rosemary Court").failed_with("No such street")])
        .await;
    world.park(&[order(7, "Thyme Row")]).await;
    world.report(&ids, &format!("Cannot deliver {KEY}")).await;
    let (triager, admin) = (world.acting("triager"), world.acting("admin"));
    triager
        .post(
            "/messages/1/notes",
            json!({ "text": "She lives at Rosemary Lane" }),
        )
        .await
        .ok();
    let class = world.class("No such street").await;
    triager
        .post(
            &format!("{class}/notes"),
            json!({ "text": "Called about ord-xq7" }),
        )
        .await
        .ok();
    triager
        .post(
            &format!("{class}/notes"),
            json!({ "text": "The gazetteer is old" }),
        )
        .await
        .ok();
    let patch = json!([{ "op": "add", "path": "/country", "value": "GB" }]);
    let replay = world.request(json!({ "selection": { "messages": ["1"] }, "patch": patch, "reason": format!("For {KEY}") })).await.ok();

    let preview = async || {
        admin
            .post("/erasures/preview", json!({ "key": "ord-xq7" }))
            .await
            .ok()
    };
    let erase = async |preview: &Value| {
        let (also, reason) = (names(preview, ""), format!("{KEY} asked"));
        let request =
            json!({ "key": KEY, "digest": preview["digest"], "also": also, "reason": reason });
        admin.post("/erasures", request).await
    };
    let early = json!({ "key": KEY, "digest": preview().await["digest"], "reason": "Asked" });
    admin
        .post("/erasures", early)
        .await
        .refused(409, "Replay 1");
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    let stale = preview().await;
    assert_eq!(
        ["messages", "parked", "notes", "failures"].map(|count| &stale[count]),
        [2, 1, 1, 1]
    );
    triager
        .post("/messages/2/notes", json!({ "text": "Rosemary again" }))
        .await
        .ok();
    erase(&stale).await.refused(409, "Preview it again");
    assert_eq!(
        removed(&world).await,
        [Value::Null, Value::Null, Value::Null]
    );
    world.save("kept.json", world.run("audit checkpoint").await.out);

    erase(&preview().await).await.ok();
    assert_eq!(
        json!(removed(&world).await),
        json!(["erased", "erased", null])
    );
    let left = (opened_texts(&world).await + &every_page_opens(&world).await).to_lowercase();
    for gone in ["ord-xq7", "rosemary"] {
        assert_eq!(left.lines().find(|line| line.contains(gone)), None);
        assert!(world.list(&searching("/messages", gone)).await.is_empty());
    }
    let notes = shown(&world, &format!("{class}/timeline")).await;
    assert!(
        notes.contains("gazetteer") && !notes.contains("ord-xq7") && left.contains("thyme row")
    );
    let sealed: i64 = sqlx::query_scalar("SELECT (SELECT count(*) FROM arrivals WHERE sealed <> '') + (SELECT count(*) FROM edits WHERE sealed <> '')")
        .fetch_one(world.db.pool()).await.unwrap();
    assert_eq!(sealed, 1);
    assert_eq!(world.counts().await, "parked 1, replayed 1, discarded 1");
    world.check_records().await;
    assert_eq!(
        world
            .run("audit verify --checkpoint kept.json")
            .await
            .status,
        0
    );
    admin
        .post("/erasures/preview", json!({ "key": KEY }))
        .await
        .refused(404, "business key");

    admin
        .post("/queues/orders/regrouping", json!({}))
        .await
        .ok();
    world.until_regrouped().await;
    world.replay(json!({})).await;
    assert_eq!(
        consumer.until_received(2).await[1].clone().unmarked(),
        order(7, "Thyme Row")
    );
}

#[tokio::test]
async fn erasing_a_customer_leaves_the_order_with_the_same_number_alone() {
    let world = World::prepare("orders").await;
    let table = format!(
        "name = 'orders'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId', '/customerId']",
        world.dlq.url
    );
    world.write_config(&format!("listen = '127.0.0.1:0'\n[[queues]]\n{table}"));
    let world = world.serving().await;
    for (order, customer) in [(48113, 1), (2, 48113), (3, 3)] {
        world
            .park(&[letter(json!({ "orderId": order, "customerId": customer }))])
            .await;
    }
    let (triager, admin) = (world.acting("triager"), world.acting("admin"));
    triager
        .post("/messages/1/notes", json!({ "text": "48113 was shipped" }))
        .await
        .ok();
    let applied = Reply::to(
        triager
            .request(
                reqwest::Method::POST,
                "/key-lists?queue=orders&key=/orderId",
            )
            .body("48113"),
    )
    .await
    .ok();
    for (title, pattern) in [("Of 48113", "nothing"), ("Theirs", "48113")] {
        admin.post("/rules", json!({ "queue": "orders", "title": title, "when": [{ "on": "error", "matches": pattern }] })).await.ok();
    }

    let mut request = json!({ "key": "48113", "field": "/customerId", "reason": "Asked" });
    let preview = admin.post("/erasures/preview", request.clone()).await.ok();
    assert_eq!(
        names(&preview, "rule_"),
        ["rule_conditions/2", "rule_title/1"]
    );
    request["digest"] = preview["digest"].clone();
    request["also"] = json!(["rule_conditions/2"]);
    admin
        .post("/erasures", request.clone())
        .await
        .refused(422, "nothing removable");
    request["also"] = json!(["rule_title/1"]);
    admin.post("/erasures", request).await.ok();
    assert_eq!(json!(removed(&world).await), json!([null, "erased", null]));
    assert_eq!(world.list("/rules").await[0]["title"], "[erased]");
    assert!(
        json!(world.list("/messages/1/timeline").await)
            .to_string()
            .contains("was shipped")
    );
    let replay = world
        .request(json!({ "already_applied": applied["id"] }))
        .await
        .ok();
    assert_eq!(replay["counts"]["total"], 1);
}

#[tokio::test]
async fn a_name_in_an_error_goes_from_titles_alerts_and_exports() {
    let world = World::start().await;
    let auditor = world.acting("auditor");
    auditor.post("/audit/checkpoints", json!({})).await.ok();
    let ids = world.park(&[order(1, "Alder")]).await;
    world.report(&ids, "Payment declined for Rosemary").await;
    world
        .park(&[order(2, "Birch").failed_with("No such street")])
        .await;
    world.until_firing(&["first_message"]).await;
    // The message leaves the class that has its name, and takes the name to another.
    world.report(&ids, "Card of Rosemary is blocked").await;
    assert!(opened_texts(&world).await.contains("Rosemary"));

    let preview = erase(&world, json!({ "key": "1" })).await;
    assert_eq!([&preview["titles"], &preview["failures"]], [3, 1]);
    let mut left = opened_texts(&world).await + &every_page_opens(&world).await;
    for class in 1..=4 {
        left += &shown(&world, &format!("/classes/{class}")).await;
    }
    assert!(!left.contains("Rosemary") && left.contains("No such street"));
    world.check_records().await;
}

#[tokio::test]
async fn a_class_and_its_alert_take_the_title_of_a_message_that_is_left() {
    let world = World::start().await;
    for id in [48113, 48114] {
        world
            .park(&[order(id, "Alder").failed_with("No such street")])
            .await;
    }
    world.until_firing(&["first_message"]).await;
    assert_eq!(erase(&world, json!({ "key": "48113" })).await["titles"], 1);
    assert_eq!(world.get("/classes/1").await["title"], "No such street");
    assert!(shown(&world, "/alerts").await.contains("No such street"));

    assert_eq!(erase(&world, json!({ "key": "48114" })).await["titles"], 1);
    assert!(!opened_texts(&world).await.contains("No such street"));
    world
        .park(&[order(48115, "Alder").failed_with("No such street")])
        .await;
    assert_eq!(world.get("/classes/1").await["title"], "No such street");
}

#[tokio::test]
async fn erasing_order_503_leaves_http_503_alone() {
    let world = World::start().await;
    world.park(&[order(503, "Alder")]).await;
    world
        .park(&[order(7, "Birch").failed_with("HTTP 503")])
        .await;
    let class = world.class("HTTP 503").await;
    note(&world, &class, "The gateway answers 503 at night").await;
    report(
        &world,
        json!([{ "message_id": "elsewhere", "error_text": "HTTP 503" }]),
    )
    .await;

    let preview = erase(
        &world,
        json!({ "key": "503", "field": "/orderId", "queue": "orders" }),
    )
    .await;
    for staying in ["title/", "note/", "failure/"] {
        assert_eq!(names(&preview, staying).len(), 1, "{preview}");
    }
    assert_eq!(json!(removed(&world).await), json!(["erased", null]));
    assert_eq!(world.get(&class).await["title"], "HTTP 503");
    assert!(
        shown(&world, &format!("{class}/timeline"))
            .await
            .contains("answers 503 at night")
    );
    assert!(shown(&world, "/failures/export").await.contains("HTTP 503"));
}

#[tokio::test]
async fn an_order_that_was_never_parked_can_be_erased() {
    let world = World::start().await;
    let failures = json!([
        { "message_id": "a", "error_text": "No card for Rosemary", "context": r#"{"body":{"orderId":48113}}"# },
        { "message_id": "b", "error_text": "Waits for 48113", "context": r#"{"Records":[{"body":"{\"orderId\":7}"}]}"# },
        { "message_id": "c", "error_text": "Order 48114 of Basil has no card" },
    ]);
    report(&world, failures).await;

    let preview = erase(&world, json!({ "key": "48113" })).await;
    assert_eq!([&preview["messages"], &preview["failures"]], [0, 1]);
    assert_eq!(
        erase(&world, json!({ "key": "48114" })).await["texts"][0]["goes"],
        true
    );
    let left = shown(&world, "/failures/export").await;
    assert!(
        left.contains("Waits for 48113") && left.lines().count() == 1,
        "{left}"
    );
    world.check_records().await;
}

#[tokio::test]
async fn the_preview_says_what_stays_and_a_text_goes_by_its_name() {
    let world = World::start().await;
    world
        .park(&[order(48113, "Alder").failed_with("No such street")])
        .await;
    let resolved = json!({ "status": "resolved", "fixed_in": "hotfix-48113" });
    world
        .acting("triager")
        .post("/classes/1/status", resolved)
        .await
        .ok();
    shown(&world, "/messages/export?q=48113").await;
    note(&world, "/classes/1", "Rang about 48113").await;

    let before = erase(&world, json!({ "key": "48113" })).await;
    let kinds = ["fixed_in/", "note/", "reason/"];
    assert_eq!(kinds.map(|kind| names(&before, kind).len()), [1, 1, 3]);
    assert_eq!(
        preview(&world, &json!({ "key": "48113" })).await["texts"],
        before["texts"]
    );

    let also = [names(&before, "note/"), names(&before, "reason/")].concat();
    erase(&world, json!({ "key": "48113", "also": also })).await;
    let after = preview(&world, &json!({ "key": "48113" })).await;
    assert_eq!(names(&after, ""), ["fixed_in/1"]);
    assert!(
        !shown(&world, "/classes/1/timeline")
            .await
            .contains("Rang about")
    );
    world.check_records().await;
}

#[tokio::test]
async fn only_the_saved_searches_with_the_key_go() {
    let world = World::start().await;
    world.park(&[order(48113, "Alder")]).await;
    let (viewer, mut saved) = (world.acting("viewer"), vec![]);
    for first in [48_000, 60_000] {
        let keys = Vec::from_iter((first..first + 2000).map(|key: u32| key.to_string()));
        let answer = viewer
            .post("/search", json!({ "q": keys.join("\n") }))
            .await
            .ok();
        saved.push(searching("/messages", text(&answer["q"])));
    }
    assert_eq!(
        erase(&world, json!({ "key": "48113" })).await["saved_searches"],
        1
    );
    viewer.get(&saved[0]).await.refused(422, "Paste it again");
    viewer.get(&saved[1]).await.ok();
}

#[tokio::test]
async fn a_new_mask_applies_to_failures_notes_and_alerts() {
    const STREET: &str = "Rosemary Lane";
    let mut world = World::start().await;
    let error = format!("No van goes to {STREET}");
    world.park(&[order(1, STREET).failed_with(&error)]).await;
    let context = json!({ "body": { "street": STREET } }).to_string();
    report(
        &world,
        json!([{ "message_id": "a", "error_text": error, "context": context }]),
    )
    .await;
    for subject in ["/messages/1", "/classes/1"] {
        note(&world, subject, &format!("{STREET} is closed")).await;
    }
    world.until_firing(&["first_message"]).await;
    let found = async |world: &World| world.get("/search?q=rosemary").await["failures"].take();
    assert_ne!(found(&world).await, json!([]));

    world.kill().await;
    world.configure("", "mask = ['/street']");
    world.serve().await;
    world.until_regrouped().await;
    let all = shown_texts(&world).await;
    assert!(
        !all.contains("Rosemary") && all.contains("[masked] is closed"),
        "{all}"
    );
    assert_eq!(found(&world).await, json!([]));
}

#[tokio::test]
async fn a_new_mask_applies_to_reasons_and_the_trail() {
    let mut world = World::start().await;
    world.park(&[order(1, "Rosemary Lane")]).await;
    note(&world, "/messages/1", "Rosemary Lane is closed").await;
    let request = json!({ "reason": "Rosemary Lane is open" });
    world.request(request).await.ok();

    world.kill().await;
    world.configure("", "mask = ['/street']");
    world.serve().await;
    world.until_regrouped().await;
    for path in [
        "/replays/1",
        "/messages/1/timeline",
        "/classes/1/timeline",
        "/audit",
    ] {
        let said = world.acting("auditor").get(path).await.text;
        assert!(
            !said.contains("Rosemary") && said.contains("[masked] is open"),
            "{path}: {said}"
        );
    }
}

#[tokio::test]
async fn a_failure_of_a_replayed_message_is_shown_without_that_messages_secrets() {
    let world = World::with("mask = ['/street']").await;
    world.park(&[order(1, "Rosemary Lane")]).await;
    let _consumer = world.source.accept_all();
    world
        .until_state(&world.replay(json!({})).await, "completed")
        .await;
    let sent_as: String = sqlx::query_scalar("SELECT sqs_message_id FROM sends")
        .fetch_one(world.db.pool())
        .await
        .unwrap();
    world
        .report(&[sent_as], "No van goes to Rosemary Lane")
        .await;
    assert!(
        shown(&world, "/failures/export")
            .await
            .contains("No van goes to [masked]")
    );
}

async fn add_mask(world: &mut World, config: &str) {
    world.kill().await;
    world.configure("", config);
    world.serve().await;
    world.until_regrouped().await;
}

async fn list_keys(world: &World, file: &'static str) {
    let triager = world.acting("triager");
    let request = triager.request(reqwest::Method::POST, "/key-lists?queue=orders");
    Reply::to(request.body(file)).await.ok();
}

#[tokio::test]
async fn a_new_mask_applies_to_typed_text_whichever_message_it_quotes() {
    const SAID: &str = "Ask at Rosemary Lane, not Rosemary's";
    let mut world = World::start().await;
    // It is neither among the newest nor the one that gives the title.
    let street = |id: u32| {
        if id == 5 {
            "Rosemary Lane"
        } else {
            "Thyme Row"
        }
    };
    for ids in [0..5, 5..6, 6..30] {
        let orders = Vec::from_iter(ids.map(|id| order(id, street(id))));
        world.park(&orders).await;
    }
    note(&world, "/classes/1", SAID).await;
    let when = json!([{ "on": "error", "matches": SAID }]);
    let selection = json!({ "messages": ["1"] });
    for (who, path, body) in [
        (
            "triager",
            "/tasks",
            json!({ "kind": "discard", "selection": selection, "reason": SAID }),
        ),
        (
            "both",
            "/classes/1/nature",
            json!({ "permanent": true, "reason": SAID }),
        ),
        ("triager", "/classes/1/hold", json!({ "reason": SAID })),
        (
            "admin",
            "/rules",
            json!({ "queue": "orders", "title": SAID, "when": when }),
        ),
    ] {
        world.acting(who).post(path, body).await.ok();
    }

    add_mask(&mut world, "mask = ['/street']").await;
    for path in [
        "/classes",
        "/classes/1",
        "/classes/1/timeline",
        "/rules",
        "/tasks/1",
        "/audit",
    ] {
        let said = world.acting("auditor").get(path).await.text;
        assert!(
            !said.contains("Lane") && said.contains("Ask at [masked], not Rosemary's"),
            "{path}: {said}"
        );
    }
    assert!(world.list("/messages?q=rosemary").await.is_empty());
}

#[tokio::test]
async fn a_rules_title_is_whole_again_when_its_mask_is_removed() {
    let mut world = World::start().await;
    let failed = order(1, "Long").failed_with("Timeout");
    world.park(&[failed]).await;
    let when = json!([{ "on": "error", "matches": "*Timeout*" }]);
    let rule = json!({ "queue": "orders", "title": "Long wait", "when": when });
    world.acting("admin").post("/rules", rule).await.ok();

    for (config, title) in [("mask = ['/street']", "[masked] wait"), ("", "Long wait")] {
        add_mask(&mut world, config).await;
        assert_eq!(world.classes().await, [format!("1 × {title}")]);
        assert_eq!(world.list("/rules").await[0]["title"], title);
    }
}

#[tokio::test]
async fn a_hold_is_masked_in_text_without_spaces_and_a_rule_by_its_own_queue_only() {
    let mut world = World::start().await;
    world.park(&[order(1, "长安街")]).await;
    let hold = json!({ "reason": "请到长安街确认" });
    world
        .acting("triager")
        .post("/classes/1/hold", hold)
        .await
        .ok();

    let (_, other) = world.pair("other").await;
    let config = format!(
        "mask = ['/street']\n[[queues]]\nname = 'other'\nurl = '{}'\nintake = 'move'",
        other.url
    );
    add_mask(&mut world, &config).await;
    let class = world.get("/classes/1").await;
    assert_eq!(class["holds"][0]["reason"], "请到[masked]确认");

    let when = json!([{ "on": "error", "matches": "长安街" }]);
    let rule = json!({ "queue": "other", "title": "Closed road", "when": when });
    let admin = world.acting("admin");
    admin.post("/rules", rule).await.ok();
    assert_eq!(
        admin.list("/rules").await[0]["when"][0]["matches"],
        "长安街"
    );
}

#[tokio::test]
async fn a_new_mask_applies_to_expired_keys_key_lists_and_saved_searches() {
    let mut world = World::with("retention = { replayed = '1d' }").await;
    let _consumer = world.source.accept_all();
    world
        .park(&[letter(json!({ "orderId": "ord-alder" }))])
        .await;
    world
        .until_state(&world.replay(json!({})).await, "completed")
        .await;
    world.sql("UPDATE messages SET settled_at = settled_at - interval '2 days', arrived_at = arrived_at - interval '2 days'").await;
    until(
        async || removed(&world).await,
        |removed| removed[0] == "expired",
    )
    .await;
    list_keys(&world, "orderId\nord-birch\n").await;
    let keys = Vec::from_iter((48_000..50_000).map(|key: u32| key.to_string()));
    let pasted = json!({ "q": keys.join("\n") });
    let answer = world.acting("viewer").post("/search", pasted).await.ok();
    assert!(shown(&world, "/messages").await.contains("ord-alder"));

    add_mask(&mut world, "mask = ['/orderId']").await;
    assert!(!shown(&world, "/messages").await.contains("ord-alder"));
    assert!(world.list("/messages?q=key:ord-alder").await.is_empty());
    let unmatched = world.list("/key-lists/1/unmatched").await;
    assert!(text(&unmatched[0]).starts_with("[masked]"), "{unmatched:?}");
    let saved = searching("/messages", text(&answer["q"]));
    world
        .acting("viewer")
        .get(&saved)
        .await
        .refused(422, "Paste it again");
}

#[tokio::test]
async fn the_example_of_a_failed_edit_quotes_no_message() {
    let world = World::start().await;
    world.park(&[order(48113, "Rosemary Lane")]).await;
    world.park(&[order(7, "Thyme Row")]).await;
    let patch = json!([
        { "op": "test", "path": "/street", "value": "Thyme Row" },
        { "op": "add", "path": "/country", "value": "GB" },
    ]);
    let replay = world.request(json!({ "patch": patch })).await.ok();
    assert_eq!(
        replay["plan"]["left_out"][0]["example"],
        "Message 1: Step 1 (test /street) failed: the value there is different or masked."
    );
    world.control(&replay, "cancel").await.ok();
    erase(&world, json!({ "key": "48113" })).await;
    assert!(!opened_texts(&world).await.contains("Rosemary"));
}

#[tokio::test]
async fn an_erasure_goes_on_past_a_damaged_listed_key_and_says_so() {
    let world = World::start().await;
    world.park(&[order(48113, "Alder")]).await;
    list_keys(&world, "orderId\n7\n48113\n").await;
    world
        .sql("UPDATE listed_keys SET key = key || '\\x00'::bytea WHERE NOT matched")
        .await;
    let preview = erase(&world, json!({ "key": "48113" })).await;
    assert_eq!([&preview["listed_keys"], &preview["damaged_keys"]], [1, 1]);
    assert_eq!(removed(&world).await, ["erased"]);
}

#[tokio::test]
async fn the_previews_page_names_each_text_in_words_and_links_to_it() {
    let world = World::start().await;
    world.park(&[order(48113, "Alder")]).await;
    note(&world, "/classes/1", "Rang about 48113").await;
    let browser = Browser::signed_in(&world, "admin").await;
    let page = browser
        .submit("/forms/preview-erasure", &[("key", "48113")])
        .await
        .text;
    assert!(
        page.contains("A note on") && page.contains("/classes/1"),
        "{page}"
    );
    assert!(!page.contains("on class/1"), "{page}");
}
