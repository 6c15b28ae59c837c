//! The error and the kind that a queue's pointers find in a payload.
//!
//! They are taken from the masked payload, so that a secret stays hidden even where only its place gives it away.
//! They decide the class, and nothing of what a replay sends.

use std::borrow::Cow;

use crate::{Failure, MASKED, Pointers, json::Json, logs, lookup::Lookup, readers::Report};

const MAX_CODE_BYTES: usize = 16;

pub struct TaughtError {
    pub report: Report,
    /// The payload without the error, whose own words are no data. `None` if the error is encoded in it.
    rest: Option<String>,
}

impl TaughtError {
    pub fn find(masked: &Lookup, pointers: &Pointers) -> Option<Self> {
        let take = |value: Json<'_>| {
            let failure = failure(value)?;
            Some(Self {
                report: Report {
                    error_type: failure.error_type,
                    error_text: failure.error_text,
                    stack: failure.stack,
                    ..Report::default()
                },
                rest: (masked.payload).and_then(|payload| without(payload.raw(), value.raw())),
            })
        };
        pointers.errors.iter().find_map(|it| masked.find(it, &take))
    }

    pub fn rest_of_payload(&self) -> Option<Json<'_>> {
        self.rest.as_deref().map(Json::of_valid)
    }
}

pub fn kind(masked: &Lookup, pointers: &Pointers) -> Option<String> {
    let take = |value: Json<'_>| scalar(value).map(Cow::into_owned);
    pointers.kinds.iter().find_map(|it| masked.find(it, &take))
}

/// `None` unless `value` is a slice of `json`.
fn without(json: &str, value: &str) -> Option<String> {
    let start = (value.as_ptr().addr()).checked_sub(json.as_ptr().addr())?;
    Some([json.get(..start)?, "null", json.get(start + value.len()..)?].concat())
}

fn failure(value: Json) -> Option<Failure> {
    if value.is_array() {
        // The first item alone: to go on into a list of lists would recurse as deep as they nest.
        return value
            .items()
            .next()
            .filter(|item| !item.is_array())
            .and_then(failure);
    }
    if value.is_object() {
        let failure = value.entries().next().and_then(|_| logs::failure_of(value));
        return failure.filter(|it| it.error_type.is_some() || it.error_text.is_some());
    }
    // These say whether it failed, and not why.
    let text = scalar(value)
        .filter(|text| !matches!(&**text, "true" | "false" | "0" | "null" | "None"))?;
    Some(match is_code(&text) {
        // As an error's text, it would pass for an id.
        true => Failure {
            error_type: Some(format!("code {text}")),
            ..Failure::default()
        },
        false => Failure {
            error_text: Some(text.into_owned()),
            ..Failure::default()
        },
    })
}

fn is_code(text: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    text.len() <= MAX_CODE_BYTES
        && text.bytes().all(fits)
        && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// A string, number or boolean that is neither blank nor masked.
fn scalar(value: Json<'_>) -> Option<Cow<'_, str>> {
    let scalar = value
        .unless_null()
        .filter(|value| !value.is_object() && !value.is_array())?;
    Some(scalar.text()).filter(|text| !matches!(text.trim(), "" | MASKED))
}
