//! Search terms. A message matches a query when it has all of the query's terms.
//!
//! Each word is a term. So is each pair of words joined by `-`, `.`, `@` or `+`, which keeps `SKU-12`
//! from finding a message that only has `SKU` and `12` somewhere, and so is a whole e-mail address.

use std::ops::Range;

use crate::{
    json::{Json, string_content, unescape},
    mask::Mask,
    text::digest,
};

/// A longer term is replaced by its digest.
const MAX_TERM_BYTES: usize = 128;

/// The terms that must all be among a message's terms for it to match `query`.
pub fn query_terms(query: &str) -> Vec<String> {
    terms(query)
}

pub(crate) fn letter_terms<'a>(
    masked_texts: impl IntoIterator<Item = &'a str>,
    mask: &Mask,
) -> Vec<String> {
    let mut text = String::new();
    for masked in masked_texts {
        push_decoded(masked, mask, &mut text);
    }
    terms(&text)
}

/// Masking leaves no escapes below its own limit on nested strings, which bounds this recursion.
fn push_decoded(text: &str, mask: &Mask, decoded: &mut String) {
    if text.contains('\\') {
        if let Some(json) = Json::parse_delimited(text) {
            for token in json.tokens() {
                push_decoded(
                    &unescape(string_content(token).unwrap_or(token)),
                    mask,
                    decoded,
                );
            }
            return;
        }
        // This is either JSON that was cut short or text such as `C:\temp`, so both forms are
        // indexed.
        if text.contains('"') {
            decoded.push_str(&mask.text(&unescape(text)));
            decoded.push(' ');
        }
    }
    decoded.push_str(text);
    decoded.push(' ');
}

fn terms(text: &str) -> Vec<String> {
    // Whether a sigma is final depends on its neighbours, which a query does not have.
    let text = text.to_lowercase().replace('ς', "σ");
    let mut terms = Vec::with_capacity(text.len() / 4);
    let mut words = words(&text).peekable();
    while let Some(mut word) = words.next() {
        let start = word.start;
        terms.push(&text[word.clone()]);
        while let Some(next) = words.next_if(|next| are_joined(&text, &word, next)) {
            terms.extend([&text[next.clone()], &text[word.start..next.end]]);
            word = next;
        }
        terms.extend(Some(&text[start..word.end]).filter(|whole| whole.contains('@')));
    }
    // Most comparisons end at the first bytes, which are quicker to compare as a number.
    let mut terms: Vec<_> = terms.into_iter().map(|it| (first_bytes(it), it)).collect();
    terms.sort_unstable();
    terms.dedup();
    let short = |(_, term): (u64, &str)| {
        if term.len() > MAX_TERM_BYTES {
            digest(&[term])
        } else {
            term.into()
        }
    };
    terms.into_iter().map(short).collect()
}

fn first_bytes(term: &str) -> u64 {
    let bytes = term.bytes().chain(std::iter::repeat(0)).take(8);
    bytes.fold(0, |number, byte| number << 8 | u64::from(byte))
}

fn are_joined(text: &str, word: &Range<usize>, next: &Range<usize>) -> bool {
    if next.start - word.end > 1 {
        return false;
    }
    let unspaced = [word, next].map(|word| text[word.clone()].starts_with(is_unspaced));
    matches!(
        (&text[word.end..next.start], unspaced),
        ("-" | "." | "@" | "+", [false, false]) | ("", [true, true])
    )
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find(is_word_char)?;
        let rest = &text[start..];
        let length = match rest.find(|c| !is_word_char(c) || is_unspaced(c)) {
            Some(0) => rest.ceil_char_boundary(1),
            length => length.unwrap_or(rest.len()),
        };
        position = start + length;
        Some(start..position)
    })
}

#[inline]
fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && is_letter_or_mark(c)
}

fn is_letter_or_mark(c: char) -> bool {
    c.is_alphanumeric() || pattern!(r"\p{Mark}").is_match(c.encode_utf8(&mut [0; 4]))
}

/// Thai, Lao, kana and Han do not mark where a word ends, so each character counts as one.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}
