//! The envelope in which a consumer parks a message itself, with the error and where it came from.

use std::borrow::Cow;

use super::Report;
use crate::{
    Letter,
    json::{Json, Object},
};

const CLASS_KEYS: [&str; 6] = [
    "errorClass",
    "error_class",
    "errorType",
    "error_type",
    "errorName",
    "exceptionType",
];
const TYPE_KEYS: [&str; 5] = ["name", "type", "class", "errorType", "errorClass"];
const MESSAGE_KEYS: [&str; 3] = ["message", "errorMessage", "msg"];
const CODE_KEYS: [&str; 3] = ["statusCode", "status", "code"];
const STACK_KEYS: [&str; 4] = ["stack", "stackTrace", "stack_trace", "trace"];
const ID_KEYS: [&str; 4] = ["messageId", "MessageId", "message_id", "originalMessageId"];
const MAX_CAUSES: usize = 4;

pub fn read<'a>(_: &'a Letter, body: &Object<'a>) -> Option<Report<'a>> {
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
    Some(Report {
        format: "context-envelope",
        error_type: body
            .first_text(&CLASS_KEYS)
            .or_else(|| details.first_text(&TYPE_KEYS)),
        error_text: body.text("error").or_else(|| message(error, &details)),
        qualifier: details
            .first_text(&CODE_KEYS)
            .map(|code| format!("code {code}")),
        stack: details
            .first_lines(&STACK_KEYS)
            .or_else(|| body.first_lines(&STACK_KEYS)),
        attempts: body.count("attempts"),
        consumer_version: body.text("consumerVersion"),
        origin: position(&original),
        message_id: original
            .first_text(&ID_KEYS)
            .or_else(|| body.first_text(&ID_KEYS)),
        payload: body.get("payload").and_then(payload),
        ..Report::default()
    })
}

/// With its causes, since `fetch failed` alone could be anything. An unknown layout is its own text.
fn message<'a>(error: Json<'a>, details: &Object<'a>) -> Option<Cow<'a, str>> {
    let Some(mut message) = details.first_text(&MESSAGE_KEYS) else {
        let says_more = |key| {
            !TYPE_KEYS.contains(&key) && !MESSAGE_KEYS.contains(&key) && !STACK_KEYS.contains(&key)
        };
        return details.keys().any(says_more).then(|| error.text());
    };
    let causes = std::iter::successors(details.get("cause"), |cause| cause.members().get("cause"));
    for cause in causes.take(MAX_CAUSES) {
        let text = cause
            .members()
            .first_text(&MESSAGE_KEYS)
            .unwrap_or_else(|| cause.text());
        message = format!("{message}\nCaused by: {text}").into();
    }
    Some(message)
}

fn position<'a>(original: &Object<'a>) -> Option<Cow<'a, str>> {
    let part = |key| Some([key, " ", &original.text(key)?].concat());
    let parts: Vec<_> = ["topic", "partition", "offset"]
        .into_iter()
        .filter_map(part)
        .collect();
    (!parts.is_empty()).then(|| parts.join(", ").into())
}

/// A string that is empty or has a lone surrogate cannot be what SQS delivered.
fn payload(payload: Json<'_>) -> Option<Cow<'_, str>> {
    if !payload.is_string() {
        return Some(payload.raw().into());
    }
    let content: String = serde_json::from_str(payload.raw()).ok()?;
    (!content.is_empty()).then(|| content.into())
}
