//! Python: frames and then a heading, with each cause above the exception that it led to.

use super::Exception;

pub const OPENING: &str = "Traceback (most recent call last):";
const CAUSED: &str = "\nThe above exception was the direct cause of the following exception:";
/// What comes before this was only being handled, and need not be the cause.
const HAPPENED_DURING: &str =
    "\nDuring handling of the above exception, another exception occurred:";

pub const GROUP_OPENING: &str = "+ Exception Group Traceback";

pub fn chain(text: &str) -> Option<Vec<Exception>> {
    if text.trim_start().starts_with(GROUP_OPENING) {
        return first_of_group(text);
    }
    if !text.trim_start().starts_with(OPENING) && !text.contains(CAUSED) {
        return None;
    }
    let last = text.rsplit(HAPPENED_DURING).next()?;
    Some(last.rsplit(CAUSED).filter_map(exception).collect())
}

/// A group's own message only counts its members.
fn first_of_group(text: &str) -> Option<Vec<Exception>> {
    let (_, members) = text.rsplit_once("-- 1 --")?;
    let lines = members.lines().skip(1).map(str::trim_start);
    let lines = lines.map_while(|line| line.strip_prefix("| ").or(line.strip_prefix('|')));
    Some(vec![exception(&Vec::from_iter(lines).join("\n"))?])
}

fn exception(traceback: &str) -> Option<Exception> {
    // Loguru marks one frame with an arrow.
    let is_above = |line: &&str| pattern!(r"^(?:$|\s|> File )").is_match(line) || *line == OPENING;
    let lines = traceback.lines().skip_while(is_above);
    let heading: Vec<_> = lines.take_while(|line| *line != OPENING).collect();
    heading.first()?;
    let Exception { name, message } = Exception::of(&heading.join("\n"));
    // Only a traceback adds the module to the class's name.
    let name = name.and_then(|name| Some(name.rsplit('.').next()?.into()));
    Some(Exception { name, message })
}
