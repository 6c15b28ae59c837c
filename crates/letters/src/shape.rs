//! The top level of a body, by which to tell whether a consumer has seen its like.

use std::collections::BTreeSet;

use crate::{Mask, json::Json};

const MAX_FIELDS: usize = 128;
const MAX_NAME_BYTES: usize = 64;
/// As in `sha256`.
const MAX_NAME_DIGITS: usize = 3;
const NAMES_SHOWN: usize = 12;
/// Stands for every key that is data, such as an id or an address.
const ANY_KEY: &str = "*";

/// Has no `Debug`, because its names are not masked.
#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    Object(BTreeSet<String>),
    Array,
    /// Also a lone JSON value, since `7` and `seven` can go to the same consumer.
    Text,
}

impl Shape {
    pub fn of(body: &str) -> Self {
        match Json::parse_delimited(body.trim_start_matches('\u{feff}')) {
            Some(json) if json.is_object() => {
                let keys = json.entries().take(MAX_FIELDS);
                Self::Object(keys.map(|(key, _)| field_name(&key).into()).collect())
            }
            Some(json) if json.is_array() => Self::Array,
            _ => Self::Text,
        }
    }

    /// Fields can be optional, so an object only needs every field of `known`, or half of those that the two have.
    pub fn is_like(&self, known: &Self) -> bool {
        let (Self::Object(own), Self::Object(known)) = (self, known) else {
            return self == known;
        };
        let shared = own.intersection(known).count();
        let has_all = shared > 0 && shared == known.len();
        has_all || 2 * shared >= own.len() + known.len() - shared
    }

    /// "JSON {orderId, type}".
    pub fn words(&self, mask: &Mask) -> String {
        match self {
            Self::Object(names) => {
                let shown = names.iter().take(NAMES_SHOWN).map(|name| mask.text(name));
                let more = (names.len() > NAMES_SHOWN).then(|| "…".into());
                format!("JSON {{{}}}", Vec::from_iter(shown.chain(more)).join(", "))
            }
            Self::Array => "a JSON array".into(),
            Self::Text => "plain text".into(),
        }
    }
}

fn field_name(key: &str) -> &str {
    let is_data = key.len() > MAX_NAME_BYTES
        || key.starts_with(|c: char| c.is_ascii_digit())
        || key.bytes().filter(u8::is_ascii_digit).count() > MAX_NAME_DIGITS
        || key.contains(char::is_control)
        // JSON-LD and Logstash start names with one.
        || key.rfind('@').is_some_and(|at| at > 0);
    if is_data { ANY_KEY } else { key }
}
