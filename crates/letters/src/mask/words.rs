//! Tells words from credentials.

/// What an error or a person writes after `password:` when no value follows.
#[rustfmt::skip]
const PROSE: [&str; 32] = [
    "required", "missing", "invalid", "expired", "must", "should", "cannot", "is", "not", "no", "yes",
    "too", "the", "this", "field", "expected", "string", "value", "incorrect", "failed", "revoked",
    "rejected", "timeout", "unauthorized", "forbidden", "denied", "empty", "malformed", "unknown",
    "unavailable", "throttled", "eof",
];

pub fn is_prose(word: &str) -> bool {
    is_among(word, &PROSE)
}

pub fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// A word as prose would write it, which a generated credential hardly ever is.
pub fn is_plain_word(word: &str) -> bool {
    let mut letters = word.bytes();
    word.len() < 16
        && letters
            .next()
            .is_some_and(|first| first.is_ascii_alphabetic())
        && letters.all(|letter| letter.is_ascii_lowercase())
}
