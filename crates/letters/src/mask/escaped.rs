//! Secrets behind percent-encoding, backslashes and entities: forms, reprs, broken JSON and XML.

use std::ops::Range;

use super::{Secret, found::Found, scanner::Scanner};
use crate::json::decoded_chars;

/// Returns whether the text had any escape.
pub fn find(scanner: &mut Scanner, text: &str, secrets: &mut Found) -> bool {
    if chars(text).all(|(char, length)| char.len_utf8() == length) {
        return false;
    }
    let decoded: String = chars(text).map(|(char, _)| char).collect();
    let mut to_escaped_span = escaped_span_mapper(chars(text));
    match scanner.unescaped(&decoded) {
        Some(found) => secrets.extend(
            found
                .into_iter()
                .map(|it| Secret::from(to_escaped_span(it.span))),
        ),
        None => secrets.push((0..text.len()).into()),
    }
    true
}

/// Maps ascending spans of a decoded text onto the escaped one. `chars` gives each decoded
/// character and its length in the escaped text.
pub fn escaped_span_mapper(
    mut chars: impl Iterator<Item = (char, usize)>,
) -> impl FnMut(Range<usize>) -> Range<usize> {
    let (mut decoded_position, mut position) = (0, 0);
    let mut advance_to = move |target| {
        while decoded_position < target
            && let Some((char, length)) = chars.next()
        {
            decoded_position += char.len_utf8();
            position += length;
        }
        position
    };
    move |span| advance_to(span.start)..advance_to(span.end)
}

fn chars(mut text: &str) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        let escape = match text.as_bytes() {
            [b'%', ..] => hex_escape(text, "%"),
            [b'\\', b'x', ..] => hex_escape(text, r"\x"),
            [b'\\', b'0', ..] => Some(('\0', 2)),
            [b'\\', b'\'', ..] => Some(('\'', 2)),
            [b'&', ..] => entity(text),
            _ => None,
        };
        let (char, length) = escape.or_else(|| decoded_chars(text).next())?;
        text = &text[length..];
        Some((char, length))
    })
}

/// Only the entities that can hide the syntax around a secret are decoded.
fn entity(text: &str) -> Option<(char, usize)> {
    const ENTITIES: [(&str, char); 9] = [
        ("&quot;", '"'),
        ("&#34;", '"'),
        ("&apos;", '\''),
        ("&#39;", '\''),
        ("&#039;", '\''),
        ("&#x27;", '\''),
        ("&lt;", '<'),
        ("&gt;", '>'),
        ("&amp;", '&'),
    ];
    let (name, char) = ENTITIES.iter().find(|(name, _)| text.starts_with(name))?;
    Some((*char, name.len()))
}

/// A character whose UTF-8 bytes are each written as `prefix` and two hex digits.
fn hex_escape(text: &str, prefix: &str) -> Option<(char, usize)> {
    let width = prefix.len() + 2;
    let mut bytes = [0; 4];
    for index in 0..bytes.len() {
        let digits = text.get(index * width..(index + 1) * width)?;
        hex::decode_to_slice(digits.strip_prefix(prefix)?, &mut bytes[index..=index]).ok()?;
        if let Ok(decoded) = str::from_utf8(&bytes[..=index]) {
            return Some((decoded.chars().next()?, (index + 1) * width));
        }
    }
    None
}
