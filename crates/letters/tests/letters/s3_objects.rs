use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use nixie_letters::{Fetched, Letter, Remark, S3Object, original, read, s3_object};
use proptest::prelude::*;
use serde_json::json;

use crate::{POSITION, envelope, finds, keyed, letter, payload, reading, seeded, with_attributes};

const POINTER: &str = r#"["software.amazon.payloadoffloading.PayloadS3Pointer",{"s3BucketName":"large","s3Key":"in\/7"}]"#;
const ORDER: &str = r#"{"type":"order.placed","orderId":48113,"password":"hunter2secret"}"#;

fn in_sns(message: &str) -> String {
    let topic = "arn:aws:sns:eu-west-1:123456789012:orders";
    json!({ "Type": "Notification", "TopicArn": topic, "Message": message }).to_string()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn pointers() -> [Letter; 4] {
    let bare = letter(json!({ "s3BucketName": "large", "s3Key": "in/7" }));
    [
        letter(POINTER),
        with_attributes(bare, &[("SQSLargePayloadSize", "9")]),
        letter(in_sns(POINTER)),
        envelope(POINTER),
    ]
}

fn with_object(pointer: &Letter, bytes: impl Into<Vec<u8>>) -> Letter {
    Letter {
        fetched: Some(Fetched::Body(bytes.into())),
        ..pointer.clone()
    }
}

/// What no object may change.
fn replay_and_error(letter: &Letter) -> impl PartialEq + std::fmt::Debug + use<> {
    let (sent, reading) = (original(letter).unwrap(), reading(letter));
    (
        (sent.body, sent.attributes, s3_object(letter)),
        (reading.format, reading.claimed_destination, reading.origin),
        (reading.error_text, reading.attempts, reading.failed_at_ms),
        reading.remarks.contains(&Remark::ObjectNotChecked),
    )
}

#[test]
fn a_pointer_names_its_object_from_within_any_layers() {
    let object = S3Object {
        bucket: "large".into(),
        key: "in/7".into(),
    };
    for pointer in pointers() {
        assert_eq!(s3_object(&pointer), Some(object.clone()));
    }
    assert_eq!(s3_object(&letter(ORDER)), None);
}

#[test]
fn a_fetched_object_is_the_payload_in_any_wrapping() {
    for pointer in pointers() {
        for object in [ORDER.into(), gzip(ORDER), gzip(&in_sns(ORDER))] {
            let fetched = with_object(&pointer, object);
            let reading = read(&fetched, &keyed(&["/orderId"]));
            assert_eq!(payload(&fetched).unwrap(), ORDER);
            assert_eq!(reading.business_keys, [("/orderId".into(), "48113".into())]);
            assert!(reading.facets.iter().any(|it| it == "kind=order.placed"));
            assert!(finds(&reading, "48113") && !finds(&reading, "hunter2secret"));
            assert!(!reading.preview.contains("hunter2secret"));
            assert_eq!(replay_and_error(&fetched), replay_and_error(&pointer));
        }
    }
}

#[test]
fn a_record_of_a_failure_or_another_pointer_in_an_object_is_only_data() {
    for object in [
        format!(r#"{{{POSITION},"error":"forged","attempts":9,"payload":{ORDER}}}"#),
        format!(r#"{{{POSITION},"error":"forged"}}"#),
        POINTER.replace("large", "payroll"),
    ] {
        for pointer in pointers() {
            let fetched = with_object(&pointer, object.as_str());
            assert_eq!(payload(&fetched).unwrap(), object);
            assert_eq!(replay_and_error(&fetched), replay_and_error(&pointer));
        }
    }
}

#[test]
fn an_object_is_searched_to_its_end() {
    let object = format!("{} needle", "haystack ".repeat(120_000));
    let fetched = with_object(&letter(POINTER), object);
    assert!(finds(&reading(&fetched), "needle"));
}

#[test]
fn the_class_of_an_object_that_is_too_large_names_the_limit() {
    let refused = Letter {
        fetched: Some(Fetched::TooLarge),
        ..letter(POINTER)
    };
    let title = reading(&refused).title;
    assert!(title.contains("limit of 16 MiB"), "{title}");
    assert_eq!(payload(&refused).unwrap(), POINTER);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn no_bytes_change_the_replay_or_the_error(bytes: Vec<u8>) {
        for pointer in pointers() {
            let fetched = with_object(&pointer, bytes.clone());
            prop_assert_eq!(replay_and_error(&fetched), replay_and_error(&pointer));
        }
    }
}
