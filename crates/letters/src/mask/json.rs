//! Secrets in valid JSON: whole values under a secret's name, and whatever its strings hold.

use std::borrow::Cow;

use super::{
    Secret, cards, escaped::escaped_span_mapper, found::Found, keys, name_value::NameValuePairs,
    scanner::Scanner,
};
use crate::json::{Json, decoded_chars, string_content, unescape};

/// `offset` is where `json` starts in the text that the spans refer to.
pub fn find(scanner: &mut Scanner, json: Json, offset: usize, secrets: &mut Found) {
    let mut tokens = json.tokens();
    let mut pairs = NameValuePairs::default();
    // The objects of a list repeat their keys, so those that proved harmless are not scanned again.
    let mut harmless_keys = [""; 32];
    while !secrets.is_past_limit()
        && let Some(token) = tokens.next()
    {
        let end = offset + tokens.position();
        let is_key = tokens.is_after_key();
        let mut is_secret_name = false;
        if let Some(content) = string_content(token) {
            let slot = content.len() + usize::from(token.as_bytes()[1]) * 5;
            let harmless = &mut harmless_keys[slot % harmless_keys.len()];
            if *harmless != token {
                let before = (secrets.len(), scanner.budgets());
                let text = unescape(content);
                let found = match &text {
                    Cow::Borrowed(text) => Some(scanner.find(text)),
                    Cow::Owned(text) => scanner.unescaped(text),
                };
                match found {
                    Some(found) if found.is_empty() => {}
                    Some(found) => secrets
                        .extend(in_string(token, found).map(|it| it.offset_by(end - token.len()))),
                    None => secrets.push(whole_value(token, end)),
                }
                is_secret_name = is_key && keys::is_secret_name(&text);
                if is_key && !is_secret_name && before == (secrets.len(), scanner.budgets()) {
                    *harmless = token;
                }
            }
        } else if is_number(token)
            && (cards::is_card_number(token.as_bytes()) && !scanner.known.not_cards.contains(token)
                || scanner.known.repeats.finds_any(token))
        {
            secrets.push(whole_value(token, end));
        }
        let mut hide =
            |value, end| secrets.extend(has_content(value).then(|| whole_value(value, end)));
        if (is_secret_name || is_key && pairs.names_a_secret(token))
            && let Some(value) = tokens.next_value()
        {
            hide(value, offset + tokens.position());
        } else if let Some((value, end)) = pairs.push(token, is_key, end) {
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
pub fn whole_value(value: &str, end: usize) -> Secret {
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
    let mut to_escaped_span = escaped_span_mapper(decoded_chars(&token[1..]));
    secrets.into_iter().map(move |Secret { span, quote }| {
        let quote = quote.replace('\\', r"\\").replace('"', r#"\""#);
        let span = to_escaped_span(span);
        Secret { span, quote }.offset_by(1)
    })
}
