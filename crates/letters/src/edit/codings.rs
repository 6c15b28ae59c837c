//! Writes a JSON string, base64, gzip and zlib in the manner of the text that they replace.

use std::{collections::HashMap, io::Write};

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use flate2::{Compression, GzBuilder, bufread::GzDecoder, write::ZlibEncoder};

use crate::json::{decoded_chars, string_content, unescape};

/// The string token `old` with another content. Only the part between the first change and the last is written
/// again, with the escapes that `old` uses.
pub fn string(old: &str, content: &str) -> Option<String> {
    let escaped = string_content(old)?;
    let before = unescape(escaped);
    let head = shared_bytes(before.chars().zip(content.chars()));
    let [old_rest, new_rest] = [&before[head..], &content[head..]].map(|rest| rest.chars().rev());
    let tail = shared_bytes(old_rest.zip(new_rest));

    let (mut spellings, mut decoded, mut position) = (HashMap::new(), 0_usize, 0_usize);
    let (mut start, mut end) = (0, 0);
    for (char, length) in decoded_chars(escaped) {
        spellings
            .entry(char)
            .or_insert(&escaped[position..position + length]);
        (decoded, position) = (decoded + char.len_utf8(), position + length);
        if decoded <= head {
            start = position;
        }
        if decoded <= before.len() - tail {
            end = position;
        }
    }
    let mut token = format!("\"{}", &escaped[..start]);
    for char in content[head..content.len() - tail].chars() {
        match spellings.get(&char) {
            Some(spelling) => token.push_str(spelling),
            None if matches!(char, '"' | '\\' | '\0'..='\u{1f}') => {
                token.push_str(string_content(&serde_json::to_string(&char).ok()?)?);
            }
            None => token.push(char),
        }
    }
    token.extend([&escaped[end..], "\""]);
    Some(token)
}

fn shared_bytes(pairs: impl Iterator<Item = (char, char)>) -> usize {
    let shared = pairs.take_while(|(old, new)| old == new);
    shared.map(|(char, _)| char.len_utf8()).sum()
}

/// `bytes` with the alphabet, padding and line breaks of `old`. Where that does not show them, there is padding, and
/// the alphabet is the URL-safe one only if there is none, as libraries pair them.
pub fn base64(old: &str, bytes: &[u8]) -> String {
    let lines = old.trim_ascii();
    let count = (lines.bytes().filter(|byte| !byte.is_ascii_whitespace())).count();
    let is_padded = count.is_multiple_of(4);
    let is_url_safe = lines.contains(['-', '_']) || !is_padded && !lines.contains(['+', '/']);
    let alphabet = match is_url_safe {
        true => &alphabet::URL_SAFE,
        false => &alphabet::STANDARD,
    };
    let config = GeneralPurposeConfig::new().with_encode_padding(is_padded);
    let digits = GeneralPurpose::new(alphabet, config).encode(bytes);

    let (width, line_end) = match lines.find(['\r', '\n']) {
        Some(width) if lines[width..].starts_with("\r\n") => (width, "\r\n"),
        Some(width) => (width, &lines[width..=width]),
        None => (digits.len().max(1), ""),
    };
    let starts = (0..digits.len()).step_by(width);
    let new_lines = starts.map(|start| &digits[start..digits.len().min(start + width)]);
    let indent = &old[..old.len() - old.trim_ascii_start().len()];
    let ending = &old[old.trim_ascii_end().len()..];
    format!(
        "{indent}{}{ending}",
        Vec::from_iter(new_lines).join(line_end)
    )
}

/// With the time and name of `old`, so that the same edit always gives the same bytes.
pub fn gzip(old: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
    let decoder = GzDecoder::new(old);
    let header = decoder.header()?;
    let mut builder = GzBuilder::new()
        .mtime(header.mtime())
        .operating_system(header.operating_system());
    if let Some(name) = header.filename() {
        builder = builder.filename(name);
    }
    if let Some(comment) = header.comment() {
        builder = builder.comment(comment);
    }
    let mut encoder = builder.write(Vec::new(), Compression::default());
    encoder.write_all(bytes).ok()?;
    encoder.finish().ok()
}

pub fn zlib(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).ok()?;
    encoder.finish().ok()
}
