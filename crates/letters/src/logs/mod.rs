//! Finds in a consumer's logs the errors that its dead letters do not carry.
//!
//! `files` turns a file into events, and `streams` gathers each entry's `lines`. `layouts` decodes
//! them into an `entry`, in which `ids` finds the messages and `errors` the error. `links` finds the
//! message of an error that names none, by its `origin`. `reader` takes each entry through those steps.

mod context;
mod entry;
mod errors;
mod fields;
mod files;
mod ids;
mod lambda;
mod layouts;
mod level;
mod lines;
mod links;
mod origin;
mod reader;
mod streams;
pub(crate) mod timestamp;
mod traces;
mod wording;

use std::{collections::BTreeSet, io::Read};

pub use entry::Layout;
pub(crate) use errors::failure_of;
pub(crate) use fields::normalized_name;
use streams::{Event, Streams};

use crate::Failure;

/// One failure of one message or invocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Logged {
    /// At most 128 bytes.
    pub id: String,
    /// The id is a request's, or nothing says whose it is.
    pub is_invocation: bool,
    pub failure: Failure,
    /// In Unix milliseconds.
    pub at: Option<i64>,
    /// At most 2 KiB of the entry. It is not masked.
    pub context: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogSummary {
    /// Lines that are not blank. A record or row counts as one.
    pub lines: u64,
    /// Calls to a logger, each with all its lines.
    pub entries: u64,
    pub layouts: BTreeSet<Layout>,
    pub failures: u64,
    /// Those of the failures that are a request's, where a message of that request has one too.
    pub repeated_by_requests: u64,
    /// Errors that name no id, and are not linked to one.
    pub without_id: u64,
    /// Failures that name an id but no error, as with `"error":{}`.
    pub without_error: u64,
    /// Entries that look like JSON and do not parse.
    pub broken_json: u64,
}

/// Calls `each` with every failure in a file, and stops at the first error that it returns.
///
/// An error is one sentence for a person, and can come after any number of failures.
pub fn read_log(
    file: impl Read,
    mut each: impl FnMut(Logged) -> Result<(), String>,
) -> Result<LogSummary, String> {
    let (mut streams, mut lines) = (Streams::default(), 0);
    files::read(file, &mut |event| {
        lines += u64::from(!event.text.trim().is_empty());
        streams.push(event);
        streams.reader.found.drain(..).try_for_each(&mut each)
    })?;
    let (found, summary) = streams.finish();
    found.into_iter().try_for_each(each)?;
    Ok(LogSummary { lines, ..summary })
}

/// The failures in one CloudWatch Logs stream, given its timestamps and messages in order.
pub fn read_log_events<'a>(events: impl IntoIterator<Item = (i64, &'a str)>) -> Vec<Logged> {
    let mut streams = Streams::default();
    for (at, text) in events {
        streams.push(Event {
            at: Some(at),
            ..Event::bare(text)
        });
    }
    streams.finish().0
}
