//! Makes text fit to store and to show.

use md5::{Digest, Md5};
use uuid::{Uuid, fmt::Hyphenated};

pub const MAX_LINE_CHARS: usize = 200;
pub const MAX_FIELD_BYTES: usize = 512;
const MAX_KEY_END_BYTES: usize = 256;

/// The start of `text`, free of the NUL that Postgres refuses.
pub fn bounded(text: &str, max_bytes: usize) -> String {
    let end = text.floor_char_boundary(max_bytes);
    let mut start = text[..end].replace('\0', " ");
    if end < text.len() {
        start.push('…');
    }
    start
}

/// The end of `text`.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// As much of a key as is read again for each value under it, which keeps the time linear.
pub fn key_end(key: &str) -> &str {
    tail(key, MAX_KEY_END_BYTES)
}

/// The start of `text`, with one space for each run of whitespace or control characters.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut chars = words
        .filter(|word| !word.is_empty())
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut line = String::with_capacity(max_chars);
    line.extend(chars.by_ref().take(max_chars));
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Sixteen hex digits that are the same on every machine and in every release.
pub fn digest(parts: &[&str]) -> String {
    let mut md5 = Md5::new();
    for part in parts {
        md5.update((part.len() as u64).to_be_bytes());
        md5.update(part);
    }
    hex::encode(&md5.finalize()[..8])
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Only in its usual form, with hyphens.
pub fn is_uuid(text: &str) -> bool {
    text.len() == Hyphenated::LENGTH && Uuid::try_parse(text).is_ok()
}
