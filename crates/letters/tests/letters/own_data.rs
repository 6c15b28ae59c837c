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
        (
            "no tax rate for $",
            r#"{"city":"$"}"#,
            ["Reading", "Mobile"],
            "no tax rate for <value>",
        ),
        (
            "no tax rate for $",
            r#"{"state":"$"}"#,
            ["Ohio", "TX"],
            "no tax rate for <value>",
        ),
        (
            "no tax rate for $",
            r#"{"to":"1 Kirkegata, $"}"#,
            ["Oslo", "Bodø"],
            "no tax rate for <value>",
        ),
        (
            "cannot stream $ here",
            r#"{"title":"$"}"#,
            ["Heat", "No Time to Die"],
            "cannot stream <value> here",
        ),
        (
            "$ has no vacancy",
            r#"{"property":{"name":"$"}}"#,
            ["Grand Hotel", "Seaside Inn"],
            "<value> has no vacancy",
        ),
        (
            "webhook to $.myshopify.com timed out",
            r#"{"shop":"$"}"#,
            ["wicked", "home"],
            "webhook to <value>.myshopify.com timed out",
        ),
        (
            "$ is sold out",
            r#"{"event":{"name":"$"}}"#,
            ["Jazz Night", "Swan Lake"],
            "<value> is sold out",
        ),
        (
            "no price list for $",
            r#"{"car":{"model":"$"}}"#,
            ["Corolla", "Golf"],
            "no price list for <value>",
        ),
        (
            "no user for key $",
            "{}",
            ["banana", "xkqzvw"],
            "no user for key <value>",
        ),
        (
            "no entry for key $",
            "{}",
            ["a8f3k2", "7hq2m9"],
            "no entry for key <id>",
        ),
        (
            "session opened for user $ by cron",
            "{}",
            ["cyrus", "ingrid"],
            "session opened for user <value> by cron",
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
        ("$ timed out", r#"{"bank":"$"}"#, ["monzo", "revolut"]),
        ("$ is overloaded", r#"{"model":"$"}"#, ["Falcon", "Mistral"]),
        (
            "cannot map $",
            r#"{"event":{"name":"$"}}"#,
            ["Purchase", "Lead"],
        ),
        (
            "cannot map $",
            r#"{"event":"$"}"#,
            ["Song Played", "Song Skipped"],
        ),
        ("no value for key $", "{}", ["smtp_host", "region"]),
        (
            "Duplicate entry 'a' for key '$'",
            "{}",
            ["UK_6dotkott2kjs", "UK_r43af9ap4edm"],
        ),
        ("$", r#"{"note":"$"}"#, ["shelf bare", "van late"]),
        (
            "$ refused the call",
            r#"{"anbieter":"$"}"#,
            ["funkwerk", "blitzpost"],
        ),
        (
            "$ refused the call",
            r#"{"provider":{"S":"$"}}"#,
            ["funkwerk", "blitzpost"],
        ),
        (
            "$ refused the call",
            r#"{"partner":"$"}"#,
            ["klarna", "stripe"],
        ),
        (
            "no handler for $",
            r#"{"name":"$"}"#,
            ["order.split", "order.paid"],
        ),
        (
            "payment failed: $",
            r#"{"code":"$"}"#,
            ["stolen_card", "do_not_honor"],
        ),
        (
            "missing field $",
            r#"{"changed":["$"]}"#,
            ["nickname", "avatar"],
        ),
        (
            "POST $ failed",
            r#"{"path":"$"}"#,
            ["/v1/refunds", "/v1/payouts"],
        ),
        (
            "call to api.$.com failed",
            r#"{"provider":"$","url":"https://api.$.com/send"}"#,
            ["funkwerk", "blitzpost"],
        ),
    ] {
        let [one, other] = with_values(error, payload, values);
        assert_ne!(one.fingerprint, other.fingerprint, "{error} with {payload}");
    }
}

#[test]
fn a_kind_that_looks_like_data_is_added_to_the_title() {
    for (error, payload, title) in [
        (
            "carrier 'Bring' is down",
            json!({ "carrier": "Bring" }),
            "carrier '<value>' is down (Bring)",
        ),
        (
            "unsupported schema version 3",
            json!({ "schemaVersion": 3 }),
            "unsupported schema version <n> (3)",
        ),
        (
            "cannot migrate from 1.4.0",
            json!({ "version": "1.4.0" }),
            "cannot migrate from <n> (1.4.0)",
        ),
        (
            "expected version 3, found 4",
            json!({ "version": 3 }),
            "expected version <n>, found <n>",
        ),
        (
            "unknown item on line 1",
            json!({ "version": 1 }),
            "unknown item on line <n>",
        ),
        (
            "gateway gw-4417 is silent",
            json!({ "gateway": "gw-4417" }),
            "gateway gw-<id> is silent",
        ),
    ] {
        assert_eq!(parked(error, payload).title, title);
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
fn a_common_word_is_no_data_unless_it_reads_as_a_name() {
    for (error, payload) in [
        ("warehouse is closed", json!({ "pickup": "warehouse" })),
        ("Zahlung wurde abgelehnt", json!({ "titel": "Zahlung" })),
        (
            "label printer is offline",
            json!({ "title": "Label Printer" }),
        ),
        ("Connection reset by peer", json!({ "firstName": "Peer" })),
        ("Read timed out", json!({ "lastName": "Read" })),
        ("Max retries exceeded", json!({ "name": "Max Berg" })),
    ] {
        assert_eq!(parked(error, payload).title, error);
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
    assert_eq!(class("500毫秒后超时"), class("30秒后超时"));
    assert_eq!(class("lost blk_-4421"), class("lost blk_8830"));
    for [one, other] in [
        ["900 Ko", "14 Mo"],
        ["900 КБ", "14 МБ"],
        ["900 Kbps", "14 Mbit/s"],
        ["900 ms", "2 weeks"],
        ["30 Sekunden", "1 Stunde"],
        ["30秒", "2分"],
        ["12,50 €", "US$9"],
        ["₹500", "9 zł"],
        ["900 g", "14 kg"],
        ["900 mg", "2 g"],
    ] {
        let class = |amount| parked(&format!("over {amount} today"), json!({})).fingerprint;
        assert_eq!(class(one), class(other), "{one}");
    }
    for [one, other] in [
        [
            r#"sent "OPTIONS /carts" in vain"#,
            r#"sent "OPTIONS /stock" in vain"#,
        ],
        [
            r#"sent "post v1/carts" in vain"#,
            r#"sent "post v1/stock" in vain"#,
        ],
        [
            r#"request "HGETALL carts" failed"#,
            r#"request "LPUSH jobs" failed"#,
        ],
        ["got AUTH-FAILED", "got RATE-LIMITED"],
        ["cudaMemcpyDtoH failed", "cudaMemcpyHtoD failed"],
        ["vkCmdDrawIdx failed", "vkCmdBlitImg failed"],
        ["PFCOUNT failed", "PFMERGE failed"],
        ["lpszPath is unset", "lpszFile is unset"],
        [
            r#"request "POST /v1/refunds HTTP/1.1" failed with status 500"#,
            r#"request "GET /v1/customers HTTP/1.1" failed with status 500"#,
        ],
        ["MQTTPUBACK on 10.0.0.7", "MQTTSUBACK on 10.0.0.7"],
        ["dNS_AddRecord failed", "dNS_DropRecord failed"],
        [
            "invalid iban: checksum mismatch",
            "invalid iban: unsupported country",
        ],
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

#[test]
fn a_name_is_data_without_its_accents() {
    for (name, slug) in [
        ("Café Léon", "cafe-leon"),
        ("Łódź", "lodz"),
        ("Tromsø", "TROMSO"),
        ("Đà Nẵng", "da_nang"),
    ] {
        let reading = parked(&format!("no page for {slug}"), json!({ "title": name }));
        assert_eq!(reading.title, "no page for <value>", "{name}");
    }
}

#[test]
fn a_key_names_a_kind_when_it_is_escaped() {
    let failure = Failure {
        error_text: Some("funkwerk refused the call".into()),
        ..Failure::default()
    };
    let payload = r#"{"servi\u00e7o":"funkwerk"}"#;
    let reading = read_failure(&failure, Some(payload), &Mask::default());
    assert_eq!(reading.title, "funkwerk refused the call");
}
