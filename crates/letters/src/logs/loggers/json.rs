//! An entry that is one JSON object. Its message is a label, and never the error's text.

use super::{EntrySubject, OuterEntry, ParsedEntry, celery, error_fields, ids, text};
use crate::logs::{fields::Fields, level::Level, streams::plain_text, timestamp, traces::is_frame};

/// How deeply an entry can be nested in the messages of other entries.
const MAX_DEPTH: u8 = 2;
const LEVEL_KEYS: [&str; 4] = ["levelname", "level", "loglevel", "severity"];
const LABEL_KEYS: [&str; 5] = ["message", "msg", "event", "text", "log"];
const TIME_KEYS: [&str; 5] = ["timestamp", "time", "ts", "datetime", "failedat"];

pub fn read(fields: &Fields, outer: OuterEntry) -> Option<ParsedEntry> {
    let (level, label) = (level(fields).or(outer.level), fields.text(&LABEL_KEYS));
    let label = plain_text(label.as_deref().unwrap_or_default());
    let mut ids = ids::in_fields(fields);
    if ids.is_empty() {
        ids = outer.ids;
    }
    let failure = error_fields::failure(fields);
    let has_error = failure.is_some() || error_fields::value(fields).is_some();
    // Lambda's JSON format has all that `console.error` printed in the message, causes too.
    if !has_error || label.lines().any(is_frame) {
        let depth = Some(outer.depth).filter(|&depth| depth <= MAX_DEPTH)?;
        let ids = ids.clone();
        let printed = text::read(&label, OuterEntry { level, ids, depth });
        if !has_error || printed.as_ref().is_some_and(|it| it.failure.is_some()) {
            return printed;
        }
    }
    if ids.is_empty() {
        ids = celery::task_id(&label).map_or_else(|| ids::in_text(&label), |id| vec![id]);
    }
    let is_failure = match &failure {
        Some(failure) => Level::counts_as_failure(level, &label, failure),
        None => level != Some(Level::Info),
    };
    is_failure.then(|| ParsedEntry::new(EntrySubject::Messages(ids), failure))
}

pub fn time(fields: &Fields) -> Option<i64> {
    let mut times = fields.all(&TIME_KEYS);
    times.find_map(|time| timestamp::of_value(&time.text()))
}

fn level(fields: &Fields) -> Option<Level> {
    let mut levels = fields.all(&LEVEL_KEYS);
    levels.find_map(|level| Level::named(&level.text()))
}
