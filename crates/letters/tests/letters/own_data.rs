//! Words that are a message's own data do not split its class, and words that name a cause do.

use nixie_letters::{Failure, Mask, Pointers, Reading, read, read_failure};
use serde_json::{Value, json};

use crate::letter;

fn parked(error: &str, payload: Value) -> Reading {
    let envelope =
        json!({ "error": error, "attempts": 1, "consumerVersion": "1.0", "payload": payload });
    read(&letter(envelope.to_string()), Pointers::NONE)
}

/// The classes of two messages, each with its value in place of `$` in the error and the payload.
fn with_values(error: &str, payload: &str, values: [&str; 2]) -> [Reading; 2] {
    values.map(|value| {
        let payload = serde_json::from_str(&payload.replace('$', value)).unwrap();
        parked(&error.replace('$', value), payload)
    })
}

#[test]
fn a_value_of_the_payload_is_data_in_any_language() {
    for (error, payload, values, title) in [
        (
            "no tax rate for $",
            r#"{"to":{"city":"$"}}"#,
            ["Oslo", "Le Havre"],
            "no tax rate for <value>",
        ),
        (
            "kein Tarif für $ hinterlegt",
            r#"{"orte":["$"]}"#,
            ["Köln", "Überlingen"],
            "kein Tarif für <value> hinterlegt",
        ),
        (
            "$の税率がありません",
            r#"{"city":"$"}"#,
            ["東京", "さいたま"],
            "<value>の税率がありません",
        ),
        (
            "$에 배송할 수 없습니다",
            r#"{"city":"$"}"#,
            ["서울", "부산"],
            "<value>에 배송할 수 없습니다",
        ),
        (
            "webhook to $.myshopify.com timed out",
            r#"{"shop":"$"}"#,
            ["acme", "globex"],
            "webhook to <value>.myshopify.com timed out",
        ),
        (
            "cannot reach $ today",
            r#"{"callback":"https://$/hook"}"#,
            ["acme.example", "globex.example"],
            "cannot reach <value> today",
        ),
        (
            "cannot parse $ at all",
            r#"{"key":"in/$"}"#,
            ["my notes.txt", "plan b.md"],
            "cannot parse <value> at all",
        ),
        (
            "no tax rate for $",
            r#"{"data":"{\"city\":\"$\"}"}"#,
            ["Oslo", "Lyon"],
            "no tax rate for <value>",
        ),
    ] {
        let [one, other] = with_values(error, payload, values);
        assert_eq!([&one.title, &other.title], [title, title]);
        assert_eq!(one.fingerprint, other.fingerprint);
    }
}

#[test]
fn a_value_that_can_be_the_cause_keeps_its_class() {
    for (error, payload, values) in [
        (
            "$ refused the call",
            r#"{"provider":"$"}"#,
            ["twilio", "vonage"],
        ),
        (
            "$ refused the call",
            r#"{"sms":{"Provider":{"name":"$"}}}"#,
            ["twilio", "vonage"],
        ),
        (
            "$ refused the call",
            r#"{"service_name":"$","tags":["$"]}"#,
            ["twilio", "vonage"],
        ),
        (
            "no handler for $",
            r#"{"eventType":"$"}"#,
            ["parcel.lost", "parcel.found"],
        ),
        (
            "cannot read $ yet",
            r#"{"schemaVersion":"$"}"#,
            ["alpha", "beta"],
        ),
        (
            "the order is $",
            r#"{"state":"$"}"#,
            ["cancelled", "refunded"],
        ),
        ("$", r#"{"note":"$"}"#, ["shelf bare", "van late"]),
    ] {
        let [one, other] = with_values(error, payload, values);
        assert_ne!(one.fingerprint, other.fingerprint, "{error} with {payload}");
    }
}

#[test]
fn a_payload_that_has_the_errors_words_by_chance_stays_in_its_class() {
    let error = "no card on file, so it failed in Checkouts";
    let class = parked(error, json!({})).fingerprint;
    for value in ["no", "card", "Card", "IT", "IN", "failed", "Check", "file"] {
        assert_eq!(
            parked(error, json!({ "note": value })).fingerprint,
            class,
            "{value}"
        );
    }
}

#[test]
fn a_reported_error_has_the_class_of_a_carried_one() {
    let failure = Failure {
        error_text: Some("no tax rate for OSLO".into()),
        ..Failure::default()
    };
    let reported = read_failure(&failure, Some(r#"{"city":"Oslo"}"#), &Mask::default());
    let carried = parked("no tax rate for Lyon", json!({ "city": "Lyon" }));
    assert_eq!(reported.fingerprint, carried.fingerprint);
}

#[test]
fn units_do_not_split_a_class_but_requests_and_words_do() {
    let class = |error| parked(error, json!({})).fingerprint;
    assert_eq!(
        class("upload of 900 B rejected"),
        class("upload of 14 KB rejected")
    );
    assert_eq!(
        class("sent 900 bytes in <1 sec"),
        class("sent 1400 bytes (1.4 KB) in 00:07")
    );
    assert_eq!(class("lost blk_-4421"), class("lost blk_8830"));
    for [one, other] in [
        [
            r#"request "POST /v1/refunds HTTP/1.1" failed with status 500"#,
            r#"request "GET /v1/customers HTTP/1.1" failed with status 500"#,
        ],
        ["MQTTPUBACK on 10.0.0.7", "MQTTSUBACK on 10.0.0.7"],
        ["dNS_AddRecord failed", "dNS_DropRecord failed"],
        ["XMPPSTREAM closed", "XMPPROSTER closed"],
        ["kCFStreamOpen failed", "kCFSocketOpen failed"],
    ] {
        assert_ne!(class(one), class(other), "{one}");
    }
}

#[test]
fn a_name_is_data_as_a_slug_and_in_part() {
    let payload = json!({ "company": "Globex Trading", "courier": "Mirela Example" });
    let title = |error| parked(error, payload.clone()).title;
    assert_eq!(
        title("globex-trading is over quota"),
        "<value> is over quota"
    );
    assert_eq!(title("Mirela rejected the job"), "<value> rejected the job");
    assert_eq!(title("the example is wrong"), "the example is wrong");
}
