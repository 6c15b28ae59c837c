//! A record in braces is an echo of the payload, unless it tells of trouble as a response body does.

use std::{borrow::Cow, ops::Range};

use super::{quotes, rewrite::replace};

pub fn mark(text: &str) -> Cow<'_, str> {
    let diagnosis = verbose!(
        r#"(?i-u) \b (err|code|message|msg|reason|details?|status_?code) ["']? \ ? [:=]
        | status ["']? :\ ? [45][0-9]{2} \b"#
    );
    replace(text, outermost_braces(text), |record| {
        let is_whole = record.text.len() == text.len();
        let is_echo = !is_whole
            && record.text.contains([':', '='])
            && !diagnosis.is_match(record.text)
            && !quotes::tells_of_trouble(record.text);
        is_echo.then_some("{<value>}".into())
    })
}

/// One that is never closed was cut short, and runs to the end.
fn outermost_braces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut braces = memchr::memchr2_iter(b'{', b'}', text.as_bytes());
    let opens = |position: usize| text.as_bytes()[position] == b'{';
    std::iter::from_fn(move || {
        let start = braces.find(|&brace| opens(brace))?;
        let mut depth = 1;
        let end = braces.find(|&brace| {
            depth += if opens(brace) { 1 } else { -1 };
            depth == 0
        });
        Some(start..end.map_or(text.len(), |end| end + 1))
    })
}
