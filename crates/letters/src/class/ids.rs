//! Tells a generated word such as `ord_8Kx2mQ` from a name such as `address_line2` or `S3Client`.

use std::{borrow::Cow, ops::Range};

use super::{
    pattern,
    spelling::{is_camel_case, rare_pairs},
};

/// Each run of letters, digits, underscores and inner hyphens, but for plain words, which are most.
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
            if end > plain_end || is(start, u8::is_ascii_digit) || is_hex_id(&text[start..end]) {
                return Some(start..end);
            }
        }
    })
}

/// What takes the place of `word`, or `None` if it stays.
pub fn mark(word: &str) -> Option<Cow<'static, str>> {
    let number = pattern!(
        r"^ ([0-9]+[hm])* [0-9][0-9.,]* ( [num]?s | m | h | d | [kKMG]i?B | st | nd | rd | th )? $"
    );
    if word.starts_with(|c: char| c.is_ascii_digit()) && number.is_match(word) {
        return Some("<n>".into());
    }
    let Some((prefix, rest)) = word.split_once(['_', '-']) else {
        return is_generated(word).then_some("<id>".into());
    };
    let known = pattern!(
        r"(?i-u) ^ (utf|sha|iso|aes|rfc|tls|latin|x) - | (line|address|street|phone|name|key|ibfk|fk|chk|check|field) _[0-9] $"
    );
    if known.is_match(word) {
        return None;
    }
    if is_prefixed_id(prefix, rest) || is_reference(word) {
        return Some("<id>".into());
    }

    let (mut marked, mut follows_id) = (String::new(), false);
    for piece in word.split_inclusive(['_', '-']) {
        let part = piece.trim_end_matches(['_', '-']);
        // The end of a pod's name can be all letters.
        follows_id = is_generated(part)
            || follows_id
                && (rare_pairs(part) > 1 || !part.contains(['a', 'e', 'i', 'o', 'u', 'y']));
        if follows_id
            && word.len() >= 20
            && part.len() < word.len()
            && is_mixed_case(part)
            && !is_camel_case(prefix)
        {
            return Some("<id>".into());
        }
        marked.extend([if follows_id { "<id>" } else { part }, &piece[part.len()..]]);
    }
    (marked != word).then(|| marked.into())
}

/// `SKU-40217`, `MUG-BLUE-XL`
fn is_reference(word: &str) -> bool {
    word.contains('-')
        && !word
            .bytes()
            .any(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// `ord_8Kx2mQ`, and the one in two hundred of its kind that has only small letters.
fn is_prefixed_id(prefix: &str, rest: &str) -> bool {
    let schema_object = pattern!(r"^(fk|pk|ix|idx|uq|uk|ux|ck|chk|tbl|sp|usp|fn|vw)$");
    let abbreviation = pattern!(r"^(ord|cus|cust|usr|acct|inv|txn|pi|pm|ch|evt|req|shp)$");
    let is_prefix =
        (2..=8).contains(&prefix.len()) && prefix.bytes().all(|byte| byte.is_ascii_lowercase());
    if !is_prefix || rest.len() < 4 || rest.contains(['_', '-']) || schema_object.is_match(prefix) {
        return false;
    }
    if rest.bytes().all(|byte| byte.is_ascii_lowercase()) {
        let tolerated = if abbreviation.is_match(prefix) {
            0
        } else {
            1 + rest.len() / 8
        };
        return rest.len() >= 6 && prefix.len() <= 4 && rare_pairs(rest) > tolerated;
    }
    let is_field = prefix.len() > 3
        && rest.starts_with(|c: char| c.is_ascii_lowercase())
        && is_camel_case(rest);
    is_generated(rest) || !is_field && !rest.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_generated(word: &str) -> bool {
    if !word.bytes().any(|byte| byte.is_ascii_digit()) {
        return is_hex_id(word)
            || word.len() >= 8
                && is_mixed_case(word)
                && !is_camel_case(word)
                && rare_pairs(word) > 1
            || word.len() >= 12 && rare_pairs(word) * 3 >= word.len();
    }
    let term = pattern!(
        r"(?i-u) (sha|md|utf|base|u?int|float|aes|[rhe]s|ipv|tls|http|oauth|route) (512|384|256|128|64|53|32|16|[124568]) (mb4)?
        | (^|aws|amazon) (s3|ec2|k8s|x509|i18n|log4j|2fa|3ds|[iuf](8|16|32|64)|v[0-9]{1,2}) | (?-i: [vV][0-9]$)
        | (line|address|street|phone|name|key|psycopg|boto|urllib|sqlite|mysql|jinja) [0-9]"
    );
    let is_words = |rest: &str| {
        rest.is_empty()
            || rest.len() > 3
                && rest.bytes().all(|byte| byte.is_ascii_alphabetic())
                && is_camel_case(rest)
    };
    !term
        .find(word)
        .is_some_and(|term| is_words(&word[..term.start()]) && is_words(&word[term.end()..]))
}

fn is_hex_id(word: &str) -> bool {
    word.len() >= 6
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && !["decade", "facade"].contains(&word)
}

fn is_mixed_case(word: &str) -> bool {
    word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && word.bytes().any(|byte| byte.is_ascii_lowercase())
}
