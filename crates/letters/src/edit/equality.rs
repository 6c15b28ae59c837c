//! Compares JSON values. Layout, key order and escapes make no difference.

use std::collections::BTreeMap;

use crate::json::Json;

/// As JSON Patch's `test` defines it, where 1 is 1.0.
pub fn equal(one: Json, other: Json) -> bool {
    let mut pending = vec![(one, other)];
    while let Some((one, other)) = pending.pop() {
        let alike = if one.is_object() && other.is_object() {
            let [one, other] = [one, other].map(|json| BTreeMap::from_iter(json.entries()));
            pending.extend(one.values().copied().zip(other.values().copied()));
            one.keys().eq(other.keys())
        } else if one.is_array() && other.is_array() {
            pending.extend(one.items().zip(other.items()));
            one.items().count() == other.items().count()
        } else if one.is_string() && other.is_string() {
            one.text() == other.text()
        } else {
            one.raw() == other.raw() || number(one).is_some_and(|one| Some(one) == number(other))
        };
        if !alike {
            return false;
        }
    }
    true
}

/// Stricter than [`equal`]: some parsers refuse 1.0 for 1, a repeated key or a lone surrogate, so
/// mending one is a change.
pub fn interchangeable(one: Json, other: Json) -> bool {
    !one.is_too_deep() && alike(one, other)
}

fn alike(one: Json, other: Json) -> bool {
    if one.raw() == other.raw() {
        true
    } else if one.is_object() && other.is_object() {
        let [one, other] = [one, other].map(|json| {
            let mut entries = Vec::from_iter(json.entries());
            entries.sort_by(|one, other| one.0.cmp(&other.0));
            entries
        });
        one.len() == other.len()
            && (one.iter().zip(&other))
                .all(|(one, other)| one.0 == other.0 && alike(one.1, other.1))
    } else if one.is_array() && other.is_array() {
        one.items().count() == other.items().count()
            && (one.items().zip(other.items())).all(|(one, other)| alike(one, other))
    } else {
        let [one, other] = [one, other].map(|json| serde_json::from_str::<String>(json.raw()).ok());
        one.is_some() && one == other
    }
}

/// Sign, significant digits and exponent, because two long ids can be equal as floats.
fn number(json: Json) -> Option<(bool, String, i128)> {
    let unsigned = json.raw().trim_start_matches('-');
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_end_matches('0');
    if digits.is_empty() {
        return Some(Default::default());
    }
    let exponent =
        i128::from(exponent.parse::<i64>().ok()?) + whole.len() as i128 - digits.len() as i128;
    Some((
        json.raw().starts_with('-'),
        digits.trim_start_matches('0').into(),
        exponent,
    ))
}
