//! Retention and erasure.

use nixie_testkit::*;
use serde_json::{Value, json};

fn order(id: u32, street: &str) -> Letter {
    letter(json!({ "orderId": id, "street": street }))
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
    let dump = world.dump().await;
    assert!(!dump.contains("Alder") && !dump.contains("Birch") && dump.contains("Cedar"));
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
            page.status == 200 || path.starts_with("/replays/new"),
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
        admin.post("/erasures", json!({ "key": KEY, "digest": preview["digest"], "reason": format!("{KEY} asked") })).await
    };
    erase(&preview().await).await.refused(409, "Replay 1");
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    let stale = preview().await;
    assert_eq!(
        ["messages", "parked", "notes", "failures"].map(|count| &stale[count]),
        [2, 1, 2, 1]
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
    let left = (world.dump().await + &every_page_opens(&world).await).to_lowercase();
    for gone in ["ord-xq7", "rosemary"] {
        assert_eq!(left.lines().find(|line| line.contains(gone)), None);
        assert!(world.list(&searching("/messages", gone)).await.is_empty());
    }
    assert!(left.contains("gazetteer") && left.contains("thyme row"));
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
    admin
        .post("/erasures", request.clone())
        .await
        .refused(409, "Rule 2");
    assert!(admin.post("/rules/2/remove", json!({})).await.status < 300);
    request["digest"] =
        admin.post("/erasures/preview", request.clone()).await.ok()["digest"].take();
    admin.post("/erasures", request).await.ok();
    assert_eq!(json!(removed(&world).await), json!([null, "erased", null]));
    assert_eq!(world.list("/rules").await[0]["title"], "Of [erased]");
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
