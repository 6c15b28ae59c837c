//! PHP: a heading that ends with a file and line, numbered frames, and the root cause first.

use super::{Exception, MAX_CAUSES, unless_placeholder};

const FRAMES: &str = "\nStack trace:\n#";

pub fn chain(text: &str) -> Option<Vec<Exception>> {
    let exception = |trace: &str| {
        let (heading, _) = trace.split_once(FRAMES)?;
        let is_location = |location: &str| pattern!(r"^[^\n]+:[0-9]+$").is_match(location);
        let located = heading.rsplit_once(" in ");
        let located = located.filter(|(_, location)| is_location(location));
        Some(Exception::of(
            located.map_or(heading, |(heading, _)| heading),
        ))
    };
    let chain: Vec<_> = text.rsplit("\n\nNext ").filter_map(exception).collect();
    (!chain.is_empty()).then_some(chain)
}

/// Monolog's `[object] (Type(code: 0): message at file:line)`, and the previous exceptions after it.
pub fn monolog_chain(text: &str) -> Option<Vec<Exception>> {
    let exceptions = pattern!(
        r"(?s)([A-Za-z_][[:word:]\\]*)\(code: ([[:word:]-]*)[^)]*\): (.*?) at [^ \n]+:[0-9]+(?:\)|, )"
    );
    let found = exceptions.captures_iter(text.strip_prefix("[object] (")?);
    let chain = found
        .take(1 + MAX_CAUSES)
        .enumerate()
        .map(|(place, parts)| {
            let (_, [name, code, message]) = parts.extract();
            let mut exception = Exception {
                name: Some(name.into()),
                message: unless_placeholder(message).map(Into::into),
            };
            if let Some(code) = unless_placeholder(code).filter(|_| place == 0) {
                exception.add_code(code);
            }
            exception
        });
    Some(chain.collect())
}
