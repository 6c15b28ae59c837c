//! The time, and perhaps the stream, that the AWS CLI, an S3 export or Docker puts before a line.

use crate::logs::{
    clock::{self, TIME},
    level::Level,
    streams::Event,
};

pub fn event(line: &str) -> Event<'_> {
    // With `--output text`, an event's time follows its last line.
    let line = match line.rsplit_once('\t') {
        Some((text, last)) if pattern!("^[0-9]{13}$").is_match(last) => text,
        _ => line,
    };
    let listed = pattern!(r"^EVENTS\t[0-9]+\t([0-9]+)\t([^\t]+)\t");
    if let Some((prefix, [received, stream])) = listed.captures(line).map(|it| it.extract()) {
        return Event {
            text: &line[prefix.len()..],
            at: clock::of_value(received),
            stream: Some(stream),
        };
    }
    let Some(prefix) = pattern!(format!(r"^{TIME}(?:[ \t]|$)")).find(line) else {
        return Event {
            text: line,
            at: None,
            stream: None,
        };
    };
    let (time, text) = (prefix.as_str().trim_end(), &line[prefix.end()..]);
    // Only `aws logs tail` pads milliseconds to microseconds, or leaves out a fraction of zero.
    let is_tail = pattern!(r"T[0-9:]{8}(?:\.[0-9]{3}000)?\+00:00$").is_match(time);
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_stream = is_tail && !word.starts_with(['{', '[']) && Level::of_line(word).is_none();
    Event {
        text: if is_stream { rest } else { text },
        at: clock::near_start(time),
        stream: is_stream.then_some(word),
    }
}
