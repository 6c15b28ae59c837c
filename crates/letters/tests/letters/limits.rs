use std::time::{Duration, Instant};

use nixie_letters::{canonical, mask, original, read};
use serde_json::json;

use crate::{POSITION, envelope, failure, finds, keyed, letter, reading};

const MIB: usize = 1 << 20;

#[test]
fn nesting_past_the_limit_gets_a_class_that_names_it() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(!reading(&letter(nested(128))).title.contains("128"));
    for depth in [129, 200_000] {
        let body = nested(depth);
        assert!(reading(&letter(&body)).title.contains("128 levels"));
        assert_eq!(canonical(&body), body);
        assert_eq!(original(&envelope(&body)).unwrap().body, body);
    }
}

#[test]
fn nul_and_lone_surrogates_are_read() {
    let body = format!(
        r#"{{{POSITION},"error":"a\u0000b \ud800","errorClass":"\u0000E","payload":{{"id":"1\u00002","\udc00":1}}}}"#
    );
    let reading = read(&letter(body), &keyed(&["/id"]));
    assert_eq!(reading.title, "E: a b \u{fffd}");
    assert_eq!(reading.business_keys, [("/id".into(), "1 2".into())]);
    assert!(!format!("{reading:?}").contains("\\0"));
}

#[test]
fn every_string_is_bounded() {
    let long = "é ".repeat(40_000);
    let error = json!({ "name": long, "message": long, "stack": long, "code": long });
    let body = json!({ "original": { "topic": long }, "error": error, "consumerVersion": long, "payload": { "id": long } });
    let reading = read(&letter(body), &keyed(&["/id"]));
    assert_eq!(
        (
            reading.title.chars().count(),
            reading.preview.chars().count()
        ),
        (200, 200)
    );
    assert!(format!("{reading:?}").len() < 72 * 1024);
}

#[test]
fn the_last_word_of_a_mebibyte_is_found() {
    let words: String = (0..MIB / 8).map(|n| format!("w{n} ")).collect();
    assert!(finds(
        &reading(&letter(json!({ "text": words + "needle" }))),
        "needle"
    ));
}

#[test]
fn a_secret_under_too_many_strings_is_masked_unread() {
    let wrapped = (0..12).fold(r#"{"password":"hunter2"}"#.to_owned(), |inner, _| {
        json!([inner]).to_string()
    });
    assert!(!mask(&wrapped).contains("hunter2"));
}

/// At this size, anything quadratic takes minutes.
#[test]
fn repetition_does_not_slow_reading_down() {
    for unit in [
        "token:",
        "token: a ",
        "password=(",
        "password=\\",
        "cookie=a;",
        "<token>",
        "<token> a",
        "<token ",
        "4242 ",
        "eyJ",
        "://a:",
        "\\",
        "\"",
        " '",
        ":",
        " ",
        "a@",
        "a.",
        "A-",
        "1,",
        ")=(",
        "Bearer ",
        "“",
        "sk-",
        "\"pin\":1 ",
    ] {
        let text = unit.repeat(MIB / 4 / unit.len());
        let started = Instant::now();
        reading(&letter(&text));
        failure(&text);
        assert!(started.elapsed() < Duration::from_secs(20), "{unit}");
    }
}

#[test]
fn a_payload_with_too_many_secrets_is_masked_whole() {
    let pointers = nixie_letters::Pointers {
        business_keys: vec![],
        masked: vec!["/pins/*".into()],
        ..Default::default()
    };
    let read = |pins: usize| {
        let letter = nixie_letters::Letter {
            body: format!(r#"{{"pins":[{}7]}}"#, "7,".repeat(pins - 1)),
            ..Default::default()
        };
        nixie_letters::read(&letter, &pointers)
    };
    let (within, past) = (read(50_000), read(50_001));
    assert!(within.preview.starts_with(r#"{"pins":["[masked]","#));
    assert!(!within.title.contains("limit"), "{}", within.title);
    assert_eq!(past.preview, r#""[masked]""#);
    assert!(past.title.contains("50,000 secrets"), "{}", past.title);
}
