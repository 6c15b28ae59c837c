//! The error and the kind that a queue's pointers find in a payload.
//!
//! They are taken from the masked payload, so that a secret stays hidden even where only its place gives it away.
//! They decide the class, and nothing of what a replay sends.

use std::borrow::Cow;

use crate::{
    Failure, MASKED, Pointers,
    json::Json,
    logs,
    readers::{DecodedLetter, Report},
};

const MAX_CODE_BYTES: usize = 16;

pub struct TaughtError {
    pub report: Report,
    /// The payload without the error, whose own words are no data.
    rest: String,
}

impl TaughtError {
    pub fn find(
        decoded: &DecodedLetter,
        masked_payload: Option<Json>,
        pointers: &Pointers,
    ) -> Option<Self> {
        let payload = masked_payload?;
        let (error, failure) = first(decoded, payload, &pointers.errors, |value| {
            Some((value.raw(), failure(value)?))
        })?;
        let whole = payload.raw();
        let start = error.as_ptr().addr() - whole.as_ptr().addr();
        Some(Self {
            report: Report {
                error_type: failure.error_type,
                error_text: failure.error_text,
                stack: failure.stack,
                ..Report::default()
            },
            rest: [&whole[..start], "null", &whole[start + error.len()..]].concat(),
        })
    }

    pub fn rest_of_payload(&self) -> Json<'_> {
        Json::of_valid(&self.rest)
    }
}

pub fn kind(
    decoded: &DecodedLetter,
    masked_payload: Option<Json>,
    pointers: &Pointers,
) -> Option<String> {
    first(decoded, masked_payload?, &pointers.kinds, scalar).map(Cow::into_owned)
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

/// What `take` makes of the first value that it accepts. A step `*` is any key or index.
fn first<'j, T>(
    decoded: &DecodedLetter,
    payload: Json<'j>,
    pointers: &[String],
    take: impl Fn(Json<'j>) -> Option<T>,
) -> Option<T> {
    pointers.iter().find_map(|pointer| {
        let (head, rest) = split_at_star(pointer);
        among_children(decoded.find(payload, head)?, rest, &take)
    })
}

/// `rest` is what follows a `*` that stands for the children of `json`. With none, `json` is the value.
fn among_children<'j, T>(
    json: Json<'j>,
    rest: Option<&str>,
    take: &dyn Fn(Json<'j>) -> Option<T>,
) -> Option<T> {
    let Some((head, rest)) = rest.map(split_at_star) else {
        return take(json);
    };
    let mut children = json.items().chain(json.entries().map(|(_, value)| value));
    children.find_map(|child| among_children(child.pointer(head)?, rest, take))
}

fn split_at_star(pointer: &str) -> (&str, Option<&str>) {
    match (pointer.split_once("/*/"), pointer.strip_suffix("/*")) {
        (Some((head, _)), _) | (None, Some(head)) => (head, Some(&pointer[head.len() + 2..])),
        (None, None) => (pointer, None),
    }
}
