//! What a message can be found by. Each term is a keyed hash, so a dump confirms no guess.

use std::hash::Hasher;

use nixie_letters::MORE_FIELDS;

use crate::foundation::keys::{self, Keyring};

/// Its sign and lowest bit give its kind, as the schema says above `term_blocks`.
pub type Term = i64;

fn unlocked() -> &'static Keyring {
    keys::unlocked().expect("a process that searches or stores has its keys")
}

fn hash(kind: &str, text: &str) -> i64 {
    let mut hasher = unlocked().term_hasher();
    hasher.write(kind.as_bytes());
    hasher.write(text.as_bytes());
    hasher.finish() as i64
}

pub(super) fn is_word(term: Term) -> bool {
    term >= 0 && term & 1 == 0
}

/// One of [`nixie_letters::query_terms`].
pub fn word_term(word: &str) -> Term {
    hash("", word) & i64::MAX & !1
}

fn name(kind: &str, text: &str) -> Term {
    hash(kind, text) & i64::MAX | 1
}

fn fact(kind: &str, text: &str) -> Term {
    hash(kind, text) | i64::MIN
}

/// The terms by which this text is found.
pub fn word_terms(text: &str) -> Vec<Term> {
    let words = nixie_letters::query_terms(text);
    words.iter().map(|word| word_term(word)).collect()
}

pub fn key_term(business_key: &str) -> Term {
    name("key=", &business_key.to_lowercase())
}

/// A key is found with or without a `#`, whichever way it is stored.
pub fn key_terms(key: &str) -> [Term; 2] {
    let bare = key.strip_prefix('#').unwrap_or(key);
    [bare, &format!("#{bare}")].map(key_term)
}

/// The column `id_digest`, for an SQS id as someone typed it.
pub fn id_term(sqs_id: &str) -> i64 {
    unlocked().id_digest(&sqs_id.to_lowercase())
}

pub fn group_term(message_group: &str) -> Term {
    name("group=", message_group)
}

/// The words of a value at a `mask` pointer. No search asks for it.
pub fn secret_term(phrase: &str) -> Term {
    name("secret:", phrase)
}

/// The first word of such a value.
pub fn secret_start_term(word: &str) -> Term {
    name("secret start:", word)
}

/// What an arrival is still found by when its text is not indexed, as after it has expired.
pub fn identifying_terms<'a>(
    sqs_message_id: &str,
    business_keys: impl IntoIterator<Item = &'a str>,
) -> Vec<Term> {
    let mut terms = word_terms(sqs_message_id);
    for key in business_keys {
        terms.push(key_term(key));
        terms.extend(word_terms(key));
    }
    terms
}

/// As the SQL function `term_set` reads it.
pub fn term_set(terms: &[Term]) -> String {
    Vec::from_iter(terms.iter().map(Term::to_string)).join(",")
}

/// A version, source or kind is in the index. A field is found there by the words of its value.
pub fn facet_term(facet: &str) -> Term {
    match facet.starts_with(char::is_alphabetic) {
        true => name("", facet),
        false => fact("", facet),
    }
}

/// The facet's own term, with those that lead to it in the index.
pub fn facet_lookup(facet: &str) -> Vec<Term> {
    let own = facet_term(facet);
    let value = facet.split_once('=').filter(|_| own < 0);
    let mut terms = value.map_or_else(Vec::new, |(_, value)| word_terms(value));
    terms.push(own);
    terms
}

/// Every arrival has this whose text is indexed.
pub(super) fn readable_term() -> Term {
    fact("readable", "")
}

/// The payload has something at or below this pointer.
pub(super) fn within_term(pointer: &str) -> Term {
    fact("within:", pointer)
}

/// The payload has a value at this pointer.
pub(super) fn value_term(pointer: &str) -> Term {
    fact("value:", pointer)
}

/// The pointer itself, and each that it is below, up to the empty one.
pub(super) fn pointers_to(pointer: &str) -> impl Iterator<Item = &str> {
    let above = pointer.match_indices('/').map(|(end, _)| &pointer[..end]);
    above.chain([pointer])
}

/// All that a filter can ask about an arrival with these facets.
pub fn terms_of_facets(facets: &[String]) -> Vec<Term> {
    let (mut terms, mut previous) = (vec![readable_term()], None);
    for facet in facets {
        terms.push(facet_term(facet));
        let pointer = facet.split('=').next().unwrap_or_default();
        if facet != MORE_FIELDS && pointer.starts_with('/') && previous != Some(pointer) {
            terms.push(value_term(pointer));
            terms.extend(pointers_to(pointer).map(within_term));
            previous = Some(pointer);
        }
    }
    terms
}
