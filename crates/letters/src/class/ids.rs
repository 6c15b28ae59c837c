//! Tells a generated word such as `ord_8Kx2mQ` from a name such as `address_line2` or `S3Client`.

use std::borrow::Cow;

use super::pattern;

/// After one of these and an underscore, a single capital or digit is enough to make an id.
const ID_PREFIXES: [&str; 18] = [
    "ord", "order", "cus", "cust", "usr", "user", "acct", "inv", "txn", "pay", "pi", "ch", "sub",
    "evt", "req", "msg", "job", "item",
];

/// What takes the place of `word`, or `None` if it stays.
pub fn mark(word: &str) -> Option<Cow<'static, str>> {
    if pattern!(
        r"^ -? ([0-9]+[hm])* [0-9][0-9.,]* ( [nµm]?s | m | h | [kKMG]i?B | st | nd | rd | th )? $"
    )
    .is_match(word)
    {
        return Some("<n>".into());
    }
    if word.contains('-') {
        let is_standard = pattern!(r"^(UTF|SHA|ISO|AES|RFC|TLS)-").is_match(word);
        return (!is_standard).then_some("<id>".into());
    }
    let Some((prefix, suffix)) = word.split_once('_') else {
        return is_generated(word).then_some("<id>".into());
    };
    if is_prefixed_id(prefix, suffix) {
        return Some("<id>".into());
    }
    // A lone digit is more often part of a name, as in `address_line_2`.
    let parts = word.split('_').map(|part| {
        if part.len() > 1 && is_generated(part) {
            "<id>"
        } else {
            part
        }
    });
    Some(parts.collect::<Vec<_>>().join("_").into()).filter(|marked| marked != word)
}

fn is_prefixed_id(prefix: &str, suffix: &str) -> bool {
    if suffix.contains('_')
        || suffix.is_empty()
        || !prefix.bytes().all(|byte| byte.is_ascii_lowercase())
    {
        return false;
    }
    let has_digit = suffix.bytes().any(|byte| byte.is_ascii_digit());
    let has_capital = suffix.bytes().any(|byte| byte.is_ascii_uppercase());
    if ID_PREFIXES.contains(&prefix) {
        // `user_address2` and `order_lineItems` are fields.
        let is_field = prefix.len() > 3
            && suffix.starts_with(|c: char| c.is_ascii_lowercase())
            && reads_as_words(suffix);
        (has_digit || has_capital && suffix.len() >= 5) && !is_field
    } else {
        let is_mixed =
            has_digit || has_capital && suffix.bytes().any(|byte| byte.is_ascii_lowercase());
        prefix.len() <= 5 && suffix.len() >= 6 && is_mixed && !reads_as_words(suffix)
    }
}

fn is_generated(word: &str) -> bool {
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !word.bytes().any(|byte| byte.is_ascii_digit()) {
        let capitals = word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        return word.len() >= 8
            && (is_hex || capitals.count() * 5 >= word.len() && !reads_as_words(word));
    }
    let technical = pattern!(
        r"(?i-u) (sha|md|utf|base|u?int|float|aes|[rhe]s|ipv|tls|http|oauth|route) (512|384|256|128|64|53|32|16|[124568])
        | (^|aws|amazon) (s3|ec2|k8s|x509|i18n|log4j|2fa|3ds|[iuf](8|16|32|64)|v[0-9]{1,2})"
    );
    if is_hex && word.len() >= 4 {
        return true;
    }
    match technical.find(word) {
        Some(term) => ![&word[..term.start()], &word[term.end()..]]
            .iter()
            .all(|rest| rest.is_empty() || reads_as_words(rest)),
        None => !reads_as_words(word),
    }
}

/// Whether each hump could be spoken, with at most one lone digit after one of them.
fn reads_as_words(word: &str) -> bool {
    let humps = pattern!(
        r"^ ([a-z]{2,} | [A-Z][a-z]{2,} | [A-Z]{2,4}[A-Z][a-z]{3,}) ([A-Z][a-z]{2,} | Id | By | To | Of | At | In | On | Or | Is | DB)*
          ([Vv]?[0-9] ([A-Z][a-z]{2,})*)? (ID | URL | API)? $"
    );
    let unspeakable = pattern!(
        r"[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{4} | [Qq][^uUl] | (^|[A-Z]) [^aeiouyAEIOUY0-9]{4}"
    );
    humps.is_match(word) && !unspeakable.is_match(word)
}
