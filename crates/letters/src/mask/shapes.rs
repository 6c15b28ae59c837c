//! What tokens, ids, codes and official numbers look like.

use uuid::fmt::Hyphenated;

use super::words::{chunks, is_digits, is_word, odd_bytes, parts};
use crate::text::is_uuid;

const MIN_TOKEN_BYTES: usize = 16;
/// A name can have this much outside words only if it is an odd one.
const MIN_ODD_BYTES: usize = 6;
const MIN_SIGNATURE_BYTES: usize = 12;
/// The start of a signature tells enough.
pub const JUDGED_BYTES: usize = 128;
const MAX_CODE_BYTES: usize = 2048;
/// An IBAN with its spaces.
const MAX_IDENTITY_BYTES: usize = 42;

/// Long and random enough that nobody could guess it.
pub fn is_token(text: &str) -> bool {
    text.len() >= MIN_TOKEN_BYTES && is_random(text)
}

/// Of a token's length and no plain name, as the odd random token is that happens to have words in it.
pub fn could_be_token(text: &str) -> bool {
    text.len() >= MIN_TOKEN_BYTES
        && text.bytes().any(|byte| byte.is_ascii_uppercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        && text.bytes().any(|byte| byte.is_ascii_lowercase())
        && odd_bytes(text) >= MIN_ODD_BYTES
}

/// Whether a machine made it up, unlike `deliver_now`, `ORD-2026-000481` or the name of a file.
pub fn is_random(text: &str) -> bool {
    if !text.bytes().all(is_token_byte) || is_file(text) || is_digits(text) {
        return false;
    }
    let lettered = chunks(text).filter(|chunk| !is_digits(chunk));
    let odd: usize = lettered.map(odd_bytes).sum();
    odd >= MIN_ODD_BYTES && odd * 5 >= text.len() * 2
        || text.len() >= MIN_TOKEN_BYTES && is_hex(text)
        || is_uuid(text)
}

pub fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'~' | b'+' | b'/' | b'=')
}

/// Whether a random text has one of the forms in which records are named.
pub fn is_id(text: &str) -> bool {
    let has_prefix = |mark: char, is_letter: fn(&u8) -> bool| {
        text.rsplit_once(mark).is_some_and(|(prefix, rest)| {
            (2..=12).contains(&prefix.len())
                && prefix.bytes().all(|byte| is_letter(&byte) || byte == b'_')
                && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
    };
    let end = text.get(text.len().saturating_sub(Hyphenated::LENGTH)..);
    end.is_some_and(is_uuid)
        // ULIDs, tracking numbers and references
        || text.len() <= 26 && !text.bytes().any(|byte| byte.is_ascii_lowercase())
        // MongoDB's and Sidekiq's
        || text.len() == 24 && is_hex(text)
        || has_prefix('_', u8::is_ascii_lowercase)
        || has_prefix('-', u8::is_ascii_uppercase)
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        (2..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !is_digits(extension)
    })
}

/// For a value under a code's name: anything but a status, a sentence or a placeholder.
pub fn is_code(text: &str) -> bool {
    let is_sentence = || text.contains(' ') && parts(text).any(is_word);
    (4..=MAX_CODE_BYTES).contains(&text.len()) && !parts(text).all(is_word) && !is_sentence()
}

/// For a value under a name that codes of all sorts have: `482 916` or `K7Q2XP`, but not `SUMMER10` or `E1001`.
pub fn is_generated_code(text: &str) -> bool {
    if text.len() > 12 {
        return text.len() <= MAX_CODE_BYTES && is_token(text);
    }
    let is_mixed = || {
        chunks(text).any(|chunk| parts(chunk).count() >= 3)
            && text.bytes().any(|byte| byte.is_ascii_digit())
            && !parts(text).any(|part| part.len() > 3 && is_word(part))
    };
    is_numeric_code(text) || text.len() >= 5 && is_mixed()
}

pub fn is_numeric_code(text: &str) -> bool {
    match text.split_once([' ', '-']) {
        Some((one, other)) => {
            [one, other].into_iter().all(is_digits) && one.len() >= 3 && one.len() == other.len()
        }
        None => (4..=8).contains(&text.len()) && is_digits(text),
    }
}

/// A digest, alone or as in `t=1767225600,v1=…`. A person's or a method's signature is none.
pub fn is_signature(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(JUDGED_BYTES)];
    let mut pieces = start.split(['=', ',', ';', ':', '%', '"', ' ', '\r', '\n']);
    !start.contains("://")
        && pieces
            .any(|piece| piece.len() >= MIN_SIGNATURE_BYTES && is_random(piece) && !is_uuid(piece))
}

/// A government's or a bank's number, but not an amount or an application's own id, such as `ACC-10442`.
pub fn is_identity(text: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b" -./".contains(&byte);
    let is_labelled = |(label, _): (&str, &str)| {
        label.len() >= 3 && label.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let is_amount = |(whole, cents): (&str, &str)| is_digits(whole) && cents.len() <= 2;
    (5..=MAX_IDENTITY_BYTES).contains(&text.len())
        && text.bytes().all(is_part)
        && text.bytes().filter(u8::is_ascii_digit).count() >= 4
        && !text.split_once(['-', ' ']).is_some_and(is_labelled)
        && !text.split_once('.').is_some_and(is_amount)
        && !is_uuid(text)
}
