//! The time, and perhaps the stream, that the AWS CLI, an S3 export, a container's runtime or syslog
//! puts before a line.

use crate::logs::{
    level::Level,
    streams::Event,
    timestamp::{self, TIME},
};

/// `None` for a line that is not part of any event's text.
pub fn event(line: &str) -> Option<Event<'_>> {
    // With `--output text`, an event's time follows its last line.
    let text = match line.rsplit_once('\t') {
        Some((text, last)) if pattern!("^[0-9]{13}$").is_match(last) => {
            Some(text).filter(|text| !text.is_empty())?
        }
        _ => line,
    };
    Some(
        from_text_output(text)
            .or_else(|| with_source(text))
            .or_else(|| with_timestamp(text))
            .unwrap_or(Event::bare(text)),
    )
}

/// From `aws logs filter-log-events --output text`.
fn from_text_output(line: &str) -> Option<Event<'_>> {
    let columns = pattern!(r"^EVENTS\t[0-9]+\t([0-9]+)\t([^\t]+)\t");
    let (prefix, [ingested, stream]) = columns.captures(line)?.extract();
    Some(Event {
        text: &line[prefix.len()..],
        at: timestamp::of_value(ingested),
        stamp: "",
        stream: Some(stream),
    })
}

/// From Docker Compose, `kubectl logs --prefix` or syslog.
fn with_source(line: &str) -> Option<Event<'_>> {
    let sources = pattern!(
        r"^(?:([[:word:].-]+[-_][0-9]+)  +\| ?|\[(pod/[^\] ]+)\] ?|[A-Z][a-z]{2} [ 0-9][0-9] [0-9:]{8} ([^ ]+ [^ \[]+\[[0-9]+\]): ?)"
    );
    let (prefix, [source]) = sources.captures(line)?.extract();
    let text = &line[prefix.len()..];
    Some(Event {
        stream: Some(source),
        ..with_timestamp(text).unwrap_or(Event::bare(text))
    })
}

fn with_timestamp(line: &str) -> Option<Event<'_>> {
    let prefix = pattern!(format!(
        r"^(?<time>{TIME})(?: std(?:out|err) F)?(?:[ \t]|$)"
    ))
    .captures(line)?;
    let (time, text) = (prefix.name("time")?.as_str(), &line[prefix[0].len()..]);
    // Only `aws logs tail` pads milliseconds to microseconds, or leaves out a fraction of zero.
    let is_tail = pattern!(r"T[0-9:]{8}(?:\.[0-9]{3}000)?\+00:00$").is_match(time);
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_stream = is_tail
        && !word.starts_with(['{', '['])
        && !word.contains('=')
        && Level::in_line(word).is_none()
        && Level::named(word).is_none();
    Some(Event {
        text: if is_stream { rest } else { text },
        at: timestamp::near_start(time),
        stamp: time,
        stream: is_stream.then_some(word),
    })
}
