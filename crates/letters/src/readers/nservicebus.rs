//! A message in NServiceBus's error queue, with its headers in the body or in one attribute.

use super::{Original, Payload, Report, addresses::legal_queue_name};
use crate::{
    Letter, Remark,
    encodings::decode_base64,
    json::{Json, Object},
    logs::timestamp,
};

const HEADERS_ATTRIBUTE: &str = "NServiceBus.AmazonSQS.Headers";
const FAILURE_PREFIXES: [&str; 4] = [
    "NServiceBus.Retries",
    "NServiceBus.FailedQ",
    "NServiceBus.TimeOfFailure",
    "NServiceBus.ExceptionInfo.",
];
/// What NServiceBus sends for no body, because SQS refuses an empty one.
const NO_BODY: &str = "empty message";

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    unwrapped(letter).or_else(|| wrapped(letter, body))
}

fn unwrapped(letter: &Letter) -> Option<Report> {
    let text = letter.text_attribute(HEADERS_ATTRIBUTE)?;
    let json = Json::parse(text)?;
    let (headers, cut) = (json.members(), json.remove_members(text, is_failure_header));
    let is_in_s3 = letter.attributes.contains_key("S3BodyKey");
    Some(Report {
        payload: if is_in_s3 || letter.body == NO_BODY {
            Payload::Absent
        } else {
            Payload::Body
        },
        ..report(
            &headers,
            cut.map(|cut| letter.with_attribute(HEADERS_ATTRIBUTE, cut)),
            is_in_s3,
        )
    })
}

fn wrapped(letter: &Letter, body: &Object) -> Option<Report> {
    let json = body.get("Headers")?;
    let headers = json.members();
    headers
        .keys()
        .find(|name| name.starts_with("NServiceBus."))?;
    let cut = json.remove_members(&letter.body, is_failure_header);
    Some(Report {
        payload: Payload::of(
            body.string("Body")
                .filter(|text| text != NO_BODY)
                .and_then(decode_base64),
        ),
        ..report(
            &headers,
            cut.map(|cut| letter.with_body(cut)),
            body.text("S3BodyKey").is_some(),
        )
    })
}

/// `NServiceBus.Retries` counts only the delayed rounds, so the attempts are not known.
fn report(headers: &Object, stripped: Option<Letter>, is_in_s3: bool) -> Report {
    let exception = |part| headers.string(&format!("NServiceBus.ExceptionInfo.{part}"));
    let (queue, stack) = (
        headers.string("NServiceBus.FailedQ"),
        exception("StackTrace"),
    );
    let types = headers.text("NServiceBus.EnclosedMessageTypes");
    Report {
        format: "nservicebus",
        error_type: exception("ExceptionType"),
        error_text: exception("Message"),
        // A stack includes the inner exception, so its type is only needed without one.
        qualifier: exception("InnerExceptionType").filter(|_| stack.is_none()),
        stack,
        failed_at_ms: headers
            .text("NServiceBus.TimeOfFailure")
            .and_then(|text| wire_time(&text)),
        kind: types.and_then(|types| types.split([',', ';']).next().map(String::from)),
        aliases: Vec::from_iter(headers.string("NServiceBus.MessageId")),
        original: Original::without_headers(stripped, Remark::DropsNServiceBusHeaders),
        claimed_destination: queue.as_deref().map(legal_queue_name),
        origin: queue,
        remarks: Vec::from_iter(is_in_s3.then_some(Remark::ObjectNotChecked)),
        ..Report::default()
    }
}

/// NServiceBus writes `2026-09-10 08:32:29:412399 Z`, with a colon before the fraction.
fn wire_time(text: &str) -> Option<i64> {
    timestamp::of_value(text).or_else(|| {
        let (seconds, fraction) = text.strip_suffix(" Z")?.rsplit_once(':')?;
        timestamp::of_value(&format!("{seconds}.{fraction}Z"))
    })
}

fn is_failure_header(name: &str) -> bool {
    FAILURE_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
}
