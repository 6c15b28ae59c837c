//! Reads one entry, whichever logger wrote it.

mod celery;
mod error_fields;
mod ids;
mod inspect;
mod json;
mod lambda;
mod text;

pub use error_fields::failure_of;
pub use ids::in_text as ids_in;
pub use inspect::unescape;

use super::{fields::Fields, level::Level, timestamp};
use crate::{Failure, json::Json};

pub struct ParsedEntry {
    pub subject: EntrySubject,
    /// `None` if the entry reports a failure but not its error.
    pub failure: Option<Failure>,
    pub at: Option<i64>,
}

pub enum EntrySubject {
    /// Empty if the entry names none.
    Messages(Vec<String>),
    Invocation(String),
    /// Whichever invocation was running.
    CurrentInvocation,
    /// Lambda's REPORT line, which has less detail than an error logged before it.
    InvocationReport(String),
    /// Where an invocation starts or ends.
    InvocationBoundary(String),
}

impl ParsedEntry {
    fn new(subject: EntrySubject, failure: Option<Failure>) -> Self {
        Self {
            subject,
            failure,
            at: None,
        }
    }
}

/// The level and ids of the entry that a text is nested in, which the text need not repeat.
#[derive(Default)]
struct OuterEntry {
    level: Option<Level>,
    ids: Vec<String>,
    /// How many JSON objects this is within.
    depth: u8,
}

/// `None` for an entry that reports no failure.
pub fn read(entry: &str) -> Option<ParsedEntry> {
    // Python's `json` writes these, though JSON has no such numbers.
    let finite = pattern!(r#"(": ?)(?:NaN|-?Infinity)([,}])"#).replace_all(entry, "${1}null${2}");
    let Some(object) = Json::parse_delimited(entry)
        .or_else(|| Json::parse_delimited(&finite))
        .filter(|json| json.is_object())
    else {
        let parsed =
            lambda::read_text(entry).or_else(|| text::read(entry, OuterEntry::default()))?;
        let at = parsed.at.or_else(|| timestamp::near_start(entry));
        return Some(ParsedEntry { at, ..parsed });
    };
    let fields = Fields::of(object);
    let parsed =
        lambda::read_json(&fields).or_else(|| json::read(&fields, OuterEntry::default()))?;
    let at = json::time(&fields).or(parsed.at);
    Some(ParsedEntry { at, ..parsed })
}
