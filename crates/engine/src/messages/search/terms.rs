//! What the index holds besides words. No word has a `=` in it.

use aws_lc_rs::digest::{SHA256, digest};

/// Terms are indexed by hash, so that one of any length fits the index.
pub fn term_hashes(terms: &[String]) -> Vec<i64> {
    terms.iter().map(|term| term_hash(term)).collect()
}

fn term_hash(term: &str) -> i64 {
    let digest = digest(&SHA256, term.as_bytes());
    i64::from_be_bytes(
        *digest
            .as_ref()
            .first_chunk()
            .expect("a digest has 32 bytes"),
    )
}

pub fn key_term(business_key: &str) -> String {
    format!("key={}", business_key.to_lowercase())
}

/// A key is found with or without a `#`, whichever way it is stored.
pub fn key_terms(key: &str) -> [i64; 2] {
    let bare = key.strip_prefix('#').unwrap_or(key);
    [bare, &format!("#{bare}")].map(|key| term_hash(&key_term(key)))
}

/// As the SQL function `term_set` reads it.
pub fn term_set(terms: &[String]) -> String {
    Vec::from_iter(terms.iter().map(|term| term_hash(term).to_string())).join(",")
}

/// The set of terms by which this text is found. None if it has no word.
pub fn word_terms(text: &str) -> Option<String> {
    Some(term_set(&nixie_letters::query_terms(text))).filter(|set| !set.is_empty())
}

pub fn group_term(message_group: &str) -> String {
    format!("group={message_group}")
}

/// A version, source or kind is a term itself. A field is found by the words of its value.
pub fn is_label(facet: &str) -> bool {
    facet.starts_with(char::is_alphabetic)
}

pub fn facet_terms(facet: &str) -> Vec<String> {
    match facet.split_once('=') {
        _ if is_label(facet) => vec![facet.into()],
        Some((_, value)) => nixie_letters::query_terms(value),
        None => vec![],
    }
}
