//! One spelling for all the ways of writing the same JSON.

use std::borrow::Cow;

use crate::json::{Json, Tokens};

/// A form that survives parsing and serialising anew: whitespace, key order, string escapes and the
/// spelling of a number make no difference to it. Text that is not JSON, or is too deep, is itself.
pub fn canonical(body: &str) -> Cow<'_, str> {
    let json = Json::parse(body).filter(|json| !json.is_too_deep());
    json.and_then(|json| value(&mut json.tokens()))
        .unwrap_or(body.into())
}

/// `None` at the end of an array or object.
fn value<'a>(tokens: &mut Tokens<'a>) -> Option<Cow<'a, str>> {
    Some(match tokens.next()? {
        "]" | "}" => return None,
        "[" => {
            let items: Vec<_> = std::iter::from_fn(|| value(tokens)).collect();
            format!("[{}]", items.join(",")).into()
        }
        "{" => {
            let mut members: Vec<_> =
                std::iter::from_fn(|| value(tokens).and_then(|key| Some((key, value(tokens)?))))
                    .collect();
            members.sort_by(|(left, _), (right, _)| left.cmp(right));
            let members: Vec<_> = members
                .iter()
                .map(|(key, value)| format!("{key}:{value}"))
                .collect();
            format!("{{{}}}", members.join(",")).into()
        }
        literal @ ("true" | "false" | "null") => literal.into(),
        token if token.starts_with('"') => string(token).map_or(token.into(), Cow::Owned),
        token => number(token).map_or(token.into(), Cow::Owned),
    })
}

/// `None` where there is nothing to respell, or a lone surrogate that decoding would lose.
fn string(token: &str) -> Option<String> {
    let content: String = token
        .contains('\\')
        .then(|| serde_json::from_str(token))?
        .ok()?;
    serde_json::to_string(&content).ok()
}

/// Significant digits and an exponent, so that `10.50` is `10.5` and nothing is rounded.
fn number(token: &str) -> Option<String> {
    let (sign, unsigned) = token.split_at(token.starts_with('-').into());
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let trailing_zeros = digits.len() - digits.trim_end_matches('0').len();
    let exponent =
        i64::from(exponent.parse::<i32>().ok()?) + trailing_zeros as i64 - fraction.len() as i64;
    Some(match digits.trim_matches('0') {
        "" => "0".into(),
        significant => format!("{sign}{significant}e{exponent}"),
    })
}
