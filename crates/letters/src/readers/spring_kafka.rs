//! A record from Spring Kafka's dead-letter topic, bridged with its headers as attributes.

use super::{Original, Report, addresses::position};
use crate::{AttributeValue, Letter, Remark, json::Object};

const PREFIX: &str = "kafka_dlt-";

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    if !letter.has_attribute_with_prefix(PREFIX) {
        return None;
    }
    let header = |name: &str| letter.header(&[PREFIX, name].concat());
    // A record whose key could not be read has headers of its own.
    let exception = |part| {
        header(&format!("exception-{part}")).or_else(|| header(&format!("key-exception-{part}")))
    };
    let original_number =
        |part| number(letter, &format!("{PREFIX}original-{part}")).map(|number| number.to_string());
    let attempts =
        number(letter, "retry_topic-attempts").or_else(|| number(letter, "kafka_deliveryAttempt"));
    Some(Report {
        format: "spring-kafka",
        // The outer exception is usually the listener's wrapper.
        error_type: exception("cause-fqcn").or_else(|| exception("fqcn")),
        error_text: exception("message"),
        stack: exception("stacktrace"),
        attempts: attempts.and_then(|count| count.try_into().ok()),
        origin: position([
            ("topic", header("original-topic")),
            ("partition", original_number("partition")),
            ("offset", original_number("offset")),
            ("group", header("original-consumer-group")),
        ]),
        original: Original::Unavailable([Remark::FromTopic, Remark::LacksRecordKey]),
        ..Report::default()
    })
}

/// Spring writes numbers big-endian, and a bridge may have turned them into digits.
fn number(letter: &Letter, name: &str) -> Option<u64> {
    let digits = letter.header(name).and_then(|digits| digits.parse().ok());
    digits.or_else(|| match &letter.attributes.get(name)?.value {
        AttributeValue::Binary(bytes) if matches!(bytes.len(), 1 | 4 | 8) => Some(
            bytes
                .iter()
                .fold(0, |number, &byte| number << 8 | u64::from(byte)),
        ),
        _ => None,
    })
}
