//! A team's own envelope, and what must not be taken for one. The cases are model-written.

use nixie_letters::{Letter, ParsedLetter, Pointers, Remark, original, read};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    keyed, letter, moved_from, payload, reading,
    samples::sample,
    seeded, with_attributes,
    wrappers::{base64, sns},
};

const ORDER: &str = r#"{"orderId":6101, "total":1.50}"#;
const ERROR: &str = "shelf is empty";

/// `ORDER` stands for the order, `QUOTED` for it in a string, and `WHY`, `TRACE` and `WHEN` for strings.
fn parked(template: &str) -> Letter {
    letter(
        (template.replace("ORDER", ORDER))
            .replace("QUOTED", &json!(ORDER).to_string())
            .replace("WHY", &json!(ERROR).to_string())
            .replace(
                "TRACE",
                r#""Error: shelf is empty\n    at ship (/app/ship.js:41:11)""#,
            )
            .replace("WHEN", r#""2026-03-02T10:15:07Z""#),
    )
}

fn is_in_doubt(letter: &Letter) -> bool {
    reading(letter).remarks.contains(&Remark::OriginalInDoubt)
}

#[track_caller]
fn assert_ordinary(letter: &Letter) {
    let (reading, body) = (reading(letter), &letter.body);
    assert_eq!(
        (reading.format, reading.has_error),
        ("plain-json", false),
        "{body}"
    );
    assert_eq!(reading.remarks, [], "{body}");
    assert_eq!(original(letter).as_ref(), Some(letter));
    assert_eq!(payload(letter).as_ref(), Some(body));
}

#[test]
fn an_original_beside_an_error_is_sent_whatever_their_names() {
    for template in [
        r#"{"originalMessage":QUOTED,"error":{"message":WHY,"stack":"…"},"failedAt":WHEN}"#,
        r#"{"OriginalMessage":ORDER,"Exception":{"Message":WHY},"Tenant":"north"}"#,
        r#"{"ORIGINAL_BODY":QUOTED,"ERROR_MESSAGE":WHY}"#,
        r#"{"originalpayload":ORDER,"errormessage":WHY}"#,
        r#"{"failed-event":ORDER,"failure-reason":WHY}"#,
        r#"{"rawBody":QUOTED,"err":WHY,"tenant":"north"}"#,
        r#"{"sourceRecord":ORDER,"errors":[{"message":WHY},{"message":WHY}]}"#,
        r#"{"payload":ORDER,"error":WHY}"#,
        r#"{"payload":ORDER,"error":WHY,"tenantId":"north","team":"stock","hostname":"h","pid":7}"#,
        r#"{"body":QUOTED,"error":WHY,"stack":TRACE,"customerId":4}"#,
        r#"{"data":QUOTED,"error":WHY}"#,
        r#"{"evt":ORDER,"err":WHY}"#,
        r#"{"originalMessage":ORDER,"reason":WHY}"#,
        r#"{"nachricht":ORDER,"fehlermeldung":WHY,"zeitstempel":WHEN}"#,
        r#"{"mensaje_original":ORDER,"motivo":WHY,"intentos":3}"#,
        r#"{"v":1,"report":{"originalMessage":ORDER,"error":WHY}}"#,
        r#"{"payload":ORDER,"reason":WHY,"failedAt":WHEN}"#,
        r#"{"event":ORDER,"errorMessage":WHY,"errorType":"Error","stackTrace":["at f (a.js:1:2)"]}"#,
        r#"{"body":QUOTED,"lastError":WHY,"attempts":3,"service":"stock","timestamp":WHEN}"#,
        r#"{"data":ORDER,"error":WHY,"sourceQueue":"orders"}"#,
        r#"{"message":QUOTED,"metadata":{"error":WHY,"retryCount":2}}"#,
        r#"{"payload":ORDER,"dlq":{"reason":WHY}}"#,
        r#"{"original":{"body":ORDER},"failure":{"details":{"message":WHY}}}"#,
        r#"{"original":{"messageId":"m","body":QUOTED},"failure":{"details":WHY}}"#,
        r#"{"failure":{"originalMessage":ORDER,"reason":WHY}}"#,
        r#"{"failure":{"payload":ORDER,"error":WHY}}"#,
        r#"{"failure":{"payload":ORDER,"error":WHY},"attempts":3}"#,
        r#"{"version":1,"data":{"originalMessage":ORDER,"error":WHY}}"#,
        r#"{"detail-type":"Parked","source":"shop","detail":{"failedEvent":ORDER,"error":WHY}}"#,
        r#"{"originalMessage":ORDER,"error":"{\"message\":\"shelf is empty\"}"}"#,
        r#"{"topic":"orders","partition":3,"offset":7,"key":"k","value":QUOTED,"error":WHY}"#,
        r#"{"messageId":"m","receiptHandle":"r","body":QUOTED,"md5OfBody":"5","error":WHY}"#,
        r#"{"status":"FAILED","message":WHY,"originalPayload":ORDER}"#,
        r#"{"payload":ORDER,"errorHistory":[{"attempt":1,"error":WHY},{"attempt":2,"error":WHY}]}"#,
        r#"{"jobId":"7","jobData":ORDER,"failedReason":WHY,"attemptsMade":3,"failedAt":WHEN,"queueName":"q"}"#,
        r#"{"input":ORDER,"Error":"StockError","Cause":"{\"errorMessage\":\"shelf is empty\"}"}"#,
        r#"{"event":{"Records":[{"receiptHandle":"r","body":QUOTED}]},"error":WHY}"#,
    ] {
        let (parked, expected) = (parked(template), Some(letter(ORDER)));
        let reading = reading(&parked);
        assert_eq!(reading.format, "context-envelope", "{template}");
        assert_eq!(reading.error_text.as_deref(), Some(ERROR), "{template}");
        assert_eq!(original(&parked), expected, "{template}");
        assert!(!is_in_doubt(&parked), "{template}");
        assert_eq!(original(&letter(sns(&parked.body))), expected, "{template}");
    }
}

#[test]
fn an_original_is_any_value() {
    let encoded = base64(ORDER);
    for (body, sent, in_doubt) in [
        (json!({ "originalMessage": [1, 2] }), "[1,2]", false),
        (
            json!({ "rawMessage": "reindex shelf 4" }),
            "reindex shelf 4",
            false,
        ),
        (
            json!({ "originalMessage": { "body": "hi", "to": "a" } }),
            r#"{"body":"hi","to":"a"}"#,
            false,
        ),
        (
            json!({ "originalMessage": { "body": "hi", "id": 1 } }),
            r#"{"body":"hi","id":1}"#,
            true,
        ),
        (
            json!({ "body": "<order>7</order>" }),
            "<order>7</order>",
            false,
        ),
        (
            json!({ "xml": "<order>7</order>" }),
            "<order>7</order>",
            true,
        ),
        (json!({ "payload": "7,mug" }), "7,mug", false),
        (json!({ "message": "7,mug" }), "7,mug", true),
        (json!({ "originalBodyBase64": encoded }), ORDER, false),
        (
            json!({ "originalBody": encoded, "encoding": "base64" }),
            ORDER,
            false,
        ),
        (json!({ "originalBody": encoded }), ORDER, true),
        (
            json!({ "record": { "receiptHandle": "r", "body": encoded } }),
            encoded.as_str(),
            false,
        ),
    ] {
        let mut body: Value = body;
        body["error"] = json!(ERROR);
        let parked = letter(&body);
        assert_eq!(original(&parked).unwrap().body, sent, "{body}");
        assert_eq!(is_in_doubt(&parked), in_doubt, "{body}");
    }
}

#[test]
fn a_record_gives_its_id_attributes_group_and_count() {
    let record = json!({
        "messageId": "m-1", "receiptHandle": "r", "body": ORDER, "eventSource": "aws:sqs",
        "eventSourceARN": "arn:aws:sqs:r:1:orders.fifo",
        "attributes": { "ApproximateReceiveCount": "4", "MessageGroupId": "g" },
        "messageAttributes": { "tenant": { "stringValue": "north", "dataType": "String" } },
    });
    let mut expected = with_attributes(letter(ORDER), &[("tenant", "north")]);
    expected.system.insert("MessageGroupId".into(), "g".into());
    for record in [json!(record.to_string()), record] {
        let body = json!({ "record": record, "error": ERROR, "messageId": "own" });
        let parked = with_attributes(letter(body), &[("parkedBy", "stock")]);
        let (parsed, reading) = (ParsedLetter::new(&parked, Pointers::NONE), reading(&parked));
        assert_eq!(parsed.original(), Some(&expected));
        assert_eq!(parsed.claimed_message_id(), Some("m-1"));
        assert_eq!(
            (reading.attempts, reading.origin.as_deref()),
            (Some(4), Some("queue orders.fifo"))
        );
    }
}

#[test]
fn the_facts_of_a_failure_are_found_by_their_words() {
    let reading = reading(&parked(
        r#"{"Body":ORDER,"Failure":{"Reason":WHY,"At":WHEN,"RetryCount":2},"max_retries":9,
        "worker":{"version":"1.8"},"source_queue_url":"https://q/1/orders","original_message_id":"m"}"#,
    ));
    assert_eq!(
        (reading.attempts, reading.failed_at_ms),
        (Some(3), Some(1_772_446_507_000))
    );
    assert_eq!(
        [reading.consumer_version, reading.origin].map(Option::unwrap),
        ["1.8", "queue orders"]
    );
    assert_eq!(reading.aliases, ["m"]);
}

#[test]
fn what_could_be_a_business_event_is_in_doubt_unless_a_consumer_received_it() {
    for template in [
        r#"{"type":"payment.failed","error":{"message":WHY},"data":ORDER}"#,
        r#"{"type":"import.failed","rawData":ORDER,"error":WHY,"failedAt":WHEN}"#,
        r#"{"id":"evt_1","status":"failed","data":ORDER,"error":WHY,"failedAt":WHEN}"#,
        r#"{"webhookId":"w","payload":ORDER,"lastError":WHY,"attempts":3}"#,
        r#"{"data":ORDER,"errors":[WHY]}"#,
        r#"{"data":{"a":1},"payload":ORDER,"error":WHY}"#,
        r#"{"originalMessage":ORDER,"payload":{"a":1},"error":WHY}"#,
        r#"{"order":ORDER,"error":WHY,"attempts":3}"#,
        r#"{"order":ORDER,"error":WHY}"#,
        r#"{"daten":ORDER,"fehler":WHY}"#,
        r#"{"failure":{"message":WHY,"payload":ORDER}}"#,
        r#"{"blob":QUOTED,"error":WHY,"squad":"stock"}"#,
        r#"{"message":QUOTED,"reason":WHY}"#,
        r#"{"payload":ORDER,"rejectionReason":WHY,"rejectedAt":WHEN}"#,
        r#"{"status":"error","message":WHY,"originalRequest":ORDER}"#,
        r#"{"detail-type":"Execution Status Change","detail":{"name":"a","input":QUOTED,"error":WHY}}"#,
        r#"{"input":ORDER,"result":{"error":WHY}}"#,
        r#"{"id":1,"import":{"rawData":ORDER,"error":WHY,"attempts":1}}"#,
    ] {
        let parked = parked(template);
        assert!(is_in_doubt(&parked), "{template}");
        assert_eq!(reading(&parked).title, ERROR, "{template}");
        assert_eq!(original(&parked), Some(letter(ORDER)), "{template}");

        assert_ordinary(&moved_from("orders", parked.clone()));
        let notice = moved_from("orders", letter(sns(&parked.body)));
        assert!(!reading(&notice).has_error, "{template}");
        assert_eq!(payload(&crate::envelope(&parked.body)), Some(parked.body));
    }
    assert_ordinary(&moved_from(
        "orders",
        parked(r#"{"payload":ORDER,"error":WHY}"#),
    ));
}

#[test]
fn an_ordinary_payload_keeps_its_original() {
    for template in [
        r#"{"error":WHY}"#,
        r#"{"type":"payment.failed","orderId":1,"error":WHY,"failedAt":WHEN}"#,
        r#"{"id":"pay_1","status":"failed","error":WHY,"failedAt":WHEN,"attempts":2}"#,
        r#"{"statusCode":400,"error":"Bad Request","message":"name is required"}"#,
        r#"{"level":"error","message":"it failed","error":{"message":WHY,"stack":"…"}}"#,
        r#"{"to":"a@example.com","subject":"Hi","body":"Hello","error":"bounced"}"#,
        r#"{"data":ORDER,"error":null}"#,
        r#"{"data":ORDER,"errors":[]}"#,
        r#"{"payload":ORDER,"error":false}"#,
        r#"{"payload":ORDER,"error":""}"#,
        r#"{"data":ORDER,"errorCode":0,"errorMessage":"OK"}"#,
        r#"{"payload":ORDER,"onError":"retry","errorQueue":"q","maxErrors":3,"errorRate":0.1}"#,
        r#"{"payload":ORDER,"reason":"customer asked"}"#,
        r#"{"payload":ORDER,"referrer":"terror.example","preferred":"cherry"}"#,
        r#"{"original":ORDER,"updated":{"total":2},"reason":"price change"}"#,
        r#"{"originalAmount":5,"error":WHY}"#,
        r#"{"type":"charge.failed","data":{"error":WHY,"request":ORDER}}"#,
        r#"{"type":"charge.failed","data":{"error":WHY,"failedAt":WHEN}}"#,
        r#"{"jsonrpc":"2.0","id":1,"error":{"message":WHY,"data":ORDER}}"#,
        r#"{"topic":"orders","partition":3,"offset":7,"value":QUOTED}"#,
        r#"{"type":"seek","topic":"orders","partition":3,"offset":7}"#,
        r#"{"topic":"cats","offset":20,"limit":10}"#,
        r#"{"stack":"rust and go","data":ORDER}"#,
        r#"{"subject":"Your payment failed","data":ORDER}"#,
        r#"{"to":"a@example.com","body":"<p>Hello</p>","error":"bounced"}"#,
        r#"{"provider":"bank","rawBody":QUOTED}"#,
        r#"{"class":"ShipJob","args":[7],"error_message":WHY,"error_backtrace":["a.rb:1"]}"#,
        r#"{"status":"failed","order":ORDER,"error":WHY}"#,
        r#"{"status":"error","message":WHY,"data":ORDER}"#,
        r#"{"order":{"error":WHY},"customer":{"id":4}}"#,
    ] {
        assert_ordinary(&parked(template));
    }
}

#[test]
fn an_error_under_an_unknown_key_is_known_by_how_it_reads() {
    for (template, in_doubt) in [
        (r#"{"payload":ORDER,"ex":TRACE}"#, false),
        (
            r#"{"originalMessage":QUOTED,"chyba":"failed, as the shelf is empty"}"#,
            false,
        ),
        (
            r#"{"payload":ORDER,"oops":"failed, as the shelf is empty"}"#,
            true,
        ),
        (
            r#"{"zprava":QUOTED,"chyba":"could not ship: shelf is empty","pokus":3}"#,
            true,
        ),
        (r#"{"m":ORDER,"e":"StockError: shelf is empty"}"#, true),
        (r#"{"what":ORDER,"how":TRACE,"who":"stock"}"#, true),
        (
            r#"{"thing":ORDER,"oops":{"message":WHY,"stack":TRACE}}"#,
            true,
        ),
    ] {
        let parked = parked(template);
        assert!(
            reading(&parked).error_text.unwrap().contains(ERROR),
            "{template}"
        );
        assert_eq!(original(&parked), Some(letter(ORDER)), "{template}");
        assert_eq!(is_in_doubt(&parked), in_doubt, "{template}");
    }
    assert!(is_in_doubt(&parked(
        r#"{"originalMessage":QUOTED,"chyba":"police je prázdná"}"#
    )));
}

#[test]
fn what_is_masked_for_its_key_is_never_taken_for_the_original() {
    for template in [
        r#"{"credentials":{"v":"qz"},"error":WHY,"attempts":3}"#,
        r#"{"password":"{qz","error":WHY,"attempts":3}"#,
    ] {
        assert_ordinary(&parked(template));
        assert!(
            !reading(&parked(template)).preview.contains("qz"),
            "{template}"
        );
    }
}

/// A return is known by its original being what was sent.
#[test]
fn an_envelope_that_was_sent_whole_is_the_original_of_the_next() {
    for template in [
        r#"{"originalMessage":QUOTED,"error":WHY}"#,
        r#"{"original":{"topic":"a","partition":1,"offset":2},"error":WHY,"payload":ORDER}"#,
        r#"{"topic":"a","partition":1,"offset":2,"error":WHY}"#,
    ] {
        let sent = parked(template);
        let again = letter(format!(r#"{{"payload":{},"error":"again"}}"#, sent.body));
        assert_eq!(original(&again), Some(sent));
    }
}

#[test]
fn a_business_key_beside_a_guess_is_found() {
    for template in [
        r#"{"ref":7,"data":ORDER,"error":WHY}"#,
        r#"{"ref":7,"data":ORDER,"error":{},"attempts":2}"#,
        r#"{"ref":7,"originalMessage":ORDER,"failedAt":WHEN}"#,
    ] {
        let reading = read(&parked(template), &keyed(&["/ref"]));
        assert!(
            reading.remarks.contains(&Remark::OriginalInDoubt),
            "{template}"
        );
        assert_eq!(reading.business_keys, [("/ref".into(), "7".into())]);
    }
}

#[test]
fn an_envelope_can_lack_its_original_or_its_error() {
    let hollow = parked(r#"{"messageId":"m","error":WHY,"sourceQueue":"orders","attempts":3}"#);
    assert_eq!(
        (reading(&hollow).title.as_str(), original(&hollow)),
        (ERROR, None)
    );
    for template in [
        r#"{"originalMessage":ORDER,"error":{}}"#,
        r#"{"originalMessage":ORDER,"failedAt":WHEN}"#,
    ] {
        let parked = parked(template);
        assert!(
            !reading(&parked).has_error && !is_in_doubt(&parked),
            "{template}"
        );
        assert_eq!(original(&parked), Some(letter(ORDER)), "{template}");
    }
}

#[test]
fn a_list_of_errors_keeps_what_tells_them_apart() {
    let class = |field: &str| {
        let errors = json!([{ "field": field, "message": "is required" }]);
        reading(&letter(json!({ "originalMessage": {}, "errors": errors }))).error_text
    };
    assert_ne!(class("sku"), class("city"));
}

#[test]
fn an_error_in_attributes_comes_off_with_them() {
    let kept = [
        ("tenant", "north"),
        ("errorQueue", "q"),
        ("reason", "restock"),
    ];
    let sent = with_attributes(letter(ORDER), &kept);
    for added in [
        &[("error", ERROR)][..],
        &[
            ("ErrorMessage", ERROR),
            ("FailedAt", "2026-03-02T10:15:07Z"),
        ],
        &[
            ("x-exception-message", ERROR),
            ("x-original-queue", "orders"),
        ],
        &[("failure_reason", ERROR), ("retry_count", "2")],
        &[("dlq.error.class", "Error"), ("dlq.error.message", ERROR)],
    ] {
        let parked = with_attributes(sent.clone(), added);
        assert_eq!(
            reading(&parked).error_text.as_deref(),
            Some(ERROR),
            "{added:?}"
        );
        assert_eq!(original(&parked).as_ref(), Some(&sent), "{added:?}");
        assert!(!is_in_doubt(&parked), "{added:?}");
    }
    assert_ordinary(&sent);
    assert_ordinary(&with_attributes(letter(ORDER), &[("error", "false")]));
    let failed = with_attributes(letter(ORDER), &[("error", ERROR)]);
    assert_ordinary(&moved_from("orders", failed));
    assert!(is_in_doubt(&with_attributes(
        letter(ORDER),
        &[("errorCode", "E7")]
    )));
}

#[test]
fn an_error_in_attributes_leaves_what_the_consumer_received() {
    let failed = |body: &Letter| with_attributes(body.clone(), &[("ErrorMessage", ERROR)]);
    for received in [
        letter(sns(ORDER)),
        parked(r#"{"type":"payment.failed","error":"declined","data":ORDER}"#),
    ] {
        assert_eq!(reading(&failed(&received)).title, ERROR);
        assert_eq!(original(&failed(&received)), Some(received));
    }
    for (template, in_doubt) in [
        (r#"{"originalMessage":ORDER,"error":WHY}"#, false),
        (r#"{"originalMessage":ORDER,"attempts":3}"#, false),
        (r#"{"originalMessage":QUOTED,"squad":"stock"}"#, false),
        (r#"{"body":QUOTED,"failedAt":WHEN}"#, false),
        (
            r#"{"messageId":"m","receiptHandle":"r","body":QUOTED,"eventSource":"aws:sqs"}"#,
            false,
        ),
        (r#"{"payload":ORDER,"attempts":3}"#, true),
    ] {
        let parked = failed(&parked(template));
        assert_eq!(is_in_doubt(&parked), in_doubt, "{template}");
        assert_eq!(reading(&parked).title, ERROR);
        assert_eq!(original(&parked), Some(letter(ORDER)));
    }
}

#[test]
fn an_event_that_carries_a_record_is_read_as_that_record() {
    for name in ["lambda-destination-python", "lambda-kinesis-pointer"] {
        let record = sample(name);
        for template in [
            r#"{"id":"e","detail-type":"Lambda Function Invocation Result - Failure","source":"lambda","detail":RECORD}"#,
            r#"{"specversion":"1.0","id":"e","source":"s","type":"t","data":RECORD}"#,
        ] {
            let event = letter(template.replace("RECORD", &record.body));
            let (carried, bare) = (reading(&event), reading(&record));
            assert_eq!(
                (carried.format, carried.fingerprint),
                (bare.format, bare.fingerprint)
            );
            assert_eq!(original(&event), original(&record));
        }
    }
}

#[test]
fn what_a_catch_added_is_cut_out_of_the_input() {
    let cause = json!({ "errorType": "StockError", "errorMessage": ERROR }).to_string();
    let caught = json!({ "Error": "States.TaskFailed", "Cause": cause }).to_string();
    for (template, input) in [
        (r#"{"n": 1.50,"error":CAUGHT}"#, Some(r#"{"n": 1.50}"#)),
        (r#"{"a":{"b":CAUGHT},"n":1}"#, Some(r#"{"n":1}"#)),
        (
            r#"{"order":{"n":1, "why":CAUGHT} }"#,
            Some(r#"{"order":{"n":1} }"#),
        ),
        (
            r#"{"detail-type":"Failed","detail":{"n":1,"e":CAUGHT}}"#,
            Some(r#"{"n":1}"#),
        ),
        (
            r#"{"originalMessage":{"n":1},"error":CAUGHT}"#,
            Some(r#"{"n":1}"#),
        ),
        (
            r#"{"input":{"n":1},"error":CAUGHT,"executionId":"e"}"#,
            Some(r#"{"n":1}"#),
        ),
        ("CAUGHT", None),
    ] {
        let parked = letter(template.replace("CAUGHT", &caught));
        assert_eq!(
            reading(&parked).title,
            "StockError: shelf is empty",
            "{template}"
        );
        assert_eq!(original(&parked), input.map(letter), "{template}");
        assert!(!is_in_doubt(&parked), "{template}");
    }
    let timeout = reading(&letter(
        r#"{"n":1,"e":{"Error":"States.Timeout","Cause":null}}"#,
    ));
    assert_eq!(
        (timeout.format, timeout.error_type.as_deref()),
        ("step-functions", Some("States.Timeout"))
    );
}

#[test]
fn a_position_has_no_original_and_a_command_that_fetches_its_record() {
    let command = r#"kcat -C -b "$KAFKA_BROKERS" -t orders -p 3 -o 91822 -c 1 -e"#;
    for template in [
        r#"{"topic":"orders","partition":3,"offset":91822}"#,
        r#"{"Topic":"orders","Partition":"3","Offset":"91822","Key":"k","Error":WHY}"#,
        r#"{"original":{"topic":"orders","partition":3,"offset":91822},"error":WHY}"#,
        r#"{"record":{"topic":"orders","partition":3,"offset":91822},"error":WHY}"#,
    ] {
        let parked = parked(template);
        assert_eq!(original(&parked), None, "{template}");
        assert_eq!(
            reading(&parked).fetch_command.as_deref(),
            Some(command),
            "{template}"
        );
    }
    for topic in ["a b", "a;b", "$(a)", "a'b", "a\n"] {
        let pointer = letter(json!({ "topic": topic, "partition": 3, "offset": 7 }));
        assert_eq!(
            (original(&pointer), reading(&pointer).fetch_command),
            (None, None)
        );
    }
    assert_eq!(reading(&crate::envelope(ORDER)).fetch_command, None);
}

#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "error", "errors", "Error", "Cause", "failure", "details", "message", "original", "originalMessage", "payload", "data",
    "body", "Records", "receiptHandle", "messageAttributes", "attempts", "failedAt", "topic", "partition", "offset", "éRr", "", "oops",
];

fn object() -> impl Strategy<Value = Value> {
    let leaf = select(vec![
        json!(null),
        json!(3),
        json!(""),
        json!("Boom"),
        json!("Error: boom"),
        json!("e30="),
        json!("é b"),
    ]);
    let value = leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec((select(&KEYS[..]), inner.clone()), 0..4).prop_map(Value::from_iter),
            vec(inner.clone(), 0..3).prop_map(Value::from),
            inner.prop_map(|value| Value::from(value.to_string())),
        ]
    });
    vec((select(&KEYS[..]), value), 1..5).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn whatever_is_not_sent_as_it_came_has_a_remark(body in object()) {
        let parked = letter(&body);
        let remarks = reading(&parked).remarks;
        if original(&parked).as_ref() != Some(&parked) {
            prop_assert!(!remarks[0].applies(true));
        }
        prop_assert!(!is_in_doubt(&moved_from("orders", parked)));
    }
}
