//! Secrets in valid JSON: whole values under telling keys, and whatever its strings hold.

use std::borrow::Cow;

use super::{Secret, cards, escaped::respelled, keys, search::Search};
use crate::json::{Json, decoded_chars, string_content, unescape};

/// `offset` is where `json` starts in the text that the spans refer to.
pub fn find(search: &mut Search, json: Json, offset: usize, secrets: &mut Vec<Secret>) {
    let mut tokens = json.tokens();
    // The two tokens before this one, to see through `{"name": "password", "value": …}`.
    let mut before = ["", ""];
    while let Some(token) = tokens.next() {
        let end = offset + tokens.position();
        if let Some(content) = string_content(token) {
            let text = unescape(content);
            let found = match &text {
                Cow::Borrowed(text) => Some(search.find(text)),
                Cow::Owned(text) => search.unescaped(text),
            };
            match found {
                Some(found) if found.is_empty() => {}
                Some(found) => {
                    secrets.extend(in_string(token, found).map(|it| it.shifted(end - token.len())))
                }
                None => secrets.push(whole(token, end)),
            }
            if tokens.is_after_key()
                && (keys::is_telling(&text) || is_telling_pair(before, token))
                && let Some(value) = tokens.next_value()
                && !matches!(value, "null" | "true" | "false" | "\"\"" | "{}" | "[]")
            {
                secrets.push(whole(value, offset + tokens.position()));
            }
        } else if is_number(token)
            && (cards::is_card_number(token.as_bytes()) || search.configured.is_echoed_in(token))
        {
            secrets.push(whole(token, end));
        }
        before = [before[1], token];
    }
}

pub fn is_number(token: &str) -> bool {
    token.ends_with(|last: char| last.is_ascii_digit())
}

/// All of the JSON value that ends at `end`.
pub fn whole(value: &str, end: usize) -> Secret {
    let start = end - value.len();
    match string_content(value) {
        Some(_) => (start + 1..end - 1).into(),
        None => Secret {
            span: start..end,
            quote: "\"".into(),
        },
    }
}

/// Where the secrets of a string's decoded content stand in its token. They must be in order.
pub fn in_string(
    token: &str,
    secrets: impl IntoIterator<Item = Secret>,
) -> impl Iterator<Item = Secret> {
    let mut respell = respelled(decoded_chars(&token[1..]));
    secrets.into_iter().map(move |Secret { span, quote }| {
        let quote = quote.replace('\\', r"\\").replace('"', r#"\""#);
        let span = respell(span);
        Secret { span, quote }.shifted(1)
    })
}

fn is_telling_pair([label, name]: [&str; 2], key: &str) -> bool {
    key.eq_ignore_ascii_case("\"value\"")
        && ["\"name\"", "\"key\""]
            .iter()
            .any(|known| label.eq_ignore_ascii_case(known))
        && keys::is_telling(name)
}
