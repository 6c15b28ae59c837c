//! Destinations beyond the source.

use std::time::Duration;

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

const ARN: &str = "arn:aws:lambda:us-east-1:000000000000:function";

fn record(function: &str, event: &str) -> Letter {
    let context = json!({ "functionArn": format!("{ARN}:{function}:$LATEST"), "condition": "RetriesExhausted", "approximateInvokeCount": 3 });
    letter(format!(
        r#"{{"version":"1.0","requestContext":{context},"requestPayload":{event},"responsePayload":{{"errorMessage":"boom"}}}}"#
    ))
}

async fn with_mailer(events: &[&str]) -> World {
    let world = World::with(&format!("functions = ['{ARN}:mailer']")).await;
    world.cloud.add_function("mailer", |event| {
        if event.contains("poison") {
            Err("no template, password=hunter2".into())
        } else {
            Ok("null".into())
        }
    });
    world
        .park(
            &events
                .iter()
                .map(|event| record("mailer", event))
                .collect::<Vec<_>>(),
        )
        .await;
    world
}

#[tokio::test]
async fn a_configured_function_is_invoked_with_the_original_event_and_no_other_is() {
    let event = r#"{ "id": 123456789012345678901234567890 }"#;
    let world = with_mailer(&[event]).await;
    let parked_by_lambda = letter("[2]")
        .with("RequestID", "String", "r")
        .with("ErrorCode", "Number", "200")
        .with("ErrorMessage", "String", "boom");
    world
        .park(&[parked_by_lambda, record("payroll", "[3]")])
        .await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": null }))
        .await;
    assert_eq!(replay["plan"]["left_out"][0]["why"], "no_destination");
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [2, 0, 0]
    );
    assert_eq!(world.cloud.invocations("mailer"), [event, "[2]"]);
}

#[tokio::test]
async fn a_function_error_is_a_return() {
    let world = with_mailer(&[r#""poison""#, "[2]"]).await;
    let replay = world.replay(json!({ "stages": [1] })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 0]
    );
    let detail =
        world.list(&format!("{}/messages", path_of(&replay))).await[0]["detail"].to_string();
    assert!(
        detail.contains("no template") && !detail.contains("hunter2"),
        "{detail}"
    );
    assert_eq!(
        (
            &*world.counts().await,
            &world.get("/messages/1").await["returns"]
        ),
        ("parked 1, reserved 1", &json!(1))
    );
}

#[tokio::test]
async fn a_lost_reply_is_in_doubt_and_a_throttle_is_tried_again() {
    let world = with_mailer(&["[1]", "[2]"]).await;
    world.proxy.inject("Invoke", Fault::LoseReply, 1);
    world.proxy.inject("Invoke", Fault::Throttle, 2);
    let replay = world.replay(json!({ "stages": [1] })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [1, 0, 1]
    );
    assert_eq!(world.cloud.invocations("mailer"), ["[1]", "[2]"]);
}

#[tokio::test]
async fn a_function_that_lambda_cannot_start_pauses_the_replay_and_leaves_no_doubt() {
    let world = with_mailer(&["[1]"]).await;
    let codes = [
        "KMSAccessDeniedException",
        "InvalidSubnetIDException",
        "ENILimitReachedException",
    ];
    for code in codes {
        world.proxy.inject("Invoke", Fault::BadGateway(code), 1);
    }
    let replay = world.replay(json!({})).await;
    for code in codes {
        let stopped = world
            .until_replay(&replay, |replay| replay["state"] != "running")
            .await;
        assert_eq!(
            (text(&stopped["state"]), outcomes(&stopped)),
            ("paused", [0, 0, 0])
        );
        assert!(text(&stopped["status"]).contains(code), "{stopped}");
        world.control(&replay, "resume").await.ok();
    }
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [1, 0, 0]
    );
    assert_eq!(world.cloud.invocations("mailer"), ["[1]"]);
}

#[tokio::test]
async fn an_inactive_function_is_tried_again_and_any_other_502_is_in_doubt() {
    let world = with_mailer(&["[1]", "[2]"]).await;
    for code in ["ServiceException", "ResourceNotReadyException"] {
        world.proxy.inject("Invoke", Fault::BadGateway(code), 1);
    }
    let replay = world.replay(json!({ "stages": [1] })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [1, 0, 1]
    );
    assert_eq!(world.cloud.invocations("mailer"), ["[2]"]);
}

#[tokio::test]
async fn a_function_that_outlasts_a_lease_is_not_in_doubt() {
    let world = with_mailer(&["[1]"]).await;
    world
        .cloud
        .set_function_time("mailer", Duration::from_secs(22));
    assert_eq!(
        outcomes(
            &world
                .until_state(&world.replay(json!({})).await, "completed")
                .await
        ),
        [1, 0, 0]
    );
}

#[tokio::test]
async fn a_stream_pointer_says_why_it_cannot_be_replayed_and_is_exported() {
    let world = World::start().await;
    let context =
        json!({ "functionArn": format!("{ARN}:indexer"), "condition": "RetryAttemptsExhausted" });
    let pointers: Vec<_> = (0..30)
        .map(|shard| {
            letter(json!({ "requestContext": context, "KinesisBatchInfo": { "shardId": shard } }))
        })
        .collect();
    world.park(&pointers).await;
    world
        .request(json!({}))
        .await
        .refused(422, "Export it to get their positions");
    let export = world
        .acting("viewer")
        .get("/messages/export?class=1")
        .await
        .text;
    let bodies: Vec<_> = export
        .lines()
        .map(|line| {
            letter(text(
                &serde_json::from_str::<serde_json::Value>(line).unwrap()["body"],
            ))
        })
        .collect();
    // A standard queue keeps no order.
    assert_eq!(bodies.len(), pointers.len());
    assert!(pointers.iter().all(|pointer| bodies.contains(pointer)));
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=message.export")
            .await[0]["actor"],
        "viewer"
    );
}

#[tokio::test]
async fn another_queue_is_a_destination_only_if_it_is_configured() {
    let world = World::prepare("orders").await;
    let (second, _) = world.pair("orders-v2").await;
    world.configure("", &format!("destinations = ['{}']", second.url));
    let world = world.serving().await;
    world.park(&orders(0..3)).await;
    world
        .request(json!({ "destination": "payroll" }))
        .await
        .refused(422, "It has: orders-v2");
    world.replay(json!({ "destination": "orders-v2" })).await;
    second.accept_all().expect(&orders(0..3)).await;
    assert_eq!(world.source.depth().await, 0);
}
