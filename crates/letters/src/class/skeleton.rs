//! What of a template goes into a fingerprint.

use std::collections::HashSet;

use super::pattern;

/// A hex id can happen to be all digits, a list can have any length, and an amount any unit. None of
/// that is another cause, so each run of marks counts as one, and a repeated clause counts once.
pub fn skeleton(template: &str) -> String {
    let marks = pattern!(
        r#"[-+$€£¥\#"']* ((USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|BRL)\ )? (<(id|n|time|email|ip|value)> | \[masked\])
        ( ([-.,:/_+=$€£\ "'()]{0,4} | ["']?,?\ (and|or)\ ["']?) (<(id|n|time|email|ip|value)> | \[masked\]) )* ["']?
        ( \ ? ( [kKMGT]i?B | bytes? | [mµ]?s | (milli)?seconds? | minutes? | hours? | days?
              | USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|BRL ) \b )?"#
    );
    let mut plain = String::with_capacity(template.len());
    for (number, between) in marks.split(template).enumerate() {
        if number == 0 {
            plain.push_str(between);
        } else {
            let (noun, rest) = singular(between);
            plain.extend(["<>", noun, rest]);
        }
    }

    let mut seen = HashSet::new();
    let clauses = plain
        .split([';', ',', ':'])
        .map(|clause| clause.trim_matches([' ', '.', '[', ']']));
    let distinct: Vec<_> = clauses
        .filter(|clause| !clause.is_empty() && seen.insert(*clause))
        .collect();
    distinct.join(";")
}

/// Splits off the first word without its ending, since `1 retry` becomes `2 retries`.
fn singular(text: &str) -> (&str, &str) {
    let letters = text
        .bytes()
        .skip(1)
        .take_while(u8::is_ascii_lowercase)
        .count();
    if !text.starts_with(' ') {
        return ("", text);
    }
    let (noun, rest) = text.split_at(1 + letters);
    (noun.trim_end_matches(['s', 'e', 'i', 'y']), rest)
}
