//! Tells a generated word such as `ord_8Kx2mQ` from a name such as `address_line2` or `S3Client`.
//!
//! One id taken for a name splits its class, while two causes merge only if both of their names are
//! taken for ids. So a word in doubt is an id.

use std::{borrow::Cow, ops::Range};

use super::{
    randomness::{has_only_words, is_camel_case, is_mixed_case, is_random, rare_pairs},
    vocabulary::is_wording,
};

const ID: &str = "<id>";

/// The runs of letters, digits, underscores and inner hyphens that could be ids. Plain words are
/// skipped here for speed.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let is = move |position: usize, test: fn(&u8) -> bool| bytes.get(position).is_some_and(test);
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = end + bytes[end..].iter().position(u8::is_ascii_alphanumeric)?;
            end = start + 1;
            end += bytes[end..]
                .iter()
                .take_while(|byte| byte.is_ascii_lowercase())
                .count();
            let plain_end = end;
            while let Some(byte) = bytes.get(end) {
                let joins = match byte {
                    b'-' => is(end + 1, |next| {
                        next.is_ascii_alphanumeric() || b"_-".contains(next)
                    }),
                    b'.' | b',' => {
                        is(start, u8::is_ascii_digit)
                            && is(end - 1, u8::is_ascii_digit)
                            && is(end + 1, u8::is_ascii_digit)
                    }
                    _ => byte.is_ascii_alphanumeric() || *byte == b'_',
                };
                if !joins {
                    break;
                }
                end += 1;
            }
            if end > plain_end || is(start, u8::is_ascii_digit) || is_random(&text[start..end]) {
                return Some(start..end);
            }
        }
    })
}

/// The placeholder for `word`, or `None` if it stays.
pub fn mark(word: &str) -> Option<Cow<'static, str>> {
    let number = verbose!(
        r"^ ([0-9]+[hm])* [0-9][0-9.,]* ( [num]?s | m | h | d | ([kKMGT]i?)?B | st | nd | rd | th )? $"
    );
    if word.starts_with(|c: char| c.is_ascii_digit()) && number.is_match(word) {
        return Some("<n>".into());
    }
    let Some((prefix, rest)) = word.split_once(['_', '-']) else {
        return is_generated(word).then_some(ID.into());
    };
    let known = verbose!(
        r"(?i-u) ^ (utf|sha|iso|aes|rfc|tls|latin|ascii|base|x|yyyy) - [a-z0-9-]{1,16} $
        | ^ (us|eu|ap|sa|ca|me|af) - [a-z]+ - [0-9] $
        | (line|address|street|phone|name|key|ibfk|fk|chk|check|field) _[0-9] $"
    );
    if known.is_match(word) {
        return None;
    }
    if is_reference(word) || is_nano_id(word) {
        return Some(ID.into());
    }
    // The number after a prefix can be negative.
    if is_prefixed_id(prefix, rest.strip_prefix('-').unwrap_or(rest)) {
        // A longer prefix, or a lower-case one before a hyphen, may name a service:
        // `payments-7d9f8b`.
        let is_abbreviation = prefix.len() <= 4 && word[prefix.len()..].starts_with('_')
            || !prefix.contains(char::is_lowercase);
        return Some(match is_abbreviation {
            true => ID.into(),
            false => [&word[..=prefix.len()], ID].concat().into(),
        });
    }

    let (mut marked, mut follows_id) = (String::new(), false);
    for piece in word.split_inclusive(['_', '-']) {
        let part = piece.trim_end_matches(['_', '-']);
        // The end of a pod's name can be all letters.
        let is_suffix = || {
            part.len() > 3 && rare_pairs(part) > 0 || !part.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        };
        follows_id = is_generated(part) || follows_id && is_suffix();
        marked.extend([if follows_id { ID } else { part }, &piece[part.len()..]]);
    }
    (marked != word).then(|| marked.into())
}

/// `SKU-40217` and `MUG-BLUE-XL`, but not `AUTH-FAILED`.
fn is_reference(word: &str) -> bool {
    word.contains('-')
        && !word
            .bytes()
            .any(|byte| byte.is_ascii_lowercase() || byte == b'_')
        && (word.bytes().any(|byte| byte.is_ascii_digit()) || !is_wording(word, &[]))
}

/// `V1StGXR8_Z5jdHi6B-myT`, whose hyphens and underscores are as random as the rest.
fn is_nano_id(word: &str) -> bool {
    let named = verbose!(r"^ ([a-z]{2,4}_)? [A-Za-z][a-z]{2,} [-_]");
    let mut parts = word.split(['_', '-']);
    word.len() >= 20
        && !named
            .find(word)
            .is_some_and(|name| rare_pairs(name.as_str()) == 0 || word.len() > 22)
        && rare_pairs(word) > 1
        && parts.any(|part| is_mixed_case(part) && is_generated(part))
}

/// An id such as `ord_8Kx2mQ`. One in two hundred of these happens to have only lower-case letters.
fn is_prefixed_id(prefix: &str, rest: &str) -> bool {
    let schema_object = verbose!(
        r"(?i-u) ^(fk|pk|ix|idx|uq|uk|ux|ck|chk|tbl|sp|usp|fn|vw|get|set|err|is|has|max|min|no|non|not)$"
    );

    let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if prefix.len() > 12
        || !is_word(prefix)
        || rest.contains(['_', '-'])
        || schema_object.is_match(prefix)
    {
        return false;
    }
    if !is_word(rest) {
        return (rest.len() >= 4 || prefix.len() <= 4) && is_generated(rest);
    }
    let is_short = prefix.len() <= 4 && prefix.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_mixed_case(rest) {
        let is_field = rest.starts_with(char::is_lowercase) && prefix.len() > 3
            || prefix.starts_with(char::is_uppercase);
        return rest.len() >= 4 && !(is_camel_case(rest) && (is_field || has_only_words(rest)));
    }
    let is_upper_case =
        prefix.starts_with(char::is_lowercase) && !rest.contains(char::is_lowercase);
    let is_capitalised = is_short && rest.starts_with(char::is_uppercase);
    let signs = [is_short, is_upper_case, is_capitalised];
    let id_score = rare_pairs(rest) + signs.into_iter().filter(|&sign| sign).count();
    rest.len() >= 6 && id_score >= 2 + rest.len() / 9
}

fn is_generated(word: &str) -> bool {
    if !word.bytes().any(|byte| byte.is_ascii_digit()) {
        return is_random(word);
    }
    let term = verbose!(
        r"(?i-u) (sha|md|utf|base|u?int|float|aes|[rhe]s|ipv|tls|http|oauth|route) (512|384|256|128|64|53|32|16
        |[124568]) (mb4)?
        | (?-i: S3|EC2) | (^|aws|amazon) (s3|ec2|k8s|x509|i18n|log4j|2fa|3ds|[iuf](8|16|32|64)|v[0-9]{1,2})
        | (?-i: [vV][0-9]$)
        | (line|address|street|phone|name|key|psycopg|boto|urllib|sqlite|mysql|jinja|auth|neo) [0-9]"
    );
    let is_words = |rest: &str| {
        rest.is_empty()
            || rest.len() > 4
                && rest.bytes().all(|byte| byte.is_ascii_alphabetic())
                && is_camel_case(rest)
                && !is_random(rest)
            || ["Hash", "Url", "Uri", "Path", "Key", "Api", "is", "to"].contains(&rest)
    };
    !term
        .find(word)
        .is_some_and(|term| is_words(&word[..term.start()]) && is_words(&word[term.end()..]))
}
