use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

async fn upload(world: &World, log: impl Into<reqwest::Body>) -> Reply {
    Reply::to(
        world
            .acting("triager")
            .request(Method::POST, "/logs?queue=orders")
            .body(log),
    )
    .await
}

#[tokio::test]
async fn a_message_moves_to_its_latest_reported_cause_and_keeps_its_notes() {
    let world = World::start().await;
    let (triager, ids) = (world.acting("triager"), world.park(&orders(0..3)).await);
    let (unknown, message) = (
        world.class("No error known").await,
        &world.list(&format!("/messages?q={}", ids[0])).await[0],
    );
    let message = format!("/messages/{}", text(&message["id"]));
    for path in [&unknown, &message] {
        triager
            .post(
                &format!("{path}/notes"),
                json!({ "text": "Seen since the deploy" }),
            )
            .await
            .ok();
    }

    assert_eq!(world.report(&ids, "tax service is down").await["moved"], 3);
    assert_eq!(
        world.report(&ids[..1], "missing customerId").await["moved"],
        1
    );
    assert_eq!(
        world.classes().await,
        ["1 × missing customerId", "2 × tax service is down"]
    );

    let failure = &world.get(&message).await["failure"];
    assert_eq!(
        (text(&failure["error_text"]), &failure["reported"]),
        ("missing customerId", &json!(true))
    );
    for path in [world.class("missing").await, message] {
        let timeline = world.list(&format!("{path}/timeline")).await;
        assert!(
            timeline
                .iter()
                .any(|entry| entry["text"] == "Seen since the deploy"),
            "{path}"
        );
    }
    assert_eq!(world.list("/messages?q=tax").await.len(), 2);
    assert_eq!(world.list("/failures").await.len(), 0);
}

#[tokio::test]
async fn a_failure_that_comes_first_waits_for_its_message() {
    let world = World::start().await;
    let ids = world.source.send(&orders(0..2)).await;
    assert_eq!(world.report(&ids, "tax service is down").await["moved"], 0);
    assert_eq!(world.list("/failures").await.len(), 2);

    let _consumer = world
        .source
        .consume(|letter| letter.body == orders(0..1)[0].body);
    world.until_classes(&["1 × tax service is down"]).await;
    let never_parked = world.list("/failures").await;
    assert_eq!(
        (never_parked.len(), text(&never_parked[0]["message_id"])),
        (1, &*ids[0])
    );
}

#[tokio::test]
async fn no_failure_is_missed_when_it_races_its_message() {
    let world = World::start().await;
    for order in orders(0..60) {
        let ids = world.dlq.send(&[order]).await;
        world.report(&ids, "tax service is down").await;
    }
    world.dlq.until_depth(0).await;
    assert_eq!(world.classes().await, ["60 × tax service is down"]);
}

#[tokio::test]
async fn a_message_s_own_error_stands_above_a_report() {
    let world = World::start().await;
    let ids = world
        .park(&[orders(0..1)[0].failed_with("missing customerId")])
        .await;
    assert_eq!(world.report(&ids, "tax service is down").await["moved"], 0);
    assert_eq!(world.classes().await, ["1 × missing customerId"]);
}

#[tokio::test]
async fn a_failure_can_name_the_id_inside_an_sns_envelope() {
    let world = World::start().await;
    let id = "7f0c2a52-1b7e-5f4c-9d0e-3a6b8c1d2e4f".to_owned();
    let topic = "arn:aws:sns:us-east-1:000000000000:orders";
    world.park(&[letter(json!({ "Type": "Notification", "MessageId": id, "TopicArn": topic, "Message": orders(0..1)[0].body }))]).await;
    world.report(&[id], "tax service is down").await;
    assert_eq!(world.classes().await, ["1 × tax service is down"]);
}

#[tokio::test]
async fn an_uploaded_log_gives_its_latest_line_for_each_message_however_often_it_is_read() {
    let world = World::start().await;
    let ids = world.park(&orders(0..2)).await;
    let line = |id: &str, minute: u8, error: Value| {
        let time = format!("2026-03-01T10:{minute:02}:00.000Z");
        json!({ "level": "ERROR", "message": "orders.message.failed", "timestamp": time, "messageId": id, "error": error }).to_string()
    };
    let log = [
        line(
            &ids[0],
            5,
            json!({ "name": "TaxError", "message": "service is down" }),
        ),
        line(
            &ids[0],
            1,
            json!({ "name": "Error", "message": "an earlier try" }),
        ),
        "START RequestId: 0c5e7c0e-5d0b-4c55-8f3c-1f2d3e4a5b6c Version: $LATEST".into(),
        line(&ids[1], 2, json!({})),
    ]
    .join("\n");

    for moved in [1, 0] {
        let reported = upload(&world, log.clone()).await.ok();
        assert_eq!(
            (&reported["moved"], &reported["without_error"]),
            (&json!(moved), &json!(1))
        );
        assert_eq!(
            world
                .get(&world.class("TaxError: service is down").await)
                .await["parked"],
            1
        );
    }
}

#[tokio::test]
async fn failures_that_were_never_parked_are_listed_exported_and_then_forgotten() {
    let mut world = World::prepare("orders").await;
    world.configure("keep_failures_for = '2 days'", "");
    world.serve().await;
    let ids = world.park(&orders(0..1)).await;
    world.report(&ids, "tax service is down").await;
    let lost = |id| json!({ "message_id": id, "error_type": "Refused", "error_text": "password=hunter2", "context": "order 48113" });
    world
        .acting("triager")
        .post(
            "/failures",
            json!({ "failures": [lost("old"), lost("new")] }),
        )
        .await
        .ok();

    let export = world
        .acting("viewer")
        .get("/failures/export?queue=orders")
        .await
        .text;
    let lines: Vec<Value> = export
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(lines, world.list("/failures?limit=1").await);
    assert_eq!(
        (
            lines.len(),
            text(&lines[0]["context"]),
            text(&lines[0]["error_text"])
        ),
        (2, "order 48113", "password=[masked]")
    );

    world.sql("UPDATE failures SET reported_at = now() - CASE id WHEN (SELECT max(id) FROM failures WHERE NOT matched) THEN interval '47 hours' ELSE interval '49 hours' END").await;
    let left = until(
        async || world.list("/failures").await,
        |left| left.len() == 1,
    )
    .await;
    assert_eq!(left[0]["message_id"], "new");
    assert_eq!(
        world.get("/messages/1").await["failure"]["error_text"],
        "tax service is down"
    );
}

#[tokio::test]
async fn a_report_with_one_bad_failure_stores_none() {
    let world = World::start().await;
    let good = json!({ "message_id": "a", "error_text": "down" });
    for (bad, status, words) in [
        (
            json!({ "message_id": " ", "error_text": "down" }),
            422,
            "Failure 2 needs a `message_id`",
        ),
        (
            json!({ "message_id": "b" }),
            422,
            "Failure 2 needs an `error_type` or an `error_text`",
        ),
        (
            json!({ "message_id": "b", "error_text": "down", "queue": "none" }),
            404,
            "queue",
        ),
    ] {
        world
            .acting("triager")
            .post("/failures", json!({ "failures": [good, bad] }))
            .await
            .refused(status, words);
    }
    assert_eq!(world.list("/failures").await.len(), 0);
}

#[tokio::test]
async fn a_failure_is_joined_though_the_process_that_stored_it_died() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    world.sql(
        "INSERT INTO failures (message_id, id_digest, is_invocation, error_text, digest, failed_at, reported_at)
         SELECT unsealed(sqs_message_id), id_digest, false, unsealed('tax service is down'), '', now(), now() - interval '1 minute'
         FROM arrivals"
    ).await;
    world.until_classes(&["1 × tax service is down"]).await;
}

#[tokio::test]
async fn a_function_s_error_replaces_a_stream_pointer_s_condition() {
    let world = World::start().await;
    let id = "0c5e7c0e-5d0b-4c55-8f3c-1f2d3e4a5b6c".to_owned();
    let function = "arn:aws:lambda:us-east-1:000000000000:function:ledger";
    let request =
        json!({ "requestId": id, "functionArn": function, "condition": "RetryAttemptsExhausted" });
    world
        .park(&[letter(
            json!({ "requestContext": request, "KinesisBatchInfo": { "shardId": "shardId-1" } }),
        )])
        .await;
    assert_eq!(
        world.report(&[id], "the period is closed").await["moved"],
        1
    );
    assert_eq!(
        world.get("/messages/1").await["failure"]["error_text"],
        "the period is closed"
    );
}

#[tokio::test]
async fn an_upload_that_joins_nothing_says_what_it_saw_and_what_was_missing() {
    let world = World::start().await;
    let log = [
        r#"{"level":"error","error":"boom"}"#,
        r#"{"level":"error","messageId":"m-1","err"#,
        "ERROR Failed to process message message_id=m-2",
        "ERROR failed message_id=m-3 error=boom",
    ];
    let mut reported = upload(&world, log.join("\n")).await.ok();
    let summary = reported["summary"].take();
    assert_eq!(
        reported,
        json!({
            "failures": 1, "moved": 0, "unmatched": 1, "only_request": 0, "lines": 4, "entries": 4,
            "layouts": ["json", "text"], "without_id": 1, "without_error": 1, "broken_json": 1, "summary": null,
        })
    );
    for words in [
        "4 lines, written as JSON and text",
        "No stored message",
        "log the messageId",
    ] {
        assert!(text(&summary).contains(words), "{summary}");
    }
}

#[tokio::test]
async fn an_upload_tells_of_a_request_s_error_only_if_no_message_has_it() {
    let world = World::start().await;
    let ids = world.park(&orders(0..1)).await;
    let line = |text: &str| {
        format!("2026-03-02T10:15:07.120Z\t5d1f7c2e-90ab-4c37-a1e4-7b20c9d3f611\t{text}\n")
    };
    let start = line(&format!("INFO\tWorking on message {}", ids[0]));
    let error = line("ERROR\tInvoke Error \t{\"errorType\":\"Error\",\"errorMessage\":\"boom\"}");
    for (log, expected) in [(error.clone(), [1, 0, 1]), (start + &error, [1, 1, 0])] {
        let reported = upload(&world, log).await.ok();
        let counts = ["failures", "moved", "only_request"].map(|count| &reported[count]);
        assert_eq!(counts, expected, "{reported}");
    }
}

#[tokio::test]
async fn a_rails_log_joins_by_the_job_s_id() {
    let world = World::start().await;
    let id = "7f0c2a52-1b7e-4f4c-9d0e-3a6b8c1d2e4f";
    let job = json!({ "job_class": "ShipJob", "job_id": id, "arguments": [7] });
    world.park(&[letter(job)]).await;
    let log = format!(
        "ERROR -- : Error performing ShipJob (Job ID: {id}) in 7.1ms: RuntimeError (shelf is empty):"
    );
    assert_eq!(upload(&world, log).await.ok()["unmatched"], 0);
    assert_eq!(world.classes().await, ["1 × RuntimeError: shelf is empty"]);
}
