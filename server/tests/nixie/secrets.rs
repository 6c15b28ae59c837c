use serde_json::json;

use crate::world::*;

const SECRET: &str = "078-05-1120";

/// Every column of every table, as text.
async fn stored_in_the_clear(world: &World) -> String {
    let dump = "SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), true, true, '')::text, '') FROM pg_tables WHERE schemaname = 'public'";
    sqlx::query_scalar(dump)
        .fetch_one(world.db.pool())
        .await
        .unwrap()
}

fn order() -> Letter {
    letter(json!({ "orderId": 48113, "customer": { "taxRef": SECRET } }))
}

#[tokio::test]
async fn a_new_masking_rule_reaches_stored_messages_and_a_replay_still_sends_the_real_bytes() {
    let mut world = World::start().await;
    let ids = world
        .park(&[
            order(),
            order().failed_with(&format!("no taxpayer {SECRET}")),
        ])
        .await;
    world.report(&ids[..1], &format!("refused {SECRET}")).await;
    world.until_firing(&["first_message"]).await;
    world
        .sql(&format!("UPDATE alerts SET detail = '{SECRET}'"))
        .await;
    assert_eq!(world.list(&format!("/messages?q={SECRET}")).await.len(), 2);
    assert!(stored_in_the_clear(&world).await.contains(SECRET));

    world.kill().await;
    world.configure("", "mask = ['/customer/taxRef']");
    world.serve().await;
    world.until_regrouped().await;

    assert_eq!(world.list(&format!("/messages?q={SECRET}")).await.len(), 0);
    assert_eq!(world.list("/messages?q=48113").await.len(), 2);
    assert!(!stored_in_the_clear(&world).await.contains(SECRET));
    for path in [
        "/messages/1",
        "/messages/2",
        "/messages/export?queue=orders",
    ] {
        let shown = world.acting("viewer").get(path).await.text;
        assert!(
            shown.contains("[masked]") && !shown.contains(SECRET),
            "{shown}"
        );
    }

    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer.expect(&[order(), order()]).await;
}

#[tokio::test]
async fn a_reported_failure_is_masked_before_it_is_stored() {
    let world = World::start().await;
    let ids = world.park(&orders(0..1)).await;
    let failure = |id: &str| {
        json!({
            "message_id": id, "error_text": "cannot reach postgres://app:hunter2@db/shop",
            "stack": "at send (Authorization: Bearer hunter2hunter2)", "context": r#"{"apiKey":"hunter2"}"#,
        })
    };
    world
        .acting("triager")
        .post(
            "/failures",
            json!({ "failures": [failure(&ids[0]), failure("never-parked")] }),
        )
        .await
        .ok();
    let stored = stored_in_the_clear(&world).await;
    assert!(stored.contains("cannot reach") && !stored.contains("hunter2"));
}

#[tokio::test]
async fn an_approver_reveals_one_message_with_a_reason_that_is_audited() {
    let world = World::start().await;
    let order = letter(json!({ "password": "hunter2" })).with("apiKey", "String", "swordfish");
    world.park(std::slice::from_ref(&order)).await;
    let approver = world.acting("approver");
    approver
        .post("/messages/1/reveal", json!({}))
        .await
        .refused(422, "reason");
    approver
        .post("/messages/9/reveal", json!({ "reason": "Curious" }))
        .await
        .refused(404, "no message");

    let clear = approver
        .post(
            "/messages/1/reveal",
            json!({ "reason": "Checking the key's format" }),
        )
        .await
        .ok();
    assert_eq!(
        (text(&clear["body"]), text(&clear["attributes"][0]["value"])),
        (&*order.body, "swordfish")
    );
    let events = world
        .acting("auditor")
        .list("/audit?action=message.reveal")
        .await;
    assert_eq!(events.len(), 1);
    assert_eq!(
        ["actor", "subject", "reason"].map(|field| text(&events[0][field])),
        ["approver", "message/1", "Checking the key's format"]
    );
    assert!(!approver.get("/messages/1").await.text.contains("hunter2"));
}

#[tokio::test]
async fn a_secret_that_an_error_quotes_is_masked_with_no_set_up() {
    let world = World::start().await;
    let order = letter(json!({ "password": "hunter2x" }));
    let ids = world
        .park(&[order.clone(), order.failed_with("cannot use hunter2x")])
        .await;
    world.report(&ids[..1], "refused hunter2x").await;
    for path in [
        "/messages/1",
        "/messages/2",
        "/messages/export?queue=orders",
    ] {
        let shown = world.acting("viewer").get(path).await.text;
        assert!(
            shown.contains("[masked]") && !shown.contains("hunter2x"),
            "{shown}"
        );
    }
    assert!(!stored_in_the_clear(&world).await.contains("hunter2x"));
}

#[tokio::test]
async fn pointers_mask_a_failure_that_has_no_message() {
    let world = World::with("mask = ['/customer/taxRef']").await;
    let payload = json!({ "orderId": 48113, "customer": { "taxRef": SECRET } });
    let failures = [
        json!({ "message_id": "a", "queue": "orders", "error_text": format!("no taxpayer {SECRET}"), "context": payload.to_string() }),
        json!({ "message_id": "b", "error_text": "refused", "context": json!({ "payload": payload }).to_string() }),
    ];
    world
        .acting("triager")
        .post("/failures", json!({ "failures": failures }))
        .await
        .ok();
    let stored = stored_in_the_clear(&world).await;
    assert!(stored.contains("48113") && !stored.contains(SECRET));
}
