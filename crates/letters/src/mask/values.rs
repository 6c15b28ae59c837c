//! Where a value ends in free text.

use super::{
    names::{MAX_KEY_BYTES, is_key_byte},
    shapes::{JUDGED_BYTES, is_signature, is_token_byte},
};

const MAX_SIGNATURE_BYTES: usize = 4096;
const MAX_GROUP_BYTES: usize = 4;

/// A quote and the backslashes before it, which tell how many strings it is nested in.
#[derive(Clone, Copy)]
pub struct Quote {
    mark: u8,
    backslashes: usize,
}

impl Quote {
    pub fn opening(text: &str) -> Option<Self> {
        let backslashes = text.bytes().take_while(|&byte| byte == b'\\').count();
        let mark = *text
            .as_bytes()
            .get(backslashes)
            .filter(|mark| b"\"'`".contains(mark))?;
        Some(Self { mark, backslashes })
    }

    pub fn len(self) -> usize {
        self.backslashes + 1
    }

    /// Up to the quote that closes this one, or all of a text that was cut short.
    pub fn content_length(self, text: &str) -> usize {
        let mut backslashes = 0;
        for (index, byte) in text.bytes().enumerate() {
            if byte == self.mark && backslashes % (2 * self.len()) == self.backslashes {
                return index - self.backslashes;
            }
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        }
        text.len()
    }
}

/// The length of an unquoted value, with any brackets and quotes inside it, as in `Secret('a b')`.
pub fn bare_length(text: &str) -> usize {
    let (mut position, mut depth) = (0, 0_usize);
    while let Some(char) = text[position..].chars().next() {
        let rest = &text[position + char.len_utf8()..];
        let is_string_prefix = matches!(&text[..position], "b" | "u" | "r");
        if (depth > 0 || is_string_prefix)
            && let Some(quote) = Quote::opening(&text[position..])
        {
            let content = position + quote.len();
            position = text
                .len()
                .min(content + quote.content_length(&text[content..]) + quote.len());
            continue;
        }
        // Punctuation can be part of a password, so it only ends one where no more of it follows.
        let ends = match char {
            '{' | '[' | '(' => {
                depth += 1;
                false
            }
            '}' | ']' | ')' if depth > 0 => {
                depth -= 1;
                false
            }
            _ if depth > 0 => false,
            '&' | ';' | ',' => {
                starts_with_key(rest)
                    || rest
                        .chars()
                        .next()
                        .is_none_or(|next| next.is_whitespace() || "\"'\\".contains(next))
            }
            '}' | ']' | ')' | '"' | '\'' | '.' => !rest.starts_with(char::is_alphanumeric),
            '<' => rest.starts_with('/'),
            '\\' => rest.starts_with(['"', 'n', 'r']),
            _ => char.is_whitespace(),
        };
        if ends {
            break;
        }
        // A run of backslashes is passed at once, or looking for a quote after each would be quadratic.
        position = text.len()
            - if char == '\\' {
                rest.trim_start_matches('\\').len()
            } else {
                rest.len()
            };
    }
    position
}

/// The length of a code or an official number, which can be printed in groups: `482 916`, `123.456.789-09`.
pub fn grouped_length(text: &str) -> usize {
    let (mut rest, mut group) = (text.as_bytes(), 0);
    loop {
        group = match rest {
            [byte, ..] if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') => group + 1,
            [b'.' | b'/', next, ..] if next.is_ascii_alphanumeric() => 0,
            [b' ', b'0'..=b'9', ..] if group <= MAX_GROUP_BYTES => 0,
            _ => return text.len() - rest.len(),
        };
        rest = &rest[1..];
    }
}

/// The length of a signature with what leads up to it, as in `t=1767225600,v1=…`, or 0.
pub fn signature_length(text: &str) -> usize {
    let start = |limit: usize| {
        let is_part = |&byte: &u8| is_token_byte(byte) || matches!(byte, b',' | b';' | b':');
        &text[..text.bytes().take(limit).take_while(is_part).count()]
    };
    if !is_signature(start(JUDGED_BYTES)) {
        return 0;
    }
    let mut signature = start(MAX_SIGNATURE_BYTES);
    while let Some((head, last)) = signature.rsplit_once([',', ';', ':'])
        && !is_signature(last)
    {
        signature = head;
    }
    signature.trim_end_matches('.').len()
}

pub fn starts_with_key(text: &str) -> bool {
    let length = text
        .bytes()
        .take(MAX_KEY_BYTES)
        .take_while(|&byte| is_key_byte(byte) || byte == b' ')
        .count();
    length > 0 && text[length..].starts_with(['=', ':'])
}
