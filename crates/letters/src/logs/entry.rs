//! What one call to a logger wrote, in the one shape that every layout is decoded into.

use super::{fields::Fields, level::Level};
use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    Json,
    /// Nothing but `key=value`.
    Logfmt,
    /// Lambda's text format.
    Lambda,
    /// Text after a time or a level.
    Text,
}

#[derive(Default)]
pub struct Entry {
    /// The outermost, where one is nested in another.
    pub layout: Option<Layout>,
    pub level: Option<Level>,
    /// As it is written, or empty.
    pub time: String,
    /// One line, without the header before it and the fields around it.
    pub message: String,
    /// The message's line and those below it, where a trace would be.
    pub printed: String,
    /// The fields as JSON objects, the most reliable first.
    pub objects: Vec<String>,
    pub has_broken_json: bool,
}

impl Entry {
    pub fn fields(&self) -> Fields<'_> {
        Fields::of_entry(self.objects.iter().map(|object| Json::of_valid(object)))
    }

    pub fn below(&self) -> &str {
        split_line(&self.printed).1
    }
}

/// The first line and the rest.
pub fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}
