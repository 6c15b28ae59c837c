//! Secrets in valid JSON: whole values under telling keys, and whatever its strings hold.

use std::borrow::Cow;

use super::{Secret, cards, escaped::respelled, keys, pairs::Pairs, search::Search};
use crate::json::{Json, decoded_chars, string_content, unescape};

/// `offset` is where `json` starts in the text that the spans refer to.
pub fn find(search: &mut Search, json: Json, offset: usize, secrets: &mut Vec<Secret>) {
    let mut tokens = json.tokens();
    let mut pairs = Pairs::default();
    while let Some(token) = tokens.next() {
        let end = offset + tokens.position();
        let is_key = tokens.is_after_key();
        let mut is_telling = false;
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
            is_telling = is_key && keys::is_telling(&text);
        } else if is_number(token)
            && (cards::is_card_number(token.as_bytes()) && !search.known.spared.contains(token)
                || search.known.echoes.are_in(token))
        {
            secrets.push(whole(token, end));
        }
        let mut hide = |value, end| secrets.extend(has_content(value).then(|| whole(value, end)));
        if (is_telling || is_key && pairs.names_a_secret(token))
            && let Some(value) = tokens.next_value()
        {
            hide(value, offset + tokens.position());
        } else if let Some((value, end)) = pairs.pass(token, is_key, end) {
            hide(value, end);
        }
    }
}

fn has_content(value: &str) -> bool {
    !matches!(value, "null" | "true" | "false" | "\"\"" | "{}" | "[]")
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
