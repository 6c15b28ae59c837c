//! An entry in text: a line that names the message, with the error in it or in a trace below.
//! Spring Cloud AWS and Python's `logging` write these.

use serde_json::value::RawValue;

use super::{EntrySubject, OuterEntry, ParsedEntry, celery, ids, inspect, json};
use crate::{
    Failure,
    json::Json,
    logs::{
        fields::Fields,
        level::{Level, mentions_failure},
        traces,
    },
};

pub fn read(entry: &str, outer: OuterEntry) -> Option<ParsedEntry> {
    let (line, below) = entry.split_once('\n').unwrap_or((entry, ""));
    if let Some(parsed) = celery::read(line, below) {
        return Some(parsed);
    }
    let (header, object) = split_at_json(entry, line).unzip();
    let header = header.unwrap_or(line);
    let level = outer.level.or(Level::of_line(header));
    let fields = object.map(Fields::of);
    let ids = || {
        let has_properties = line.ends_with('{') || pattern!("^    [A-Za-z_]+: ").is_match(below);
        let properties = if has_properties { entry } else { line };
        let in_fields = fields.iter().flat_map(ids::in_fields).collect();
        let mut lists = [in_fields, outer.ids.clone()].into_iter();
        let known = lists.find(|ids: &Vec<_>| !ids.is_empty());
        known.unwrap_or_else(|| ids::in_text(properties))
    };

    let stated = fields.as_ref().and_then(|fields| {
        let outer = OuterEntry {
            level,
            ids: Some(ids::in_text(header))
                .filter(|ids| !ids.is_empty())
                .unwrap_or_else(|| outer.ids.clone()),
            depth: outer.depth + 1,
        };
        let at = json::time(fields);
        json::read(fields, outer).map(|parsed| ParsedEntry { at, ..parsed })
    });
    if stated.as_ref().is_some_and(|it| it.failure.is_some()) {
        return stated;
    }

    let reports_failure = match level {
        Some(Level::Info) => false,
        Some(_) => true,
        None => mentions_failure(header),
    };
    // A trace below a line that reports no failure was written by something else.
    let failure = inspect::failure(entry)
        .or_else(|| trace_in_first_line(line, entry))
        .filter(|failure| Level::counts_as_failure(level, header, failure))
        .or_else(|| reports_failure.then(|| traces::find(below))?)
        .or_else(|| (level == Some(Level::Error)).then(|| error_in_line(header))?);
    if failure.is_none() && (stated.is_some() || level != Some(Level::Error)) {
        return stated;
    }
    Some(ParsedEntry::new(EntrySubject::Messages(ids()), failure))
}

/// The text before a JSON object that starts on the first line, and that object.
fn split_at_json<'a>(entry: &'a str, line: &str) -> Option<(&'a str, Json<'a>)> {
    let (header, rest) = entry.split_at(line.find('{')?);
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
    let object = Json::parse(values.next()?.ok()?.get())?;
    object.entries().next()?;
    // After an id or an exception's name, the object may be a part of the error's text.
    let may_be_quoted =
        header.split(' ').any(traces::is_heading) || ids::in_text(header).len() == 1;
    let stands_apart = rest.trim_end() == object.raw() && !header.ends_with(": ");
    (!may_be_quoted || stands_apart).then_some((header, object))
}

/// A trace that starts within the first line, as after `console.error(label, id, error)`.
fn trace_in_first_line(line: &str, entry: &str) -> Option<Failure> {
    let heading = pattern!(
        r"(?:^|[ \t])([A-Za-z0-9_$.]*(?:Error|Exception)(?: \[[A-Za-z0-9_]+\])?: |Traceback \(most)"
    );
    let trace = &entry[heading.captures(line)?.get(1)?.start()..];
    // A heading further down has the frames, and the line only repeats it.
    let second = trace.lines().nth(1);
    traces::read(trace).filter(|_| !second.is_some_and(traces::is_heading))
}

/// As in `error="no such order"`, or `message <id> failed: no such order`.
fn error_in_line(line: &str) -> Option<Failure> {
    let error_field = pattern!(format!(
        r#" (?:error|err)=(?:"((?:[^"\\]|\\.)+)"|'([^']+)'|([^ ]+))|{}["'\]]?(?: failed)?: (.+)"#,
        ids::UUID
    ));
    let text = error_field
        .captures(line)?
        .iter()
        .skip(1)
        .flatten()
        .next()?;
    Some(Failure {
        error_text: Some(traces::unless_placeholder(text.as_str())?.replace("\\\"", "\"")),
        ..Failure::default()
    })
}
