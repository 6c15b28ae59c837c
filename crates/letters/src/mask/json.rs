//! Secrets in valid JSON: whole values under a secret's name, and whatever its strings hold.

use std::borrow::Cow;

use super::{
    Secret, cards, escaped::escaped_span_mapper, found::Found, known::KnownSecrets, names::Name,
    naming::Naming, scanner::Scanner, surroundings, topics::Topic,
};
use crate::json::{Json, decoded_chars, string_content, unescape};
use crate::text::offset_in;

const MAX_PLAIN_KEY_BYTES: usize = 32;

/// `offset` is where `json` starts in the text that the spans refer to.
pub fn find(scanner: &mut Scanner, json: Json, offset: usize, secrets: &mut Found) {
    let known = scanner.known;
    let (mut tokens, mut naming) = (json.tokens(), Naming::default());
    while !secrets.is_past_limit()
        && let Some(token) = tokens.next()
    {
        let end = offset + tokens.position();
        if tokens.is_after_key() {
            if !is_plain_key(token) || known.repeats.finds_any(token) {
                find_in_token(scanner, token, end, secrets);
            }
            let mut ahead = tokens.clone();
            if naming.push_key(token) == Some(Name::Credential)
                && let Some(value) = ahead.next_value()
                && hides(known, Name::Credential, value)
            {
                tokens = ahead;
                secrets.push(whole_value(value, offset + tokens.position()));
            }
            continue;
        }
        if let Some((name, value)) = naming.push(token)
            && hides(known, name, value)
        {
            let value_end = offset + end_in(json, value);
            secrets.push(whole_value(value, value_end));
            if value_end == end {
                continue;
            }
        }
        find_in_token(scanner, token, end, secrets);
    }
    if naming.needs_surroundings {
        let found = surroundings::find(json, false, &Topic::default, &known.spared);
        secrets.extend(found.into_iter().map(|secret| secret.offset_by(offset)));
    }
}

fn find_in_token(scanner: &mut Scanner, token: &str, end: usize, secrets: &mut Found) {
    if let Some(content) = string_content(token) {
        let found = match &unescape(content) {
            Cow::Borrowed(text) => Some(scanner.find(text)),
            Cow::Owned(text) => scanner.unescaped(text),
        };
        match found {
            Some(found) if found.is_empty() => {}
            Some(found) => {
                secrets.extend(in_string(token, found).map(|it| it.offset_by(end - token.len())));
            }
            None => secrets.push(whole_value(token, end)),
        }
    } else if is_number(token)
        && (cards::is_card_number(token.as_bytes()) && !scanner.known.spared.has(token)
            || scanner.known.repeats.finds_any(token))
    {
        secrets.push(whole_value(token, end));
    }
}

/// A name as a programmer writes one, which needs no scan. Most keys are.
fn is_plain_key(token: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-' | b'"');
    token.len() <= MAX_PLAIN_KEY_BYTES
        && token.bytes().all(is_plain)
        && token.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn hides(known: &KnownSecrets, name: Name, value: &str) -> bool {
    has_content(value) && known.hides(name, &Json::of_valid(value).text())
}

/// Where `part`, which is a slice of `json`, ends in it.
pub fn end_in(json: Json, part: &str) -> usize {
    offset_in(json.raw(), part) + part.len()
}

fn has_content(value: &str) -> bool {
    !matches!(value, "null" | "true" | "false" | "\"\"" | "{}" | "[]")
}

pub fn is_number(token: &str) -> bool {
    token.ends_with(|last: char| last.is_ascii_digit())
}

/// All of the JSON value that ends at `end`.
pub fn whole_value(value: &str, end: usize) -> Secret {
    let start = end - value.len();
    match string_content(value) {
        Some(_) => (start + 1..end - 1).into(),
        None => Secret {
            span: start..end,
            quote: "\"".into(),
        },
    }
}

/// Where the secrets of a string's decoded content stand in its token. They must be in order.
pub fn in_string(
    token: &str,
    secrets: impl IntoIterator<Item = Secret>,
) -> impl Iterator<Item = Secret> {
    let mut to_escaped_span = escaped_span_mapper(decoded_chars(&token[1..]));
    secrets.into_iter().map(move |Secret { span, quote }| {
        let quote = quote.replace('\\', r"\\").replace('"', r#"\""#);
        let span = to_escaped_span(span);
        Secret { span, quote }.offset_by(1)
    })
}
