//! Decodes string escapes. A lone surrogate becomes U+FFFD, and a stray backslash stays.

use std::borrow::Cow;

pub fn unescape(escaped: &str) -> Cow<'_, str> {
    if !escaped.contains('\\') {
        return escaped.into();
    }
    let mut decoded = String::with_capacity(escaped.len());
    decoded.extend(decoded_chars(escaped).map(|(char, _)| char));
    decoded.into()
}

/// Each decoded character, and its length in `escaped`.
pub fn decoded_chars(mut escaped: &str) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        let (char, length) = match escaped.chars().next()? {
            '\\' => escape(escaped).unwrap_or(('\\', 1)),
            plain => (plain, plain.len_utf8()),
        };
        escaped = &escaped[length..];
        Some((char, length))
    })
}

fn escape(text: &str) -> Option<(char, usize)> {
    let char = match *text.as_bytes().get(1)? {
        b'u' => return unicode_escape(text),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        itself @ (b'"' | b'\\' | b'/') => itself.into(),
        _ => return None,
    };
    Some((char, 2))
}

fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let units = [unit(0)?].into_iter().chain(unit(6));
    let char = char::decode_utf16(units)
        .next()?
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((char, 6 * char.len_utf16()))
}
