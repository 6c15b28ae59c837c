use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use nixie_letters::{
    Failure, Mask, Pointers, Remark, mask_for, original, read, read_failure, value_at,
};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;

use crate::{
    POSITION, envelope, finds, keyed, letter, moved_from, payload, reading,
    samples::{sample, samples},
    seeded, with_attributes,
};

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn sns(message: &str) -> String {
    json!({ "Type": "Notification", "TopicArn": "arn:aws:sns:r:1:t", "MessageId": "sns-1", "Message": message }).to_string()
}

/// `wrappers` are outermost first.
pub fn wrapped(body: &str, wrappers: &[&str]) -> String {
    wrappers
        .iter()
        .rfold(body.into(), |inner, &wrapper| match wrapper {
            "sns" => sns(&inner),
            "gzip" => base64(gzip(inner)),
            _ => base64(inner),
        })
}

pub fn nestings() -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(&["sns", "gzip", "base64"][..]), 0..5)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn wrappers_come_off_in_any_order(wrappers in nestings()) {
        let bare = envelope(r#"{"orderId":9007199254740993}"#);
        let parked = letter(wrapped(&bare.body, &wrappers));
        let inside = read(&parked, &keyed(&["/orderId"]));
        prop_assert_eq!(&inside.wrappers, &wrappers);
        prop_assert_eq!(&inside.fingerprint, &reading(&bare).fingerprint);
        prop_assert_eq!(&inside.business_keys[0].1, "9007199254740993");
        prop_assert!(finds(&inside, "9007199254740993") && finds(&inside, "boom"));
        prop_assert_eq!(inside.remarks.contains(&Remark::Unwrapped), !wrappers.is_empty());
        prop_assert_eq!(original(&parked), original(&bare));
    }

    #[test]
    fn no_wrapper_lets_a_secret_through(wrappers in nestings(), secret in "[a-z]{8}7zq") {
        let error = json!({ "message": format!("no member {secret}m"), "stack": format!("at f(password={secret}p)") });
        let inner = json!({ "member": format!("{secret}m"), "apiKey": format!("{secret}k"), "age": 57 });
        let body = format!(r#"{{{POSITION},"error":{error},"messageId":"{secret}m","consumerVersion":"{secret}m","payload":{inner}}}"#);
        let parked = letter(wrapped(&body, &wrappers));
        for masked in [["/member", "/age"], ["/payload/member", "/payload/age"]] {
            let pointers = Pointers { masked: masked.map(String::from).into(), ..keyed(&["/member", "/apiKey", "/age"]) };
            let reading = crate::shown(&parked, &pointers);
            prop_assert!(!format!("{reading:?}").contains("7zq"), "{reading:?}");
            prop_assert_eq!(reading.business_keys, []);
            let shown = mask_for(&parked, &pointers).text(&payload(&parked).unwrap()).into_owned();
            prop_assert_eq!(shown, r#"{"age":"[masked]","apiKey":"[masked]","member":"[masked]"}"#);
        }
    }
}

#[test]
fn every_sample_keeps_its_class_inside_wrappers() {
    for (sample, bare) in samples().filter(|(_, letter)| letter.attributes.is_empty()) {
        let inside = reading(&letter(wrapped(&bare.body, &["sns", "gzip"])));
        assert_eq!(
            (inside.format, inside.title),
            ("sns-wrapped", reading(&bare).title),
            "{}",
            sample["name"]
        );
    }
}

#[test]
fn the_outermost_layer_but_base64_names_the_format() {
    let format = |wrappers| reading(&letter(wrapped(&envelope("1").body, wrappers))).format;
    assert_eq!(format(&["gzip", "sns"]), "gzip-base64");
    assert_eq!(format(&["base64", "sns"]), "sns-wrapped");
    assert_eq!(format(&["base64"]), "context-envelope");
}

#[test]
fn a_wrapper_around_a_plain_message_stays_on() {
    for wrapper in ["sns", "gzip", "base64"] {
        let parked = letter(wrapped(r#"{"type":"refund"}"#, &[wrapper]));
        assert_eq!(reading(&parked).title, "No error known: refund");
        assert_eq!(payload(&parked).unwrap(), r#"{"type":"refund"}"#);
        assert_eq!(original(&parked), Some(parked));
    }
}

#[test]
fn words_and_ids_are_not_taken_for_base64() {
    for body in [
        "ping",
        "YWJj",
        "48113",
        "c2f1e0d6695fc92243e0b9ebd8bfa0bf",
        "01KMNNWSFBXEEHE2TFFHE2EEBH",
    ] {
        assert_eq!(payload(&letter(body)).unwrap(), body);
    }
}

#[test]
fn sns_carries_the_attributes_of_what_is_inside() {
    let notice = |attributes| {
        letter(
            json!({ "Type": "Notification", "TopicArn": "t", "Message": "{}", "MessageAttributes": attributes }),
        )
    };
    let typed = |value| json!({ "Type": "String", "Value": value });
    let failed = notice(
        json!({ "RequestID": typed("r-1"), "ErrorCode": typed("200"), "ErrorMessage": typed("boom"), "tenant": typed("north") }),
    );
    assert_eq!(reading(&failed).title, "boom");
    assert_eq!(
        original(&failed),
        Some(with_attributes(letter("{}"), &[("tenant", "north")]))
    );
    assert_eq!(
        reading(&notice(json!({ "eventType": typed("Packed") }))).title,
        "No error known: Packed"
    );
}

#[test]
fn the_origin_of_a_notification_is_its_subscription_unless_sqs_moved_it() {
    let notice = sample("sns-subscription-no-error");
    assert!(
        reading(&notice)
            .origin
            .unwrap()
            .ends_with(":account-events:a6640749-2e5d-46ec-8929-03410ca4dd19")
    );
    assert_eq!(reading(&notice).remarks, [Remark::OneSubscriber]);
    let moved = reading(&moved_from("mail", notice));
    assert!(moved.origin.unwrap().ends_with(":mail") && moved.remarks.is_empty());
}

#[test]
fn the_outermost_error_counts() {
    let inner = letter(wrapped(&envelope("[7]").body, &["gzip"]));
    let parked = with_attributes(
        inner.clone(),
        &[
            ("RequestID", "r"),
            ("ErrorCode", "200"),
            ("ErrorMessage", "outer"),
        ],
    );
    assert_eq!(
        (reading(&parked).title.as_str(), reading(&parked).remarks[0]),
        ("outer", Remark::DropsLambdaAttributes)
    );
    assert_eq!(
        (payload(&parked).unwrap().as_str(), original(&parked)),
        ("[7]", Some(inner))
    );
}

#[test]
fn a_ninth_wrapper_gets_a_class_that_names_the_limit() {
    for wrapper in ["sns", "gzip", "base64"] {
        let nested = |depth| letter(wrapped(&envelope("1").body, &vec![wrapper; depth]));
        assert_eq!(reading(&nested(8)).title, "boom");
        let (parked, past) = (nested(9), reading(&nested(9)));
        assert!(past.title.contains("limit of 8 wrappers"), "{}", past.title);
        assert_eq!(original(&parked), Some(parked));
    }
    let bytes = (0..9).fold(b"x".to_vec(), |inner, _| gzip(inner));
    assert!(
        reading(&letter(base64(bytes)))
            .title
            .contains("limit of 8 wrappers")
    );
}

#[test]
fn depth_is_checked_inside_wrappers_too() {
    let deep = "[".repeat(129) + &"]".repeat(129);
    assert!(
        reading(&letter(wrapped(&deep, &["sns", "gzip"])))
            .title
            .contains("128 levels")
    );
}

#[test]
fn broken_gzip_is_named_and_binary_is_shown_as_base64() {
    let cut = letter(base64(&gzip("some text")[..14]));
    assert_eq!(
        reading(&cut).title,
        "No error known: gzip that is cut short or corrupt"
    );
    assert_eq!(
        payload(&letter(base64(gzip([0xff, 0, 1])))).unwrap(),
        "/wAB"
    );
}

#[test]
fn a_reported_failure_reads_as_it_does_in_a_letter() {
    let (name, text, stack) = (
        "DbError",
        "no row 48113 at postgres://app:hunter2@db/shop",
        "at f (a.js:1:2)",
    );
    let error = json!({ "name": name, "message": text, "stack": stack });
    let carried = reading(&letter(format!(r#"{{{POSITION},"error":{error}}}"#)));
    let failure = Failure {
        error_type: Some(name.into()),
        error_text: Some(text.into()),
        stack: Some(stack.into()),
    };
    let reported = read_failure(&failure, None, &Mask::default());
    assert!(
        reported.has_error
            && finds(&reported, "48113")
            && !format!("{reported:?}").contains("hunter2")
    );
    assert_eq!(
        (reported.fingerprint, reported.error_text, reported.stack),
        (carried.fingerprint, carried.error_text, carried.stack)
    );
}

#[test]
fn a_value_is_found_by_its_pointer() {
    let at = |pointer| value_at(r#"{"a":["x",1.50,null]}"#, pointer);
    assert_eq!(
        ["/a/0", "/a/1", "/a/2", "/b"].map(at),
        [Some("x".into()), Some("1.50".into()), None, None]
    );
}
