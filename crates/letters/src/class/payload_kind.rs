//! What can be said of a payload when nothing is known of its failure.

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
pub fn describe(letter: &Letter, payload: Option<Json>) -> String {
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
        (Some(name), Some(_)) => template(&name),
        (Some(name), None) => format!("{}, not JSON", template(&name)),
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
    // A key can itself be an id.
    let name = |key: &str| {
        let key = bounded(key, MAX_NAME_BYTES);
        if key.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            key
        } else {
            template(&key)
        }
    };
    let names: BTreeSet<_> = object.members().keys().map(name).collect();
    format!("{{{}}}", Vec::from_iter(names).join(", "))
}
