//! Describes a payload, which makes the class of a letter that has no error.

use std::collections::BTreeSet;

use super::template;
use crate::{Letter, json::Json, text::bounded};

const EVENT_TYPE_KEYS: [&str; 10] = [
    "eventType",
    "event_type",
    "EventType",
    "detail-type",
    "eventName",
    "messageType",
    "type",
    "event",
    "action",
    "kind",
];
const MAX_NAME_BYTES: usize = 128;

/// Its event type, else its JSON shape, else that it is not JSON.
pub fn kind_of(letter: &Letter, payload: Option<Json>) -> String {
    let members = payload.map(Json::members).unwrap_or_default();
    let attribute = || {
        EVENT_TYPE_KEYS
            .iter()
            .find_map(|key| letter.text_attribute(key))
            .map(Into::into)
    };
    let event_type = members.first_text(&EVENT_TYPE_KEYS).or_else(attribute);
    match (
        event_type.filter(|name| name.len() <= MAX_NAME_BYTES),
        payload,
    ) {
        (Some(name), Some(_)) => without_ids(&name),
        (Some(name), None) => format!("{}, not JSON", without_ids(&name)),
        (None, Some(json)) if json.is_array() => {
            match json.items().next().filter(|first| first.is_object()) {
                Some(first) => format!("JSON array of {}", keys(first)),
                None => "JSON array".into(),
            }
        }
        (None, Some(json)) if json.is_object() => format!("JSON {}", keys(json)),
        (None, Some(_)) => "a single JSON value".into(),
        (None, None) => "not JSON".into(),
    }
}

/// Only the top level, since optional fields further down would split one kind into many.
fn keys(object: Json) -> String {
    let name = |key: &str| without_ids(&bounded(key, MAX_NAME_BYTES));
    let names: BTreeSet<_> = object.members().keys().map(name).collect();
    format!("{{{}}}", Vec::from_iter(names).join(", "))
}

/// A key or a type can hold an id. One without digits, such as `ORDER-PAID`, is kept whole.
fn without_ids(name: &str) -> String {
    match name.contains(|c: char| c.is_ascii_digit()) {
        true => template(name),
        false => name.into(),
    }
}
