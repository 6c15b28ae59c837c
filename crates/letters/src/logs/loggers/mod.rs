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

use super::{clock, fields::Fields, level::Level};
use crate::{Failure, json::Json};

pub struct Finding {
    pub subject: Subject,
    /// None if the entry tells of a failure without its error.
    pub failure: Option<Failure>,
    pub at: Option<i64>,
}

pub enum Subject {
    /// Empty if the entry names none.
    Messages(Vec<String>),
    Invocation(String),
    /// Whichever invocation was running.
    CurrentInvocation,
    /// Lambda's last word on an invocation, which says less than the error before it.
    Outcome(String),
    /// Where an invocation starts or ends.
    Boundary(String),
}

impl Finding {
    fn new(subject: Subject, failure: Option<Failure>) -> Self {
        Self {
            subject,
            failure,
            at: None,
        }
    }
}

/// What a logger wrote around a text, and what the text need not say again.
#[derive(Default)]
struct Around {
    level: Option<Level>,
    ids: Vec<String>,
    /// How many JSON objects this is within.
    depth: u8,
}

/// None for an entry that tells of no failure.
pub fn read(entry: &str) -> Option<Finding> {
    // Python's `json` writes these, though JSON has no such numbers.
    let finite = pattern!(r#"(": ?)(?:NaN|-?Infinity)([,}])"#).replace_all(entry, "${1}null${2}");
    let Some(object) = Json::parse_delimited(entry)
        .or_else(|| Json::parse_delimited(&finite))
        .filter(|json| json.is_object())
    else {
        let finding = lambda::read_text(entry).or_else(|| text::read(entry, Around::default()))?;
        let at = finding.at.or_else(|| clock::near_start(entry));
        return Some(Finding { at, ..finding });
    };
    let fields = Fields::of(object);
    let finding = lambda::read_json(&fields).or_else(|| json::read(&fields, Around::default()))?;
    let at = json::time(&fields).or(finding.at);
    Some(Finding { at, ..finding })
}
