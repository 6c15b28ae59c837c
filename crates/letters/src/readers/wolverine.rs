//! Wolverine's binary envelope, in base64.

use std::collections::BTreeMap;

use super::{Original, Payload, Report, addresses::queue_name};
use crate::{Letter, Remark, encodings::decode_base64, json::Object, logs::timestamp};

const FRAGMENT_ID: &str = "wolverine-fragment-id";
const SENT_TIME_BYTES: usize = 8;

type Headers<'a> = BTreeMap<&'a str, &'a str>;

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let bytes = decode_base64(&letter.body).unwrap_or_default();
    let is_marked = letter.has_attribute_with_prefix("wolverine-");
    let mut report = match parse(&bytes) {
        Some((headers, data)) if is_marked || headers.contains_key("message-type") => {
            of_envelope(&headers, data)
        }
        // A fragment, or the work of another mapper.
        _ if is_marked => Report::default(),
        _ => return None,
    };
    report.format = "wolverine";
    if letter.attributes.contains_key(FRAGMENT_ID) {
        report.remarks.push(Remark::Fragment);
    }
    Some(report)
}

fn of_envelope(headers: &Headers, data: &[u8]) -> Report {
    let header = |name| {
        headers
            .get(name)
            .filter(|value| !value.is_empty())
            .map(|&value| String::from(value))
    };
    let address = header("original-destination").or_else(|| header("destination"));
    let has_failed = headers
        .keys()
        .any(|&name| name.starts_with("exception-") || name == "failed-at");
    Report {
        error_type: header("exception-type"),
        error_text: header("exception-message"),
        stack: header("exception-stack"),
        attempts: header("attempts")
            .and_then(|count| count.parse().ok())
            .filter(|&count| count > 0),
        failed_at_ms: header("failed-at").and_then(|time| timestamp::of_value(&time)),
        payload: Payload::of(Some(data)),
        kind: header("message-type"),
        decoded: Vec::from_iter(serde_json::to_string(headers).ok()),
        aliases: Vec::from_iter(header("id")),
        original: if has_failed {
            Original::Unavailable([Remark::BinaryEnvelope, Remark::KeepsAttempts])
        } else {
            Original::Unchanged
        },
        claimed_destination: address.as_deref().and_then(queue_name),
        origin: address,
        remarks: Vec::from_iter(
            headers
                .contains_key(FRAGMENT_ID)
                .then_some(Remark::Fragment),
        ),
        ..Report::default()
    }
}

/// The sent time, a count of headers, their names and values, a length and the data.
fn parse(mut bytes: &[u8]) -> Option<(Headers<'_>, &[u8])> {
    let rest = &mut bytes;
    rest.split_off(..SENT_TIME_BYTES)?;
    let mut headers = Headers::new();
    for _ in 0..int32(rest)? {
        headers.insert(string(rest)?, string(rest)?);
    }
    let length = int32(rest)?;
    Some((headers, rest.split_off(..length)?))
}

fn int32(rest: &mut &[u8]) -> Option<usize> {
    i32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?)
        .try_into()
        .ok()
}

/// As .NET's `BinaryWriter` writes one: its length in groups of seven bits, then UTF-8.
fn string<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let mut length = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *rest.split_off_first()?;
        length |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return str::from_utf8(rest.split_off(..length)?).ok();
        }
    }
    None
}
