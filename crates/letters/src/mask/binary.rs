//! Secrets in decoded bytes, which can be text or a binary envelope with text in it.

use super::{
    names::{MAX_KEY_BYTES, is_key_byte, is_secret_name},
    scanner::Scanner,
};

const MIN_TEXT_RUN: usize = 7;

/// Most ids and hashes decode to bytes without any text, which need no further check.
pub fn has_text(bytes: &[u8]) -> bool {
    let mut runs = bytes.split(|byte| !matches!(byte, b' '..=b'~'));
    runs.any(|run| run.len() >= MIN_TEXT_RUN) || str::from_utf8(bytes).is_ok()
}

pub fn holds_secret(scanner: &mut Scanner, bytes: &[u8]) -> bool {
    let bytes = without_bom(bytes);
    let is_control = |char: char| char.is_ascii_control() && !char.is_ascii_whitespace();
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains(is_control)
    {
        return !scanner.find_standalone(text).is_empty();
    }
    // A JSON payload that follows its 32-bit length is read as JSON.
    let after_length = memchr::memrchr(0, bytes).map_or(0, |last| last + 1);
    let is_json = matches!(without_bom(&bytes[after_length..]), [b'{' | b'[', ..]);
    let (head, payload) = bytes.split_at(if is_json { after_length } else { bytes.len() });
    has_secret_header(head)
        || [head, without_bom(payload)]
            .iter()
            .any(|part| !scanner.find(&text_in(part)).is_empty())
}

/// The runs of UTF-8 that are long enough to hold a secret. Random bytes have few of them.
fn text_in(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().len() >= MIN_TEXT_RUN || chunk.invalid().is_empty() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().first().map(|_| char::REPLACEMENT_CHARACTER));
        }
    }
    text
}

/// .NET writes a byte order mark, which JSON does not allow.
fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Looks for a length byte, a secret's name of that length, and a value that is not empty.
fn has_secret_header(bytes: &[u8]) -> bool {
    bytes.iter().enumerate().any(|(index, &prefix)| {
        // MessagePack keeps a short string's length in the low bits.
        let length = usize::from(match prefix {
            0xa0..=0xbf => prefix & 0x1f,
            _ => prefix,
        });
        let Some((name, [next, ..])) = bytes[index + 1..].split_at_checked(length) else {
            return false;
        };
        (3..=MAX_KEY_BYTES).contains(&length)
            && !is_key_byte(prefix)
            && *next != 0
            && name.iter().copied().all(is_key_byte)
            && str::from_utf8(name).is_ok_and(is_secret_name)
    })
}
