//! Replaces an object that an error prints. It is usually a copy of the payload, so it only stays
//! if it describes an error, as a response body does.

use std::{borrow::Cow, ops::Range};

use super::{quotes, replace::replace};

pub fn mark(text: &str) -> Cow<'_, str> {
    if memchr::memchr3(b'{', b'[', b'=', text.as_bytes()).is_none() {
        return text.into();
    }
    let diagnosis = verbose!(
        r#"(?i-u) \b (err|code|message|msg|reason|details?|status_?code|field|table|column|constraint|service|host|topic
        |queue) ["']? \ ? [:=]
        | status ["']? :\ ? [45][0-9]{2} \b | (?-i: GET|POST|PUT|PATCH|DELETE ) \ /"#
    );
    // A whole value such as `colour=unknown` is data like any other.
    let placeholder = verbose!(r#"(?i-u) (:|=>?) \ ? ["']? unknown ["']? [,})\]]"#);
    replace(text, object_spans(text), |object| {
        let is_whole = object.text.len() == text.len();
        let is_payload_copy = !is_whole
            && object.text.contains([':', '='])
            && !diagnosis.is_match(object.text)
            && !placeholder.split(object.text).any(quotes::mentions_error);
        is_payload_copy.then(|| match object.text.as_bytes()[0] {
            b'(' => "(<value>)".into(),
            b'[' => "[<value>]".into(),
            _ => "{<value>}".into(),
        })
    })
}

/// The brackets of `{a: 1}`, Java's `Seat[a=1]`, Kotlin's and Python's `Seat(a=1)` and Go's `map[a:1]`.
/// One that is never closed was cut short, and runs to the end.
fn object_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let opening = verbose!(r"\{ | \b [A-Z][A-Za-z]* [(\[] [a-z][A-Za-z0-9_]* = | \b map\[");
    let mut end = 0;
    std::iter::from_fn(move || {
        let found = opening.find_at(text, end)?;
        let start = found.start() + found.as_str().find(['{', '(', '['])?;
        let (open, close) = match text.as_bytes()[start] {
            b'(' => (b'(', b')'),
            b'[' => (b'[', b']'),
            _ => (b'{', b'}'),
        };
        let rest = &text.as_bytes()[start..];
        let mut depth = 0;
        let last = memchr::memchr2_iter(open, close, rest).find(|&bracket| {
            depth += if rest[bracket] == open { 1 } else { -1 };
            depth == 0
        });
        end = last.map_or(text.len(), |last| start + last + 1);
        Some(start..end)
    })
}
