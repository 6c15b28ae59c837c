//! PHP: a heading that ends with a file and line, numbered frames, and the root cause first.

use super::Exception;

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
