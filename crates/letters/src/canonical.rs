//! A canonical form of JSON, so that a payload is recognised after a consumer rewrites it.

use std::{borrow::Cow, fmt::Write};

use crate::json::{Json, Tokens};

/// A form that survives parsing and serialising anew: whitespace, key order, string escapes and the
/// spelling of a number make no difference to it. Text that is not JSON, or is too deep, is itself.
pub fn canonical(body: &str) -> Cow<'_, str> {
    let Some(json) = Json::parse(body).filter(|json| !json.is_too_deep()) else {
        return body.into();
    };
    let mut form = String::with_capacity(body.len() * 2);
    push_value(&mut json.tokens(), &mut form);
    form.into()
}

/// Returns false at the end of an array or object.
fn push_value(tokens: &mut Tokens, form: &mut String) -> bool {
    match tokens.next() {
        None | Some("]" | "}") => return false,
        Some("[") => {
            form.push('[');
            while push_value(tokens, form) {
                form.push(',');
            }
            close(form, ']');
        }
        Some("{") => push_members(tokens, form),
        Some(token) if token.starts_with('"') => {
            form.push_str(string(token).as_deref().unwrap_or(token))
        }
        Some(token) => {
            if push_number(token, form).is_none() {
                form.push_str(token);
            }
        }
    }
    true
}

fn push_members(tokens: &mut Tokens, form: &mut String) {
    let (opening, mut members) = (form.len(), Vec::with_capacity(8));
    let mut start = 0;
    while push_value(tokens, form) {
        let key = start..form.len() - opening;
        form.push(':');
        push_value(tokens, form);
        form.push(',');
        start = form.len() - opening;
        members.push((key, start));
    }
    let unsorted = form.split_off(opening);
    members.sort_by_key(|(key, _)| &unsorted[key.clone()]);
    form.push('{');
    form.extend(members.iter().map(|(key, end)| &unsorted[key.start..*end]));
    close(form, '}');
}

fn close(form: &mut String, bracket: char) {
    if form.ends_with(',') {
        form.pop();
    }
    form.push(bracket);
}

/// `None` if the token can stay as it is: it has no escapes, or a lone surrogate that decoding
/// would lose.
fn string(token: &str) -> Option<String> {
    let content: String = token
        .contains('\\')
        .then(|| serde_json::from_str(token))?
        .ok()?;
    serde_json::to_string(&content).ok()
}

/// Significant digits and an exponent, so that `10.50` is `10.5` and nothing is rounded.
/// `None` for a literal, and for an exponent that is out of all range.
fn push_number(token: &str, form: &mut String) -> Option<()> {
    let (sign, unsigned) = token.split_at(token.starts_with('-').into());
    unsigned.bytes().next().filter(u8::is_ascii_digit)?;
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = match fraction {
        "" => Cow::from(whole),
        _ => [whole, fraction].concat().into(),
    };
    let trailing_zeros = digits.len() - digits.trim_end_matches('0').len();
    let exponent =
        i64::from(exponent.parse::<i32>().ok()?) + trailing_zeros as i64 - fraction.len() as i64;
    match digits.trim_matches('0') {
        "" => form.write_char('0').ok(),
        significant => {
            form.extend([sign, significant, "e"]);
            write!(form, "{exponent}").ok()
        }
    }
}
