//! Finds an entry's error with nothing else in its text, so that every layout gives it one class.

mod in_fields;
mod in_line;
mod inspected;

pub use in_fields::{ERROR_KEYS, failure_of};
pub use inspected::unescape;

use super::{
    entry::{Entry, split_line},
    fields::Fields,
    level::Level,
    traces::{self, PYTHON_OPENING, is_frame, is_heading},
    wording::{is_next_step, is_routine, mentions_failure},
};
use crate::Failure;

pub enum Found {
    Stated(Failure),
    /// Words at the level of an error, with nothing to mark them as one.
    Assumed(Failure),
    /// The entry reports a failure, but not its error.
    Lost,
}

/// `None` for an entry that reports no failure.
pub fn find(entry: &Entry, fields: &Fields) -> Option<Found> {
    let (level, has_failed) = (entry.level, mentions_failure(&entry.message));
    if level == Some(Level::Info) && !has_failed {
        return None;
    }
    let failure = match (printed(entry, has_failed), stated(fields)) {
        (Some(printed), Some(stated)) if printed.stack.is_none() => Some(stated),
        (printed, stated) => printed.or(stated),
    };
    if let Some(failure) = failure {
        // Lambda gives `console.log` the level INFO, so an error that was thrown can have it too.
        let counts = failure.stack.is_some()
            || level.map_or_else(|| !is_routine(&entry.message), |level| level != Level::Info);
        return counts.then_some(Found::Stated(failure));
    }
    let reason = || {
        let reason = fields.text(&["reason", "cause"])?;
        in_line::failure(&reason).map(Found::Assumed)
    };
    match level {
        Some(Level::Info) => None,
        Some(Level::Error) => match in_line::find(entry) {
            found @ Some(Found::Stated(_)) => found,
            found => reason().or(found).or(Some(Found::Lost)),
        },
        _ => in_line::find(entry).or_else(|| {
            // With no level, the fields may be a payload's.
            let has_reason = level.is_some() && (has_failed || is_next_step(&entry.message));
            let is_lost = has_failed && in_fields::value(fields).is_some();
            let reason = has_reason.then(reason).flatten();
            reason.or(is_lost.then_some(Found::Lost))
        }),
    }
}

/// The error in an entry's fields.
pub fn stated(fields: &Fields) -> Option<Failure> {
    let failure = in_fields::failure(fields)?;
    let untyped = failure.error_text.as_deref();
    let untyped = untyped.filter(|_| failure.error_type.is_none());
    match untyped.and_then(|text| in_line::failure(in_line::without_own_id(text))) {
        Some(typed) => Some(Failure {
            stack: failure.stack,
            ..typed
        }),
        None => Some(failure),
    }
}

/// An error as its runtime prints it, from within the message's line or below it.
fn printed(entry: &Entry, has_failed: bool) -> Option<Failure> {
    let (line, below) = split_line(&entry.printed);
    let second = split_line(below).0;
    let from_line = || {
        // A heading further down has the frames, and the line only repeats it.
        if is_heading(second) || second.starts_with(PYTHON_OPENING) {
            return None;
        }
        let after_label = || in_line::start(line).filter(|_| is_frame(second));
        let start = in_line::heading(line, 0).or_else(after_label)?;
        traces::read(&entry.printed[start..])
    };
    // A trace below a line that reports no failure was written by something else.
    let reports_failure = entry.level.map_or(has_failed, |level| level != Level::Info);
    inspected::failure(&entry.printed)
        .or_else(from_line)
        .or_else(|| (reports_failure && !is_frame(second)).then(|| traces::find(below))?)
}
