//! Search terms. A message matches a query when it has all of the query's terms.
//!
//! Each word is a term. So is each pair of words joined by `-`, `.`, `@` or `+`, which keeps `SKU-12`
//! from finding a message that only has `SKU` and `12` somewhere, and so is a whole e-mail address.
//!
//! A UUID is one word, and is also found by its first or last group. Its short groups would match other numbers.
//!
//! An underscore is part of its word, which keeps `invalid_grant` exact and a snake_case key to one term. A message is
//! also found by a part between underscores that has a digit, as `invoice_61017.pdf` is by `61017`.

use std::{collections::BTreeSet, fmt, ops::Range};

use crate::{
    json::{Json, string_content, unescape},
    mask::Mask,
    text::digest,
};

/// A longer term is replaced by its digest.
const MAX_TERM_BYTES: usize = 128;
const MIN_PART_BYTES: usize = 3;
const UUID_BYTES: usize = uuid::fmt::Hyphenated::LENGTH;

/// The terms that must all be among a message's terms for it to match `query`.
pub fn query_terms(query: &str) -> Vec<String> {
    let mut terms = BTreeSet::new();
    let mut take = |term: &str| _ = terms.insert(term.to_owned());
    cut(&Terms::of(query.into()).0, None, &mut |term: &str| {
        take_bounded(term, &mut take)
    });
    terms.into_iter().collect()
}

/// The terms by which a text is found.
pub fn text_terms(text: &str) -> Vec<String> {
    Terms::of(text.into()).to_vec()
}

/// A text in lower case, from which its terms are cut when they are wanted.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Terms(String);

impl fmt::Debug for Terms {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.to_vec()).finish()
    }
}

impl Terms {
    fn of(mut text: String) -> Self {
        if text.is_ascii() {
            text.make_ascii_lowercase();
            return Self(text);
        }
        // Whether a sigma is final depends on its neighbours, which a query does not have.
        Self(text.to_lowercase().replace('ς', "σ"))
    }

    /// Gives each term as often as it occurs.
    pub fn for_each(&self, mut take: impl FnMut(&str)) {
        cut(&self.0, self.0.find('_'), &mut |term: &str| {
            take_bounded(term, &mut take)
        });
    }

    /// In order, and each once.
    pub fn to_vec(&self) -> Vec<String> {
        let mut terms = Vec::new();
        self.for_each(|term| terms.push(term.to_owned()));
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}

pub(crate) fn letter_terms<'a>(
    masked_texts: impl IntoIterator<Item = &'a str>,
    mask: &Mask,
) -> Terms {
    let mut text = String::new();
    for masked in masked_texts {
        push_decoded(masked, mask, &mut text);
    }
    Terms::of(text)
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

/// `underscore` is where the text has its first, or `None` to leave the parts between them out.
fn cut(text: &str, mut underscore: Option<usize>, take: &mut impl FnMut(&str)) {
    let mut words = words(text).peekable();
    while let Some(mut word) = words.next() {
        let (start, mut is_address) = (word.start, false);
        take_word(&text[word.clone()], take);
        while let Some(next) = words.next_if(|next| are_joined(text, &word, next)) {
            take_word(&text[next.clone()], take);
            take(&text[word.start..next.end]);
            is_address |= text.as_bytes()[word.end] == b'@';
            word = next;
        }
        let joined = &text[start..word.end];
        if is_address {
            take(joined);
        }
        if underscore.is_some_and(|at| at < word.end) {
            underscore = text[word.end..].find('_').map(|at| word.end + at);
            // Part of an address is somebody else's address.
            if !is_address && has_digit(joined) {
                for part in joined.split('_') {
                    if part.len() >= MIN_PART_BYTES && has_digit(part) {
                        cut(part, None, take);
                    }
                }
            }
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn take_bounded(term: &str, take: &mut impl FnMut(&str)) {
    match term.len() {
        ..=MAX_TERM_BYTES => take(term),
        _ => take(&digest(&[term])),
    }
}

fn take_word(word: &str, take: &mut impl FnMut(&str)) {
    take(word);
    if starts_with_uuid(word) {
        take(&word[..8]);
        take(&word[UUID_BYTES - 12..]);
    }
}

fn starts_with_uuid(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.len() >= UUID_BYTES
        && bytes[8] == b'-'
        && uuid::Uuid::try_parse_ascii(&bytes[..UUID_BYTES]).is_ok()
        && !text[UUID_BYTES..].starts_with(|c| is_word_char(c) && !is_unspaced(c))
}

fn are_joined(text: &str, word: &Range<usize>, next: &Range<usize>) -> bool {
    let is_spaced = |word: &Range<usize>| !text[word.start..].starts_with(is_unspaced);
    match &text.as_bytes()[word.end..next.start] {
        b"-" | b"." | b"@" | b"+" => is_spaced(word) && is_spaced(next),
        b"" => !is_spaced(word) && !is_spaced(next),
        _ => false,
    }
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find(is_word_char)?;
        let rest = &text[start..];
        let length = match rest.find(|c| !is_word_char(c) || is_unspaced(c)) {
            Some(0) => rest.ceil_char_boundary(1),
            Some(8) if starts_with_uuid(rest) => UUID_BYTES,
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
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}
