//! Card numbers: an issuer's prefix, a length that this issuer uses, and a Luhn check digit.

use std::ops::Range;

use super::{found::Found, ibans, spared::SparedKeys};

const MIN_DIGITS: usize = 13;

/// The ways in which cards are printed, as digits to a group.
const LAYOUTS: [&[usize]; 5] = [
    &[4, 4, 4, 4, 3],
    &[4, 4, 4, 4],
    &[4, 4, 4, 3],
    &[4, 6, 5],
    &[4, 6, 4],
];

pub fn find(spared: &SparedKeys, text: &str, secrets: &mut Found) {
    each(text, |span| {
        if !spared.has(&text[span.clone()]) {
            secrets.push(span.into());
        }
    });
}

/// Each card number, and in the same pass each IBAN.
pub fn each(text: &str, mut found: impl FnMut(Range<usize>)) {
    let bytes = text.as_bytes();
    let mut position = 0;
    while position + MIN_DIGITS <= bytes.len() {
        let (before, rest) = bytes.split_at(position);
        let digits = count_digits(rest);
        if digits >= 4
            && can_precede(before)
            && let Some(length) = [&[digits][..]]
                .iter()
                .chain(&LAYOUTS)
                .filter(|layout| layout.len() > 1 || digits >= MIN_DIGITS)
                .find_map(|layout| card_length(rest, layout))
        {
            found(position..position + length);
        }
        if digits >= 2
            && let [outside @ .., b'A'..=b'Z', b'A'..=b'Z'] = before
            && can_precede(outside)
            && let Some(length) = ibans::length(&bytes[outside.len()..])
        {
            found(outside.len()..outside.len() + length);
        }
        position += digits + 1;
    }
}

pub fn is_card_number(digits: &[u8]) -> bool {
    digits.len() >= MIN_DIGITS
        && count_digits(digits) == digits.len()
        && has_issuer(digits)
        && passes_luhn(digits)
}

fn card_length(text: &[u8], layout: &[usize]) -> Option<usize> {
    let (mut digits, mut rest) = (Vec::new(), text);
    for &group in layout {
        if !digits.is_empty() {
            // A form writes a space as a plus.
            rest.split_off_first().filter(|gap| b" -+".contains(gap))?;
        }
        if count_digits(rest) != group {
            return None;
        }
        digits.extend(rest.split_off(..group)?);
    }
    (can_follow(rest) && is_card_number(&digits)).then_some(text.len() - rest.len())
}

/// Digits inside an id, a decimal fraction or a phone number are not a card number.
fn can_precede(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => true,
        [.., b'0'..=b'9', b'.'] | [b'+'] | [.., b' ' | b'"', b'+'] => false,
        [.., last] => !last.is_ascii_alphanumeric() && *last != b'_',
    }
}

fn can_follow(after: &[u8]) -> bool {
    !after.first().is_some_and(u8::is_ascii_alphanumeric)
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn has_issuer(digits: &[u8]) -> bool {
    let prefix = digits[..4]
        .iter()
        .fold(0, |prefix, digit| prefix * 10 + u32::from(digit - b'0'));
    match prefix {
        // Visa
        4000..=4999 => matches!(digits.len(), 13 | 16 | 19),
        // Mastercard and Mir
        5100..=5599 | 2221..=2720 | 2200..=2204 => digits.len() == 16,
        // American Express
        3400..=3499 | 3700..=3799 => digits.len() == 15,
        // Diners Club
        3000..=3059 | 3600..=3699 | 3800..=3999 => matches!(digits.len(), 14 | 16),
        // JCB, Discover, UnionPay and Maestro
        3528..=3589
        | 6011
        | 6440..=6599
        | 6200..=6299
        | 5018
        | 5020
        | 5038
        | 5893
        | 6304
        | 6759
        | 6761..=6763 => {
            matches!(digits.len(), 16..=19)
        }
        _ => false,
    }
}

fn passes_luhn(digits: &[u8]) -> bool {
    let weighted = digits
        .iter()
        .rev()
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, weight)| u32::from(digit - b'0') * weight);
    weighted
        .map(|product| product / 10 + product % 10)
        .sum::<u32>()
        .is_multiple_of(10)
}
