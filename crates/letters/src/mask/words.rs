//! Tells words from credentials.

use crate::class::rare_pairs;

/// Any letters can be an acronym or a short word.
const MAX_ACRONYM_BYTES: usize = 5;

/// Alone or within a code such as `rate_limit_exceeded`.
#[rustfmt::skip]
const STATUSES: &[&str] = &[
    "error", "err", "exception", "failed", "failure", "invalid", "expired", "revoked", "required", "missing", "denied",
    "rejected", "refused", "declined", "forbidden", "unauthorized", "unauthenticated", "unavailable", "unreachable",
    "unsupported", "unknown", "unexpected", "insufficient", "incorrect", "malformed", "mismatch", "timeout", "throttled",
    "throttling", "exceeded", "exhausted", "aborted", "cancelled", "canceled", "conflict", "pending", "locked", "disabled",
    "suspended", "inactive", "blocked", "reused", "compromised", "breached", "weak", "blank", "stale", "errno",
    "limited", "pwned",
];
/// Unlike a status, they say nothing within a longer name.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "must", "should", "cannot", "is", "not", "no", "yes", "too", "the", "this", "field", "expected", "string", "value",
    "empty", "eof",
];

pub fn is_status(word: &str) -> bool {
    is_among(word, STATUSES)
}

/// What an error or a person writes after `password:` when no value follows.
pub fn is_prose(word: &str) -> bool {
    is_among(word, FILLERS) || is_status(word)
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

/// Whether a text is words and small numbers, in any style: `at least 8`, `invalid_grant`, `AccessDenied`.
pub fn is_wording(text: &str) -> bool {
    let term = pattern!(r"(?i-u)^(v[0-9]{1,2}|s3|ec2|k8s|oauth2|x509|2fa)$");
    let mut acronym_bytes = 0;
    let has_only_words = chunks(text).all(|chunk| match chunk.len() {
        length if is_digits(chunk) => length <= 3,
        _ if chunk.bytes().any(|byte| byte.is_ascii_digit()) => term.is_match(chunk),
        length if length <= 3 || odd_bytes(chunk) * 2 < length => true,
        length => {
            acronym_bytes += length;
            length <= MAX_ACRONYM_BYTES
        }
    });
    // A licence key is nothing but such groups.
    has_only_words && (acronym_bytes <= MAX_ACRONYM_BYTES || acronym_bytes * 2 < text.len())
}

/// How much of a text is outside words. A run of digits counts little, because dates and serial numbers have them.
pub fn odd_bytes(text: &str) -> usize {
    let odd = parts(text).filter(|part| !is_word(part));
    odd.map(|part| match is_digits(part) {
        true => part.len().min(2),
        false => part.len(),
    })
    .sum()
}

/// Whether one of [`parts`] could be spoken.
pub fn is_word(part: &str) -> bool {
    part.len() >= 3 && !is_digits(part) && rare_pairs(part) * 4 < part.len()
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The runs of ASCII letters and digits.
pub fn chunks(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric())
        .filter(|chunk| !chunk.is_empty())
}

/// The words and numbers of a name in any style: `XMLHttp_v2` has `XML`, `Http`, `v` and `2`.
pub fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    fn count(bytes: &[u8], is_counted: fn(&u8) -> bool) -> usize {
        bytes.iter().take_while(|&byte| is_counted(byte)).count()
    }
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|char: char| !char.is_ascii_alphanumeric());
        let bytes = text.as_bytes();
        let capitals = count(bytes, u8::is_ascii_uppercase);
        let length = match (capitals, count(&bytes[capitals..], u8::is_ascii_lowercase)) {
            (0, 0) => count(bytes, u8::is_ascii_digit),
            (2.., 1..) => capitals - 1,
            (_, small) => capitals + small,
        };
        let (part, rest) = text.split_at(length);
        text = rest;
        (length > 0).then_some(part)
    })
}

/// One spelling for every style: `signInCode` and `SIGN_IN code` are both `sign-in-code`.
pub fn hyphenated<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::with_capacity(64);
    for text in texts {
        joined.extend(parts(text).flat_map(|part| [part, "-"]));
    }
    joined.pop();
    joined.make_ascii_lowercase();
    joined
}
