//! Finds in a consumer's logs the errors that its dead letters do not carry.
//!
//! `files` turns a file into events, `streams` joins events into entries, `loggers` read an entry
//! and `traces` read the stack trace in it.

mod context;
mod entry;
mod fields;
mod files;
mod level;
mod loggers;
mod streams;
pub(crate) mod timestamp;
mod traces;

use std::io::Read;

pub(crate) use fields::normalized_name;
pub(crate) use loggers::failure_of;
use streams::{Event, Streams};

use crate::Failure;

/// One failure of one message or invocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Logged {
    /// At most 128 bytes.
    pub id: String,
    /// The id is a Lambda request id, and not a message's.
    pub is_invocation: bool,
    pub failure: Failure,
    /// In Unix milliseconds.
    pub at: Option<i64>,
    /// At most 2 KiB of the entry. It is not masked.
    pub context: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogSummary {
    /// Lines that are not blank. A record or row counts as one.
    pub lines: u64,
    pub failures: u64,
    /// Errors that name no id.
    pub without_id: u64,
    /// Failures that name an id but whose error was lost, as in `"error":{}`.
    pub without_error: u64,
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
        streams.found.drain(..).try_for_each(&mut each)
    })?;
    streams.finish();
    streams.found.drain(..).try_for_each(each)?;
    Ok(LogSummary {
        lines,
        ..streams.summary
    })
}

/// The failures in one CloudWatch Logs stream, given its timestamps and messages in order.
pub fn read_log_events<'a>(events: impl IntoIterator<Item = (i64, &'a str)>) -> Vec<Logged> {
    let mut streams = Streams::default();
    for (at, text) in events {
        streams.push(Event {
            text,
            at: Some(at),
            stream: None,
        });
    }
    streams.finish();
    streams.found
}
