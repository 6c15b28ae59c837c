//! What one member would be to an envelope, by its name and its value.

use super::{
    looks::{is_nested, is_structured},
    words::*,
};
use crate::json::Json;

const QUALIFIERS: Words = ORIGINAL | SOURCE | FAILURE;
const CONTENT: Words = WHOLE_MESSAGE | RECORD | TASK | REQUEST | DATA | ORIGINAL | RAW;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A whole error: a text, a list, or an object with a message.
    Error,
    /// An object whose members are the parts of an error.
    ErrorGroup,
    ErrorText,
    ErrorReason,
    ErrorType,
    ErrorCode,
    Stack,
    /// A reason that need not be a failure's.
    Reason,
    /// Plain text under `message`, which can be the error's or the original.
    Message,

    Attempts,
    Receives,
    Retries,
    FailedAt,
    Version,
    Queue,
    Topic,
    Partition,
    Offset,
    Source,
    OriginalId,
    MessageId,
    Id,
    /// A receipt handle or a checksum, which only SQS gives.
    Receipt,
    Attributes,
    /// Says that the original was put in base64.
    Base64,

    /// Could be the original.
    Content,
    /// An event's type.
    Kind,
    /// A group such as `metadata`.
    Notes,
    /// About the failure or the delivery, and not read.
    Neutral,
    /// Envelopes and events both have it.
    Common,
    /// Nothing that an envelope needs.
    Foreign,
    /// As `Foreign`, but it is masked for its key, and so must never be shown without it.
    Secret,
}

pub const ERROR_PARTS: &[Role] = &[
    Role::Error,
    Role::ErrorGroup,
    Role::ErrorText,
    Role::ErrorReason,
    Role::ErrorType,
    Role::ErrorCode,
    Role::Stack,
];
pub const COUNTS: &[Role] = &[Role::Attempts, Role::Receives, Role::Retries];
pub const PLACES: &[Role] = &[
    Role::Queue,
    Role::Topic,
    Role::Partition,
    Role::Offset,
    Role::OriginalId,
    Role::MessageId,
];

impl Role {
    pub fn of(name: Name, value: Json) -> Self {
        if value.unless_null().is_none() {
            return match name.has(OTHER) && !name.has(FAILURE) {
                true => Self::Foreign,
                false => Self::Neutral,
            };
        }
        fact(name, value)
            .or_else(|| error_part(name, value))
            .or_else(|| content(name, value))
            .unwrap_or_else(|| rest(name, value))
    }
}

fn is_boolean(value: Json) -> bool {
    matches!(value.raw(), "true" | "false")
}

fn fact(name: Name, value: Json) -> Option<Role> {
    if is_nested(value) || name.has(LIMIT) {
        return None;
    }
    let is = |word: Words, also: Words| name.has(word) && name.is_only(word | also | QUALIFIERS);
    let text = value.raw().trim_matches('"');
    let is_numeric = text.starts_with(|char: char| char.is_ascii_digit());
    let is_origin = name.has(ORIGINAL | SOURCE) || !name.has(ERROR | DEAD);
    let is_encoded = text == "true" || text.eq_ignore_ascii_case("base64");
    let is_failures = name.has(DEAD) || name.has(FAILURE) && !name.has(OTHER);
    #[rustfmt::skip]
    let rules = [
        (name.has(RECEIPT) && name.has(HANDLE | BODY | ATTRIBUTES), Role::Receipt),
        (is_numeric && is_failures && name.has(TIME), Role::FailedAt),
        (is_numeric && is(RETRY, ATTEMPT | COUNT | NUMBER | RECEIVE), Role::Retries),
        (is_numeric && is(ATTEMPT, COUNT | NUMBER | RECEIVE), Role::Attempts),
        (is_numeric && name.has(RECEIVE | ERROR) && is(COUNT, RECEIVE), Role::Receives),
        (name.has(CONSUMER) && is(VERSION, CONSUMER | HOST), Role::Version),
        (is_origin && is(TOPIC, TYPE | ARN), Role::Topic),
        (is_origin && is(QUEUE, TYPE | ARN | URL), Role::Queue),
        (name.has(SOURCE) && is(ARN, EVENT), Role::Queue),
        (is(PARTITION, ID), Role::Partition),
        (is(OFFSET, 0), Role::Offset),
        (name.has(MESSAGE) && name.has(ORIGINAL | SOURCE | FAILED) && is(ID, MESSAGE), Role::OriginalId),
        (name.has(MESSAGE) && is(ID, MESSAGE), Role::MessageId),
        (name.all == ORIGINAL | ID, Role::OriginalId),
        (name.all == ID, Role::Id),
        (name.has(ENCODED) && is_encoded, Role::Base64),
    ];
    rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
}

fn error_part(name: Name, value: Json) -> Option<Role> {
    // `onError`, `maxErrors` and `errorQueue` are settings.
    if name.has(TIME | LIMIT | COUNT | ADDRESS) || is_boolean(value) {
        return None;
    }
    let (is_text, is_error) = (value.is_string(), name.has(ERROR));
    let has_frames =
        || value.is_array() || value.raw().contains(' ') && value.raw().contains([':', '(', '\\']);
    if name.ends_in(STACK) && !value.is_object() {
        return (name.has(FAILURE) || !name.has(OTHER) && has_frames()).then_some(Role::Stack);
    }
    if is_nested(value) {
        let is_whole = is_error && name.ends_in(ERROR | MESSAGE | DETAIL | NOTES | DATA)
            || name.has(FAILURE) && name.ends_in(REASON);
        return is_whole.then_some(Role::Error);
    }
    if !is_text {
        let is_code = is_error && name.ends_in(ERROR | CODE | NUMBER) && !name.has(MANY);
        return is_code.then_some(Role::ErrorCode);
    }
    let can_explain =
        is_error || name.has(DEAD) && !(name.ends_in(MESSAGE) && is_structured(value));
    #[rustfmt::skip]
    let rules = [
        (name.ends_in(ERROR) && !name.has(CODE), Role::Error),
        (can_explain && name.ends_in(MESSAGE | TEXT | DETAIL | NOTES), Role::ErrorText),
        (name.has(FAILURE) && name.ends_in(REASON), Role::ErrorReason),
        (name.ends_in(REASON), Role::Reason),
        (is_error && name.ends_in(TYPE) && !name.has(WHOLE_MESSAGE | TASK | DATA), Role::ErrorType),
        (is_error && name.ends_in(ERROR | CODE | NUMBER), Role::ErrorCode),
    ];
    rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
}

fn content(name: Name, value: Json) -> Option<Role> {
    if name.has(ERROR | TIME) || is_boolean(value) && name.all != PAYLOAD {
        return None;
    }
    let is_structured = is_structured(value);
    let also = QUALIFIERS | DETAIL | MANY | ENCODED | QUEUE;
    if !name.ends_in(CONTENT) || !name.is_only(CONTENT | also) {
        let is_named = matches!(name.all, SOURCE | FAILED)
            || name.has(OTHER) && name.has(ORIGINAL | FAILED)
            || name.has(REFUSED) && name.ends_in(WHOLE_MESSAGE);
        return (is_named && is_structured).then_some(Role::Content);
    }
    Some(if is_structured || name.has(QUALIFIERS | RAW | ENCODED) {
        Role::Content
    } else if name.ends_in(EVENT | TASK) {
        Role::Kind
    } else if name.all == MESSAGE {
        Role::Message
    } else {
        Role::Content
    })
}

fn rest(name: Name, value: Json) -> Role {
    const DELIVERY: Words =
        TRACING | CONSUMER | HOST | STACK | REQUEST | RETRY | ATTEMPT | RECEIVE | QUEUE;
    const GROUPS: Words = NOTES | DETAIL | REASON | COMMON | TOPIC | OFFSET;
    const SHARED: Words = CODE | VERSION | ID | COMMON | DETAIL | NOTES;
    let is_known = !name.has(OTHER);
    let is_group = name.is_only(GROUPS | DELIVERY | CONTENT | QUALIFIERS)
        && (name.has(NOTES) || !name.ends_in(CONTENT));
    let is_kind = name.is_only(TYPE | EVENT | MESSAGE | TASK) || name.has(DETAIL);
    #[rustfmt::skip]
    let rules = [
        (value.is_object() && name.ends_in(ATTRIBUTES), Role::Attributes),
        (value.is_object() && is_group, Role::Notes),
        (name.has(FAILURE), Role::Neutral),
        (is_known && is_kind && name.ends_in(TYPE), Role::Kind),
        (name.ends_in(SOURCE) && name.is_only(SOURCE | EVENT), Role::Source),
        (is_known && name.has(HOST | RECEIVE) && name.ends_in(ID), Role::Common),
        (is_known && name.has(DELIVERY | TIME | ENCODED), Role::Neutral),
        (name.ends_in(TIME), Role::Common),
        (name.has(SHARED) && name.is_only(SHARED | EVENT | MESSAGE | NUMBER | SOURCE), Role::Common),
        (name.ends_in(TYPE) && name.is_only(TYPE | DATA | BODY | PAYLOAD), Role::Common),
    ];
    let found = rules.into_iter().find(|rule| rule.0);
    found.map_or(Role::Foreign, |rule| rule.1)
}
