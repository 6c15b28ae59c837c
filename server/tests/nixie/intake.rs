use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn moves_messages_from_several_queues_and_groups_them_by_cause() {
    let world = World::prepare("orders").await;
    let payments = Queue::new(
        world.sqs.client(),
        world
            .sqs
            .create_pair("payments.fifo", 1, 1)
            .await
            .unwrap()
            .dlq,
    );
    world.configure(
        "",
        &format!(
            "[[queues]]\nname = 'payments'\nurl = '{}'\nintake = 'move'",
            payments.url
        ),
    );
    let world = world.serving().await;

    let failed = |(id, order): (u32, Letter)| match id % 3 {
        0 => order.failed_with("missing customerId"),
        _ => order.failed_with(&format!(
            "HTTP 503 for order {} after {} ms",
            48_000 + id,
            id * 7
        )),
    };
    world
        .park(&(0..).zip(orders(0..150)).map(failed).collect::<Vec<_>>())
        .await;
    payments
        .send(
            &orders(0..4)
                .into_iter()
                .map(|order| order.in_group("a"))
                .collect::<Vec<_>>(),
        )
        .await;
    payments.until_depth(0).await;

    let classes = world.list("/classes?order=largest&limit=2").await;
    let sizes: Vec<_> = classes
        .iter()
        .map(|class| (text(&class["queue"]), class["parked"].as_u64().unwrap()))
        .collect();
    assert_eq!(sizes, [("orders", 100), ("orders", 50), ("payments", 4)]);
    assert_eq!(classes[1]["title"], "missing customerId");
    assert_eq!(world.list("/messages?queue=orders").await.len(), 150);
}

#[tokio::test]
async fn large_messages_after_small_ones_are_all_parked_and_found_by_their_last_word() {
    let world = World::prepare("orders").await;
    let words = Vec::from_iter((0..30_000).map(|number| format!("w{number}"))).join(" ");
    let large = |id: u32| {
        letter(json!({ "orderId": format!("L-{id}"), "text": format!("{words} last{id}") }))
    };
    world.dlq.flood(&orders(0..100)).await;
    world.dlq.send(&Vec::from_iter((0..12).map(large))).await;
    let world = world.serving().await;
    world.dlq.until_depth(0).await;

    let found = async |q: &str| world.list(&searching("/messages", q)).await.len();
    for (q, count) in [
        ("state:parked", 112),
        ("w29999", 12),
        ("last7", 1),
        ("last7 key:L-7", 1),
        ("last7 key:L-8", 0),
        ("w0 -last7", 11),
        ("-last7", 111),
    ] {
        assert_eq!(found(q).await, count, "{q}");
    }

    let (admin, mut request) = (world.acting("admin"), json!({ "key": "L-7" }));
    let preview = admin.post("/erasures/preview", request.clone()).await.ok();
    request["digest"] = preview["digest"].clone();
    request["reason"] = json!("Asked");
    admin.post("/erasures", request).await.ok();
    assert_eq!((found("last7").await, found("w29999").await), (0, 11));
}

#[tokio::test]
async fn a_kill_between_commit_and_delete_loses_and_doubles_nothing() {
    let mut world = World::prepare("orders").await;
    world.dlq.send(&orders(0..10)).await;
    world
        .proxy
        .inject("DeleteMessageBatch", Fault::HoldRequest, usize::MAX);
    world.serve().await;
    world.until_counts("parked 10").await;
    world.until_hits(1).await;
    world.kill().await;
    assert_eq!(world.dlq.depth().await, 10);

    world.proxy.clear();
    world.serve().await;
    world.dlq.until_depth(0).await;
    assert_eq!(world.counts().await, "parked 10");
}

#[tokio::test]
async fn a_database_that_refuses_writes_leaves_messages_in_sqs() {
    let world = World::start().await;
    world
        .sql("ALTER TABLE arrivals ADD CONSTRAINT refuse CHECK (false)")
        .await;
    world.dlq.send(&orders(0..5)).await;
    let queues = until(
        async || world.get("/queues").await,
        |queues| queues["items"][0]["intake"]["state"] == "failing",
    )
    .await;
    assert!(text(&queues["items"][0]["intake"]["problem"]).contains("they stay in SQS"));
    assert_eq!(
        (
            world.dlq.depth().await,
            world.proxy.calls("DeleteMessageBatch")
        ),
        (5, 0)
    );

    world
        .sql("ALTER TABLE arrivals DROP CONSTRAINT refuse")
        .await;
    world.dlq.until_depth(0).await;
    assert_eq!(world.counts().await, "parked 5");
}

#[tokio::test]
async fn a_database_outage_shows_and_passes() {
    let mut world = World::on_own_server().await.serving().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    world.postgres.server().stop().await.unwrap();
    world.dlq.send(&orders(0..5)).await;

    let viewer = world.acting("viewer");
    let (page, ready, alive, api) = tokio::join!(
        browser.open("/"),
        browser.open("/readyz"),
        browser.open("/healthz"),
        viewer.get("/queues")
    );
    assert_eq!((page.status, ready.status, alive.status), (503, 503, 200));
    assert!(page.text.contains("cannot reach its database"));
    api.refused(503, "cannot reach its database");
    assert_eq!(world.dlq.depth().await, 5);

    world.postgres.server().restart().await.unwrap();
    world.dlq.until_depth(0).await;
    assert_eq!(world.counts().await, "parked 5");
    assert_eq!(browser.open("/").await.status, 200);
}

#[tokio::test]
async fn an_unreachable_queue_shows_on_the_page_and_is_tried_again() {
    let world = World::prepare("orders").await;
    world
        .proxy
        .inject("ReceiveMessage", Fault::Deny, usize::MAX);
    world.dlq.send(&orders(0..3)).await;
    let world = world.serving().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    until(
        async || browser.open("/").await.text,
        |page| page.contains("is not working") && page.contains("AccessDenied"),
    )
    .await;

    world.proxy.clear();
    world.until_counts("parked 3").await;
    until(
        async || browser.open("/").await.text,
        |page| !page.contains("is not working"),
    )
    .await;
}

#[tokio::test]
async fn a_source_queue_in_the_config_is_never_received_from() {
    let world = World::prepare("orders").await;
    world.write_config(&format!(
        "listen = '127.0.0.1:0'\n[[queues]]\nname = 'orders'\nurl = '{}'\nintake = 'move'",
        world.source.url
    ));
    world.source.send(&orders(0..3)).await;
    let world = world.serving().await;
    let queues = until(
        async || world.get("/queues").await,
        |queues| queues["items"][0]["intake"]["state"] == "failing",
    )
    .await;
    assert!(text(&queues["items"][0]["intake"]["problem"]).contains("source queue"));
    assert_eq!(world.proxy.calls("ReceiveMessage"), 0);
}

#[tokio::test]
async fn no_message_stops_intake_and_each_goes_back_as_it_came() {
    let world = World::start().await;
    let mut random = fastrand::Rng::with_seed(1);
    let long_word = std::iter::repeat_with(|| random.alphanumeric())
        .take(250_000)
        .collect::<String>();
    let letters = [
        letter("{not json"),
        letter(" "),
        letter(r#"{"orderId":"a\u0000b","\u0000":"\ud800"}"#),
        letter(r#"{"orderId":123456789012345678901234567890,"total":1.10e400}"#),
        letter("[".repeat(100_000) + &"]".repeat(100_000)),
        letter(long_word),
        letter("<script>alert(1)</script>\r\n\t💌"),
    ];
    // One at a time, because a standard queue keeps no order.
    for letter in letters.chunks(1) {
        world.park(letter).await;
    }
    let messages = world.list("/messages").await;
    assert_eq!(messages.len(), letters.len());
    let browser = Browser::signed_in(&world, "viewer").await;
    for (message, letter) in messages.iter().zip(&letters) {
        let path = format!("/messages/{}", text(&message["id"]));
        assert_eq!(world.get(&path).await["body"], letter.body);
        assert_eq!(browser.open(&path).await.status, 200);
    }
    assert_eq!(
        world
            .list("/messages?q=123456789012345678901234567890")
            .await
            .len(),
        1
    );

    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer.expect(&letters).await;

    world.park(&[letter("{}").failed_with("a NUL: \0")]).await;
    world.until_counts("parked 1, replayed 7").await;
}

#[tokio::test]
async fn a_secret_is_in_no_reply_page_log_or_dump_but_is_replayed() {
    let world = World::start().await;
    let secrets = [
        "hunter2-payload",
        "4111111111111111",
        "hunter2-error",
        "hunter2-attribute",
        "hunter2-note",
    ];
    let payload = letter(json!({ "orderId": 7, "password": secrets[0], "paidWith": secrets[1] }));
    let parked = payload
        .failed_with("cannot reach postgres://shop:hunter2-error@db/shop")
        .with("apiKey", "String", secrets[3]);
    world.park(&[parked]).await;
    let message = &world.list("/messages").await[0];
    let path = format!("/messages/{}", text(&message["id"]));
    world
        .acting("triager")
        .post(
            &format!("{path}/notes"),
            json!({ "text": "tried password=hunter2-note" }),
        )
        .await
        .ok();
    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer
        .expect(&[payload.with("apiKey", "String", secrets[3])])
        .await;

    let browser = Browser::signed_in(&world, "auditor").await;
    let (dump, classes) = (world.dump().await, world.get("/classes").await.to_string());
    assert!(classes.contains("cannot reach postgres://"));
    for said in ["cannot reach postgres://", "tried password"] {
        assert!(!dump.contains(said) && !dump.contains(&hex::encode(said)));
    }
    let mut seen = vec![dump, world.get(&path).await.to_string(), classes];
    for page in [
        "/",
        "/audit",
        &path,
        &format!("/classes/{}", text(&message["class"])),
    ] {
        seen.push(browser.open(page).await.text);
    }
    for secret in secrets {
        assert_eq!(world.list(&format!("/messages?q={secret}")).await.len(), 0);
        let as_bytea = hex::encode(secret);
        assert!(
            seen.iter()
                .all(|text| !text.contains(secret) && !text.contains(&as_bytea)),
            "{secret} shows"
        );
    }
    let log = world.nixie.as_ref().unwrap().log();
    assert!(
        log.lines()
            .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
    );
    assert!(
        log.contains("/api/v1/messages") && !log.contains("hunter2") && !log.contains("orderId")
    );
}

#[tokio::test]
async fn sigterm_finishes_the_work_in_hand() {
    let mut world = World::prepare("orders").await;
    world.dlq.send(&orders(0..1500)).await;
    world.serve().await;
    until(
        async || world.proxy.calls("DeleteMessageBatch"),
        |&deletes| deletes > 0,
    )
    .await;
    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));

    let stored: i64 = sqlx::query_scalar("SELECT count(*) FROM messages")
        .fetch_one(world.db.pool())
        .await
        .unwrap();
    assert_eq!(stored as u64 + world.dlq.depth().await, 1500);
}
