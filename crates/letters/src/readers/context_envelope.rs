//! The envelope in which a consumer parks a message itself, with the error and where it came from.

use super::{Original, Payload, Report, addresses::position};
use crate::{
    Letter, Remark,
    json::{Json, Object},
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
const TYPE_KEYS: [&str; 5] = ["name", "type", "class", "errorType", "errorClass"];
const MESSAGE_KEYS: [&str; 3] = ["message", "errorMessage", "msg"];
const CODE_KEYS: [&str; 3] = ["statusCode", "status", "code"];
const STACK_KEYS: [&str; 4] = ["stack", "stackTrace", "stack_trace", "trace"];
const ID_KEYS: [&str; 4] = ["messageId", "MessageId", "message_id", "originalMessageId"];
const MAX_CAUSES: usize = 4;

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

    let details = error.members();
    let message_id = original
        .first_string(&ID_KEYS)
        .or_else(|| body.first_string(&ID_KEYS));
    let payload = body.get("payload").and_then(Json::as_body);
    Some(Report {
        format: "context-envelope",
        error_type: body
            .first_string(&CLASS_KEYS)
            .or_else(|| details.first_string(&TYPE_KEYS)),
        error_text: body.string("error").or_else(|| message(error, &details)),
        qualifier: details
            .first_text(&CODE_KEYS)
            .map(|code| format!("code {code}")),
        stack: details
            .first_lines(&STACK_KEYS)
            .or_else(|| body.first_lines(&STACK_KEYS))
            .map(String::from),
        attempts: body.count("attempts"),
        consumer_version: body.string("consumerVersion"),
        origin: position(["topic", "partition", "offset"].map(|key| (key, original.string(key)))),
        aliases: Vec::from_iter(message_id.clone()),
        message_id,
        original: Original::inside(letter, payload.as_deref(), Remark::PayloadOnly),
        payload: Payload::of(payload),
        ..Report::default()
    })
}

/// With its causes, since `fetch failed` alone could be anything. An unknown layout is its own text.
fn message(error: Json, details: &Object) -> Option<String> {
    let Some(mut message) = details.first_string(&MESSAGE_KEYS) else {
        let says_more = |key| {
            !TYPE_KEYS.contains(&key) && !MESSAGE_KEYS.contains(&key) && !STACK_KEYS.contains(&key)
        };
        return details.keys().any(says_more).then(|| error.text().into());
    };
    let causes = std::iter::successors(details.get("cause"), |cause| cause.members().get("cause"));
    for cause in causes.take(MAX_CAUSES) {
        let text = cause
            .members()
            .first_text(&MESSAGE_KEYS)
            .unwrap_or_else(|| cause.text());
        message = format!("{message}\nCaused by: {text}");
    }
    Some(message)
}
