//! Replaces secrets with `[masked]`, and leaves every other byte as it is.

mod assignments;
mod cards;
mod credentials;
mod json;
mod keys;
mod xml;

use std::{borrow::Cow, cmp::Reverse, ops::Range};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{Attribute, AttributeValue, Letter, json::Json};

pub const MASKED: &str = "[masked]";

/// Borrows when there is no secret. Valid JSON stays valid, and so does JSON held in its strings.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = secrets(text);
    if secrets.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    let mut position = 0;
    for Secret { span, quote } in secrets {
        masked.extend([&text[position..span.start], &quote, MASKED, &quote]);
        position = span.end;
    }
    masked.push_str(&text[position..]);
    if masked == text {
        text.into()
    } else {
        masked.into()
    }
}

/// An attribute's value for display, masked by its name and by its content. Binary is base64.
pub fn mask_attribute(name: &str, attribute: &Attribute) -> String {
    match &attribute.value {
        _ if keys::is_telling(name) => MASKED.into(),
        AttributeValue::Text(text) => mask(text).into_owned(),
        AttributeValue::Binary(bytes) if find(&String::from_utf8_lossy(bytes), 0).is_empty() => {
            BASE64_STANDARD.encode(bytes)
        }
        AttributeValue::Binary(_) => MASKED.into(),
    }
}

/// The letter with its body and its attributes' values masked, and those values as text.
pub fn mask_letter(letter: &Letter) -> Letter {
    let attributes = letter.attributes.iter().map(|(name, attribute)| {
        let value = AttributeValue::Text(mask_attribute(name, attribute));
        (
            name.clone(),
            Attribute {
                data_type: attribute.data_type.clone(),
                value,
            },
        )
    });
    let system = letter
        .system
        .iter()
        .map(|(name, value)| (name.clone(), mask(value).into_owned()));
    Letter {
        body: mask(&letter.body).into_owned(),
        attributes: attributes.collect(),
        system: system.collect(),
    }
}

pub struct Secret {
    pub span: Range<usize>,
    /// Goes around the mask where that takes the place of a JSON value which was not a string.
    pub quote: String,
}

impl From<Range<usize>> for Secret {
    fn from(span: Range<usize>) -> Self {
        Self {
            span,
            quote: String::new(),
        }
    }
}

/// In order and without overlap.
pub fn secrets(text: &str) -> Vec<Secret> {
    find(text, 0)
}

/// `nesting` counts the JSON strings around `text`.
fn find(text: &str, nesting: usize) -> Vec<Secret> {
    if let Some(json) = Json::parse_delimited(text) {
        let indent = text.len() - text.trim_ascii_start().len();
        return json::find(json, indent, nesting);
    }
    let mut secrets = Vec::new();
    assignments::find(text, &mut secrets);
    xml::find(text, &mut secrets);
    credentials::find(text, &mut secrets);
    cards::find(text, &mut secrets);
    secrets.sort_by_key(|secret| (secret.span.start, Reverse(secret.span.end)));
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    secrets
}

/// A word as prose would write it, which a generated credential hardly ever is.
fn is_plain_word(word: &str) -> bool {
    let mut letters = word.bytes();
    word.len() < 16
        && letters
            .next()
            .is_some_and(|first| first.is_ascii_alphabetic())
        && letters.all(|letter| letter.is_ascii_lowercase())
}
