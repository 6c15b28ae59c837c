//! What the index holds besides words. No word has a `=` in it.

use aws_lc_rs::digest::{SHA256, digest};

/// Terms are indexed by hash, so that one of any length fits the index.
pub fn term_hashes(terms: &[String]) -> Vec<i64> {
    let hash = |term: &String| {
        let digest = digest(&SHA256, term.as_bytes());
        i64::from_be_bytes(
            *digest
                .as_ref()
                .first_chunk()
                .expect("a digest has 32 bytes"),
        )
    };
    terms.iter().map(hash).collect()
}

pub fn key_term(business_key: &str) -> String {
    format!("key={}", business_key.to_lowercase())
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
