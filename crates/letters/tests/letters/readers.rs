use nixie_letters::read;
use serde_json::json;

use crate::{POSITION, envelope, keyed, letter, moved_from, reading, with_attributes};

#[test]
fn an_envelope_can_hold_its_error_as_an_object() {
    let error = json!({
        "name": "TypeError", "message": "fetch failed", "stack": "TypeError: fetch failed\n    at f (a.js:1:2)",
        "cause": { "message": "connect ECONNREFUSED 10.0.0.7:443" },
    });
    let reading = reading(&letter(format!(
        r#"{{{POSITION},"error":{error},"consumerVersion":"1.2","attempts":"3"}}"#
    )));
    assert_eq!(reading.title, "connect ECONNREFUSED <ip>:443");
    assert_eq!(reading.stack.as_deref(), error["stack"].as_str());
    assert_eq!(
        reading.origin.unwrap(),
        "topic orders, partition 2, offset 7"
    );
    assert_eq!(
        (reading.attempts, reading.consumer_version.as_deref()),
        (Some(3), Some("1.2"))
    );
}

#[test]
fn an_envelope_whose_error_was_lost_goes_by_its_payload() {
    let reading = reading(&letter(format!(
        r#"{{{POSITION},"error":{{}},"payload":{{"type":"order.placed"}}}}"#
    )));
    assert_eq!(
        (reading.format, reading.has_error),
        ("context-envelope", false)
    );
    assert_eq!(reading.title, "No error known: order.placed");
}

#[test]
fn ordinary_payloads_are_not_taken_for_envelopes() {
    for body in [
        json!({ "original": { "topic": "cats" }, "error": "typo" }),
        json!({ "original": { "topic": "a", "offset": 1 }, "error": false }),
        json!({ "requestContext": { "accountId": "1" }, "requestPayload": {} }),
        json!({ "KinesisBatchInfo": {} }),
    ] {
        let letter = with_attributes(letter(&body), &[("RequestID", "r"), ("ErrorQueue", "mine")]);
        assert_eq!(reading(&letter).format, "plain-json", "{body}");
    }
}

#[test]
fn a_pointer_is_classed_by_its_function() {
    let pointer = |function: &str, shard: &str| {
        let arn = format!("arn:aws:lambda:eu-west-1:123456789012:function:{function}");
        let request = json!({ "functionArn": arn, "condition": "RetryAttemptsExhausted" });
        reading(&letter(
            json!({ "requestContext": request, "KinesisBatchInfo": { "shardId": shard } }),
        ))
    };
    assert_eq!(
        pointer("scan-1", "a").title,
        "RetryAttemptsExhausted (function scan-1)"
    );
    assert_eq!(
        pointer("scan-1", "a").fingerprint,
        pointer("scan-1:7", "b").fingerprint
    );
    assert_ne!(
        pointer("scan-1", "a").fingerprint,
        pointer("scan-2", "a").fingerprint
    );
}

#[test]
fn with_no_error_the_title_says_so_and_names_the_kind() {
    for (letter, title) in [
        (
            moved_from("payments", letter(r#"{"type":"refund.requested"}"#)),
            "No error known, from payments: refund.requested",
        ),
        (
            with_attributes(letter("{}"), &[("eventType", "OrderPlaced")]),
            "No error known: OrderPlaced",
        ),
        (
            with_attributes(letter("{"), &[("eventType", "OrderPlaced")]),
            "No error known: OrderPlaced, not JSON",
        ),
        (
            letter(r#"{"b":1,"a":{"c":2}}"#),
            "No error known: JSON {a, b}",
        ),
        (
            letter(r#"{"ord_8Kx2mQ":1,"ord_4PZqrA":2}"#),
            "No error known: JSON {<id>}",
        ),
        (letter(r#"[{"a":1}]"#), "No error known: JSON array of {a}"),
        (
            letter(r#"{"password": unquoted}"#),
            "No error known: not JSON",
        ),
    ] {
        let reading = reading(&letter);
        assert_eq!((reading.title.as_str(), reading.has_error), (title, false));
    }
}

#[test]
fn with_no_error_the_class_is_the_source_and_the_kind() {
    let class = |queue, body| reading(&moved_from(queue, letter(body))).fingerprint;
    let refund = class("payments", r#"{"type":"refund","orderId":1}"#);
    assert_eq!(
        refund,
        class(
            "payments",
            r#"{"orderId":2,"reason":"late","type":"refund"}"#
        )
    );
    assert_ne!(
        refund,
        class("payments", r#"{"type":"dispute","orderId":1}"#)
    );
    assert_ne!(refund, class("ledger", r#"{"type":"refund","orderId":1}"#));
}

#[test]
fn business_keys_and_the_preview_come_from_the_payload() {
    let payload = "{\"id\": 123456789012345678901234567890,\n \"a/b\": [null, \"\\u00e9\"], \"token\": \"t\"}";
    let pointers = ["/id", "/a~1b/1", "/a~1b/0", "/token", "/absent", "id"];
    for letter in [
        letter(payload),
        envelope(payload),
        envelope(&json!(payload).to_string()),
    ] {
        let reading = read(&letter, &keyed(&pointers));
        assert_eq!(
            reading.business_keys,
            [
                ("/id".into(), "123456789012345678901234567890".into()),
                ("/a~1b/1".into(), "é".into())
            ]
        );
        assert_eq!(
            reading.preview,
            r#"{"id": 123456789012345678901234567890, "a/b": [null, "\u00e9"], "token": "[masked]"}"#
        );
    }
}

#[test]
fn an_error_object_has_one_class_whether_it_is_logged_or_parked() {
    let cause = json!({ "name": "SocketError", "message": "other side closed" });
    for error in [
        json!({ "name": "TypeError", "message": "fetch failed", "cause": cause }),
        json!({ "name": "TaxError", "message": "no quote", "statusCode": 503 }),
    ] {
        let parked = reading(&letter(
            json!({ "original": { "topic": "orders", "offset": 7 }, "error": error }),
        ));
        let line = json!({ "messageId": "0c5e7c0e-5d0b-4c55-8f3c-1f2d3e4a5b6c", "error": error })
            .to_string();
        let logged = nixie_letters::read_log_events([(0, line.as_str())]).remove(0);
        assert_eq!(
            nixie_letters::read_failure(&logged.failure, None, &Default::default()).fingerprint,
            parked.fingerprint
        );
    }
}
