//! Decodes an entry's text, whichever logger wrote it.
//!
//! Every layout is some of these parts: a header, a message, JSON objects and `key=value` pairs.
//! A message can be an entry of its own, as when Lambda or Docker wraps what a logger printed.

mod header;
mod objects;
mod pairs;
mod structured;

pub use header::{CLOCK, UNNAMED_ID};

use super::{
    entry::{Entry, Layout, split_line},
    fields::Fields,
    level::Level,
    streams::plain_text,
    timestamp, wording,
};
use crate::json::Json;

/// How deeply an entry can be nested in the messages of other entries.
const MAX_DEPTH: u8 = 3;

pub fn decode(text: &str) -> Entry {
    let mut entry = Entry::default();
    read_text(&mut entry, text, 0);
    if entry.level == Some(Level::Info) {
        if is_sidekiq_error(&entry, text) {
            entry.level = Some(Level::Error);
        } else if wording::opens_with_label(&entry.message) {
            // `console.log` and Go's `log` give everything the level INFO.
            entry.level = Some(Level::Warning);
        }
    }
    entry
}

/// Sidekiq 8 logs a job's exception at INFO, as Ruby prints it.
fn is_sidekiq_error(entry: &Entry, text: &str) -> bool {
    let is_exception = pattern!(r#"context(?:=|":")Job raised exception"#).is_match(text)
        || pattern!(r" \([[:word:]:]+(?:Error|Exception)\)$").is_match(&entry.message);
    is_exception && entry.fields().get(&["tid"]).is_some()
}

fn read_text(entry: &mut Entry, text: &str, depth: u8) {
    let (header, rest) = header::split(text, entry.level.is_none());
    entry.layout = entry.layout.or(header.layout);
    entry.level = entry.level.or(header.level);
    add_time(entry, header.time);
    entry.objects.extend(pairs::object(&header.fields));
    entry.objects.extend(pairs::listed_below(text));

    // A list that is cut short leaves a comma before its last item.
    if pattern!(r#"^(?:, *)?\{\s*(?:"|[[:word:]]+":)"#).is_match(&rest) {
        let Some((object, after)) = objects::at_start(&rest) else {
            entry.has_broken_json = true;
            return;
        };
        let (beside, below) = split_line(&after);
        if beside.trim().is_empty() {
            return read_structured(entry, Layout::Json, object, below, depth);
        }
    }

    let printed = objects::take(&rest, entry);
    let (line, below) = split_line(&printed);
    let split = pairs::split(line);
    match pairs::object(&split.pairs) {
        Some(object) if split.is_logfmt() => {
            return read_structured(entry, Layout::Logfmt, object, below, depth);
        }
        // A logger that has fields of its own has put none in its message.
        Some(object) if depth == 0 || split.has_id_or_error() => {
            entry.objects.push(object);
            entry.message = split.message.into();
        }
        _ => entry.message = line.trim().into(),
    }
    entry.printed = printed;
}

/// `object` holds the level and the message too.
fn read_structured(entry: &mut Entry, layout: Layout, object: String, below: &str, depth: u8) {
    let message = {
        let fields = Fields::of_entry([Json::of_valid(&object)]);
        entry.level = structured::level(&fields, entry.level);
        add_time(entry, structured::time(&fields));
        structured::message(&fields)
    };
    entry.layout = entry.layout.or(Some(layout));
    entry.objects.insert(0, object);
    if depth < MAX_DEPTH {
        let text = format!("{}\n{below}", plain_text(&message));
        read_text(entry, text.trim(), depth + 1);
    }
}

/// The outermost time counts, unless it has no zone.
fn add_time(entry: &mut Entry, time: String) {
    if !time.is_empty() && timestamp::of_value(&entry.time).is_none() {
        entry.time = time;
    }
}
