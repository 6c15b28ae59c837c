//! Codes, signatures and official numbers after their names in free text. Unlike a credential, each has a shape.

use std::ops::Range;

use super::{
    known::KnownSecrets,
    names::Name,
    shapes::{is_numeric_code, is_token},
    topics::Topic,
    values::{Quote, grouped_length, signature_length},
};
use crate::text::tail;

/// How far before a bare `code` the text is read for what it is about.
const REACH_BYTES: usize = 96;
/// A shorter one is as likely an error's.
const MIN_CODE_BYTES: usize = 6;

/// Where the secret stands in `value`. `before` is the text up to the sign, and so ends with the name.
pub fn secret(known: &KnownSecrets, name: Name, before: &str, value: &str) -> Option<Range<usize>> {
    let listed = value.strip_prefix(['[', '(']).unwrap_or(value);
    let bare = &listed[Quote::opening(listed).map_or(0, Quote::len)..];
    let length = match name {
        Name::Signature => signature_length(bare),
        Name::Code | Name::PossibleCode | Name::Identity => grouped_length(bare),
        _ => return None,
    };
    let (start, text) = (value.len() - bare.len(), &bare[..length]);
    let is_secret = match name {
        Name::PossibleCode => is_one_time(before, text) && !known.spared.has(text),
        _ => known.hides(name, text),
    };
    is_secret.then_some(start..start + length)
}

fn is_one_time(before: &str, code: &str) -> bool {
    // OAuth's, in a form.
    if before.ends_with("&code") && is_token(code) {
        return true;
    }
    code.len() >= MIN_CODE_BYTES && is_numeric_code(code) && {
        let topic = Topic::of([tail(before, REACH_BYTES)]);
        topic.is_private() && !topic.public_code
    }
}
