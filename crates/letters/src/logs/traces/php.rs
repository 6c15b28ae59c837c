//! PHP: a heading that ends with its place, numbered frames, and the root cause first.

use super::Thrown;

const FRAMES: &str = "\nStack trace:\n#";

pub fn chain(text: &str) -> Option<Vec<Thrown>> {
    let thrown = |trace: &str| {
        let (heading, _) = trace.split_once(FRAMES)?;
        let is_place = |place: &str| pattern!(r"^[^\n]+:[0-9]+$").is_match(place);
        let placed = heading.rsplit_once(" in ");
        let placed = placed.filter(|(_, place)| is_place(place));
        Some(Thrown::of(placed.map_or(heading, |(heading, _)| heading)))
    };
    let chain: Vec<_> = text.rsplit("\n\nNext ").filter_map(thrown).collect();
    (!chain.is_empty()).then_some(chain)
}
