//! When a letter says that it last failed.

use nixie_letters::Letter;
use serde_json::{Value, json};
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

use crate::{
    letter, moved_from,
    producers::wolverine,
    reading,
    samples::{sample, samples},
    with_attributes,
};

const TIME: &str = "2026-09-10T08:32:29Z";
const EARLIER: &str = "2026-09-01T00:00:00Z";

#[track_caller]
fn assert_failed_at(letter: &Letter, expected: Option<&str>) {
    let millis = |text: &str| {
        let time = OffsetDateTime::parse(text, &Rfc3339).unwrap();
        (time.unix_timestamp_nanos() / 1_000_000) as i64
    };
    assert_eq!(
        reading(letter).failed_at_ms,
        expected.map(millis),
        "{letter:?}"
    );
}

fn envelope_with(mut members: Value) -> Letter {
    members["original"] = json!({ "topic": "orders", "offset": 7, "timestamp": EARLIER });
    members["error"] = json!("boom");
    letter(members)
}

fn sample_with(name: &str, old: &str, new: &str) -> Letter {
    let body = sample(name).body;
    assert!(body.contains(old), "{name} has no {old}");
    letter(body.replace(old, new))
}

#[test]
fn only_these_samples_say_when_they_failed() {
    let times = [
        ("lambda-destination-python", "2026-09-02T10:21:44.318Z"),
        ("lambda-destination-node", "2026-09-02T13:05:09.771Z"),
        ("lambda-destination-node-zod", "2026-09-03T06:48:51.046Z"),
        (
            "lambda-destination-timeout-no-type",
            "2026-09-04T01:03:37.215Z",
        ),
        ("lambda-kinesis-pointer", "2026-09-04T12:30:18.664Z"),
        ("lambda-dynamodb-pointer", "2026-09-04T15:11:40.093Z"),
        ("lambda-kafka-pointer", "2026-09-05T02:17:55.230Z"),
        ("pipes-kinesis-pointer", "2026-09-05T18:39:02.857Z"),
        ("nservicebus-wrapped", "2026-09-10T08:32:29.412Z"),
        ("nservicebus-unwrapped", "2026-09-10T09:03:14.950Z"),
        ("rebus-error-details", "2026-09-11T19:05:46Z"),
        ("wolverine-binary-envelope", "2026-09-12T11:26:07.517Z"),
        ("symfony-php-serialized", "2026-09-03T08:14:14.120Z"),
        ("symfony-php-base64", "2026-09-05T11:02:36.410Z"),
        ("symfony-json", "2026-09-07T17:55:17Z"),
    ];
    for (sample, letter) in samples() {
        let listed = times.iter().find(|(name, _)| sample["name"] == *name);
        assert_failed_at(&letter, listed.map(|&(_, time)| time));
    }
}

#[test]
fn a_time_has_many_spellings_and_needs_a_zone() {
    for (time, expected) in [
        (json!(TIME), Some(TIME)),
        (json!("2026-09-10T10:32:29.000+02:00"), Some(TIME)),
        (json!("2026-09-10 08:32:29+00:00"), Some(TIME)),
        (json!("2026-09-10 04:32:29 -0400 EDT"), Some(TIME)),
        (json!("2026-09-10 08:32:29 UTC"), Some(TIME)),
        (json!(1_789_029_149), Some(TIME)),
        (json!("1789029149"), Some(TIME)),
        (json!(1_789_029_149_000_i64), Some(TIME)),
        (json!(1_789_029_149.25), Some("2026-09-10T08:32:29.250Z")),
        (json!("2026-09-10T08:32:29"), None),
        (json!("2026-09-10"), None),
        (json!("2026-13-10T08:32:29Z"), None),
        (json!("validation"), None),
        (json!(0), None),
        (json!(null), None),
        (json!([TIME]), None),
    ] {
        assert_failed_at(&envelope_with(json!({ "failedAt": time })), expected);
    }
}

#[test]
fn an_envelope_gives_its_last_failure_and_no_other_time() {
    for (members, expected) in [
        (json!({ "failed_at": TIME }), Some(TIME)),
        (json!({ "DeadLetteredAt": TIME }), Some(TIME)),
        (
            json!({ "failedAt": EARLIER, "lastFailedAt": TIME }),
            Some(TIME),
        ),
        (json!({ "firstFailedAt": TIME }), None),
        (json!({ "timestamp": TIME, "createdAt": TIME }), None),
        (json!({ "payload": { "failedAt": TIME } }), None),
    ] {
        assert_failed_at(&envelope_with(members), expected);
    }
    let payment = json!({ "type": "payment.failed", "error": "declined", "failedAt": TIME });
    assert_failed_at(&letter(payment), None);
}

#[test]
fn the_time_changes_neither_the_class_nor_the_title() {
    let timed = reading(&envelope_with(json!({ "failedAt": TIME })));
    let untimed = reading(&envelope_with(json!({})));
    assert_eq!(timed.fingerprint, untimed.fingerprint);
    assert_eq!(timed.title, untimed.title);
}

#[test]
fn a_time_counts_through_a_wrapper_but_not_through_a_later_failure() {
    let inner = envelope_with(json!({ "failedAt": EARLIER }));
    let notification = json!({ "Type": "Notification", "TopicArn": "t", "Timestamp": TIME, "Message": inner.body });
    assert_failed_at(&letter(notification), Some(EARLIER));

    let again = json!({ "failedAt": TIME, "payload": inner.body });
    assert_failed_at(&envelope_with(again), Some(TIME));
    assert_failed_at(&envelope_with(json!({ "payload": inner.body })), None);
    assert_failed_at(&moved_from("retries", inner), None);
}

#[test]
fn headers_give_a_time_only_if_it_is_the_failures() {
    let lambda = |text: &str| {
        let attributes = [
            ("RequestID", "r"),
            ("ErrorCode", "200"),
            ("ErrorMessage", text),
        ];
        with_attributes(letter("{}"), &attributes)
    };
    let fault = [("MT-Fault-Timestamp", "2026-09-10T08:32:29.0000000Z")];
    let produced = [("kafka_dlt-original-timestamp", "1789029149000")];
    for (letter, expected) in [
        (
            with_attributes(sample("masstransit-fault"), &fault),
            Some(TIME),
        ),
        (
            wolverine(
                &[("message-type", "Renew"), ("failed-at", "1789029149000")],
                "{}",
            ),
            Some(TIME),
        ),
        (
            lambda("2026-09-10T08:32:29.000Z 81983f61 Task timed out after 3.00 seconds"),
            Some(TIME),
        ),
        (lambda("2026-09-10T08:32:29.000Z is in the past"), None),
        (with_attributes(sample("spring-kafka-dlt"), &produced), None),
        (
            sample_with("lambda-destination-python", "RetriesExhausted", "Success"),
            None,
        ),
    ] {
        assert_failed_at(&letter, expected);
    }
}

#[test]
fn symfony_gives_a_time_only_once_it_has_parked_and_in_a_known_zone() {
    let name = "symfony-php-serialized";
    let in_zone = |zone: &str| {
        let zone = format!(r#"s:{}:\"{zone}\""#, zone.len());
        sample_with(name, r#"s:3:\"UTC\""#, &zone)
    };
    assert_failed_at(&in_zone("+02:00"), Some("2026-09-03T06:14:14.120Z"));
    assert_failed_at(&in_zone("Europe/Paris"), None);
    // PHP counts bytes, so the other name is as long.
    let retried = sample_with(name, "SentToFailureTransport", "SentToAnotherTransport");
    assert!(reading(&retried).has_error);
    assert_failed_at(&retried, None);
}

#[test]
fn rebus_is_read_in_any_culture_where_the_day_is_certain() {
    let sent = Some("2026-09-10T08:30:00.1234567+00:00");
    for (time, sent, expected) in [
        ("09/10/2026 08:32:29 +00:00", sent, Some(TIME)),
        ("10/09/2026 09:32:29 +01:00", sent, Some(TIME)),
        ("10.09.2026 10.32.29 +02:00", sent, Some(TIME)),
        ("10. 9. 2026 10:32:29 +02:00", sent, Some(TIME)),
        ("9/10/2026 12:32:29 AM -08:00", sent, Some(TIME)),
        ("9/10/2026 12:32:29 PM +04:00", sent, Some(TIME)),
        ("10/9/2026 6:32:29\u{202f}pm +10:00", sent, Some(TIME)),
        ("2026/09/10 17:32:29 +09:00", None, Some(TIME)),
        ("2026-09-10T08:32:29.0000000+00:00", None, Some(TIME)),
        (
            "25/09/2026 08:32:29 +00:00",
            None,
            Some("2026-09-25T08:32:29Z"),
        ),
        ("09/10/2026 08:32:29 +00:00", None, None),
        ("03/04/2026 08:32:29 +00:00", sent, None),
        ("10/9/2026 6:32:29 p. m. +10:00", sent, None),
        ("09/10/2026 08:32:29", sent, None),
    ] {
        let details = format!("1 unhandled exceptions: {time}: Db.Missing: no row");
        let headers = json!({ "rbs2-error-details": details, "rbs2-senttime": sent });
        assert_failed_at(
            &letter(json!({ "headers": headers, "body": "e30=" })),
            expected,
        );
    }
}
