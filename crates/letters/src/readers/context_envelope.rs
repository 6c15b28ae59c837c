//! The envelope in which a consumer parks a message itself, with the error and where it came from.

use super::{Original, Payload, Report, addresses::position};
use crate::{
    Failure, Letter, Remark,
    json::{Json, Object},
    logs::{self, normalized_name},
};

const CLASS_KEYS: [&str; 10] = [
    "errorClass",
    "error_class",
    "errorType",
    "error_type",
    "errorName",
    "error_name",
    "exceptionType",
    "exception_type",
    "exceptionClass",
    "exception_class",
];
const STACK_KEYS: [&str; 4] = ["stack", "stackTrace", "stack_trace", "trace"];
const ID_KEYS: [&str; 4] = ["messageId", "MessageId", "message_id", "originalMessageId"];
/// In any letter case and punctuation. A bare `timestamp` is not here, because it is often the
/// original's.
const TIME_KEYS: [&str; 14] = [
    "failedat",
    "lastfailedat",
    "failuretime",
    "failuretimestamp",
    "lastfailureat",
    "lastfailuretime",
    "timeoffailure",
    "erroredat",
    "errortime",
    "errortimestamp",
    "lasterrorat",
    "deadletteredat",
    "dlqtimestamp",
    "parkedat",
];

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let error = body
        .get("error")
        .filter(|error| error.is_string() || error.is_object())?;
    let original = body.object("original");
    let signs = [
        original.has("topic"),
        original.has("partition"),
        original.has("offset"),
        original.first_text(&ID_KEYS).is_some(),
        body.has("consumerVersion"),
        body.has("attempts") && (body.has("original") || body.has("consumerVersion")),
        body.has("payload") && (original.has("topic") || original.has("messageId")),
    ];
    if signs.into_iter().filter(|&sign| sign).count() < 2 {
        return None;
    }

    // An object is read as it is in a log, so that an error has the same class whether it was
    // logged or parked.
    let failure = if error.is_object() {
        logs::failure_of(error).unwrap_or_default()
    } else {
        Failure {
            error_text: body.string("error"),
            ..Failure::default()
        }
    };
    let message_id = original
        .first_string(&ID_KEYS)
        .or_else(|| body.first_string(&ID_KEYS));
    let payload = body.get("payload").and_then(Json::as_body);
    Some(Report {
        format: "context-envelope",
        error_type: body.first_string(&CLASS_KEYS).or(failure.error_type),
        error_text: failure.error_text,
        stack: failure
            .stack
            .or_else(|| body.first_lines(&STACK_KEYS).map(String::from)),
        attempts: body.count("attempts"),
        failed_at_ms: failed_at_ms(body),
        consumer_version: body.string("consumerVersion"),
        origin: position(["topic", "partition", "offset"].map(|key| (key, original.string(key)))),
        aliases: Vec::from_iter(message_id.clone()),
        message_id,
        original: Original::inside(letter, payload.as_deref(), Remark::PayloadOnly),
        payload: Payload::of(payload),
        ..Report::default()
    })
}

/// The latest, because beside `lastFailedAt`, `failedAt` is the first failure.
fn failed_at_ms(body: &Object) -> Option<i64> {
    body.keys()
        .filter(|key| TIME_KEYS.contains(&normalized_name(key).as_str()))
        .take(TIME_KEYS.len())
        .filter_map(|key| body.time(key))
        .max()
}
