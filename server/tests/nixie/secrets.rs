use nixie_testkit::*;
use serde_json::json;

use crate::routes::*;

const SECRET: &str = "078-05-1120";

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
    assert_eq!(world.list(&format!("/messages?q={SECRET}")).await.len(), 2);
    assert!(world.opened_dump().await.contains(SECRET));

    world.kill().await;
    world.configure("", "mask = ['/customer/taxRef']");
    world.serve().await;
    world.until_regrouped().await;

    assert_eq!(world.list(&format!("/messages?q={SECRET}")).await.len(), 0);
    assert_eq!(world.list("/messages?q=48113").await.len(), 2);
    assert!(!world.opened_dump().await.contains(SECRET));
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
    let stored = world.opened_dump().await;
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
    assert!(!world.opened_dump().await.contains("hunter2x"));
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
    let stored = world.opened_dump().await;
    assert!(stored.contains("48113") && !stored.contains(SECRET));
}

#[tokio::test]
async fn a_planted_secret_is_in_no_page_reply_export_alert_log_or_dump() {
    const PLANTED: &str = "hunter2planted";
    let (world, chat) = World::alerting("").await;
    let order =
        letter(json!({ "orderId": 1, "password": PLANTED })).with("apiKey", "String", PLANTED);
    let consumer = world.source.accept_all();
    let ids = world.park(std::slice::from_ref(&order)).await;
    world
        .park(&[order.failed_with(&format!("cannot reach postgres://app:{PLANTED}@db/shop"))])
        .await;
    world.report(&ids, &format!("refused {PLANTED}")).await;
    let patch = json!([{ "op": "add", "path": "/secret", "value": PLANTED }]);
    let replay = world
        .replay(json!({ "selection": { "messages": ["1"] }, "patch": patch }))
        .await;
    world.until_state(&replay, "completed").await;
    assert!(consumer.until_received(1).await[0].body.contains(PLANTED));
    let caller = world.person("all", "triager approver auditor admin").await;
    assert!(
        caller
            .post("/messages/2/reveal", json!({ "reason": "x" }))
            .await
            .text
            .contains(PLANTED)
    );
    Browser::new(&world).sign_in(PLANTED, PLANTED, "/").await;

    let signed_in = Browser::new(&world).sign_in("all", PASSWORD, "/").await;
    let cookie = signed_in
        .header("set-cookie")
        .split(['=', ';'])
        .nth(1)
        .unwrap();
    let (browser, mut seen) = (Browser::signed_in(&world, "all").await, vec![]);
    for (path, _) in pages()
        .into_iter()
        .chain([("/messages/2", ""), ("/compare?message=1&message=2", "")])
    {
        seen.push((path.to_owned(), browser.open(path).await.text));
    }
    let metrics = browser.get("/metrics").bearer_auth(&caller.token);
    seen.push(("metrics".into(), Reply::to(metrics).await.text));
    for (method, path, ..) in api_routes() {
        if method == "GET" && path != "/events" {
            for id in ["1", "2"] {
                let path = path
                    .replace("{id}", id)
                    .replace("{name}", "all")
                    .replace("trace", "trace?key=1");
                seen.push((path.clone(), caller.get(&path).await.text));
            }
        }
    }
    seen.extend(crate::evidence::unzip(
        caller
            .download("/audit/evidence?from=2020-01-01&until=2999-01-01")
            .await,
    ));
    seen.push((
        "alerts".into(),
        json!(until_posted(&chat, 2).await).to_string(),
    ));
    seen.push(("log".into(), world.nixie.as_ref().unwrap().log()));
    seen.push(("dump".into(), world.opened_dump().await));
    assert!(
        seen.iter()
            .filter(|(_, text)| text.contains("cannot reach"))
            .count()
            > 5
    );
    for secret in [
        PLANTED,
        PASSWORD,
        KEY,
        &caller.token,
        cookie,
        "hooks/hunter2",
    ] {
        let in_hex = hex::encode(secret);
        for (place, text) in &seen {
            assert!(
                !text.contains(secret) && !text.contains(&in_hex),
                "{secret} is in {place}"
            );
        }
    }
}
