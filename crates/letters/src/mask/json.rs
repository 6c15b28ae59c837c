//! Secrets in valid JSON: whole values under telling keys, and whatever its strings hold.

use super::{Secret, cards, keys};
use crate::json::{Json, decoded_chars, string_content, unescape};

/// A string that still has escapes inside this many others is masked unread.
const MAX_NESTING: usize = 8;

/// `offset` is where `json` starts in the text that the spans refer to.
pub fn find(json: Json, offset: usize, nesting: usize) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut tokens = json.tokens();
    // The two tokens before this one, to see through `{"name": "password", "value": …}`.
    let mut before = ["", ""];
    while let Some(token) = tokens.next() {
        let end = offset + tokens.position();
        if let Some(content) = string_content(token) {
            find_in_string(content, end - 1 - content.len(), nesting, &mut secrets);
            if tokens.is_after_key()
                && (keys::is_telling(&unescape(content)) || is_telling_pair(before, token))
                && let Some(value) = tokens.next_value()
                && !matches!(value, "null" | "true" | "false" | "\"\"" | "{}" | "[]")
            {
                secrets.push(whole(value, offset + tokens.position()));
            }
        } else if cards::is_card_number(token.as_bytes()) {
            secrets.push(whole(token, end));
        }
        before = [before[1], token];
    }
    secrets
}

fn is_telling_pair([label, name]: [&str; 2], key: &str) -> bool {
    key.eq_ignore_ascii_case("\"value\"")
        && ["\"name\"", "\"key\""]
            .iter()
            .any(|known| label.eq_ignore_ascii_case(known))
        && keys::is_telling(name)
}

fn whole(value: &str, end: usize) -> Secret {
    let start = end - value.len();
    match string_content(value) {
        Some(_) => (start + 1..end - 1).into(),
        None => Secret {
            span: start..end,
            quote: "\"".into(),
        },
    }
}

/// Looks at the decoded string, then maps what it found back onto the escaped one.
fn find_in_string(escaped: &str, start: usize, nesting: usize, secrets: &mut Vec<Secret>) {
    if nesting >= MAX_NESTING && escaped.contains('\\') {
        return secrets.push((start..start + escaped.len()).into());
    }
    let mut chars = decoded_chars(escaped);
    let (mut decoded_position, mut position) = (0, start);
    let mut advance_to = |target| {
        while decoded_position < target
            && let Some((char, length)) = chars.next()
        {
            decoded_position += char.len_utf8();
            position += length;
        }
        position
    };
    for Secret { span, quote } in super::find(&unescape(escaped), nesting + 1) {
        let quote = quote.replace('\\', r"\\").replace('"', r#"\""#);
        secrets.push(Secret {
            span: advance_to(span.start)..advance_to(span.end),
            quote,
        });
    }
}
