//! Follows each log stream in a file: its unfinished entry, and the invocation that it is in.

use std::{borrow::Cow, collections::VecDeque};

use super::{
    LogSummary, Logged, context,
    entry::{Entry, MAX_ENTRY_BYTES},
    loggers::{self, EntrySubject, ParsedEntry},
};
use crate::{Failure, text::bounded};

const MAX_STREAMS: usize = 64;
const MAX_ID_BYTES: usize = 128;
const MAX_TEXT_BYTES: usize = 64 * 1024;

/// A line of a file, or an event of CloudWatch Logs, which may have several.
pub struct Event<'a> {
    pub text: &'a str,
    pub at: Option<i64>,
    /// `None` means the same stream as the event before.
    pub stream: Option<&'a str>,
}

impl<'a> Event<'a> {
    pub fn bare(text: &'a str) -> Self {
        Self {
            text,
            at: None,
            stream: None,
        }
    }
}

#[derive(Default)]
pub struct Streams {
    /// The latest first.
    open: VecDeque<Stream>,
    pub found: Vec<Logged>,
    pub summary: LogSummary,
}

#[derive(Default)]
struct Stream {
    name: String,
    entry: Option<Entry>,
    /// The request id of the last START or END. Either can come first, as a file can run backwards.
    invocation: Option<String>,
    /// An error that the runtime logged without an id, until the next START or END confirms one.
    pending_error: Option<Logged>,
    /// Its error is known already, so its REPORT line is skipped.
    last_failed_invocation: Option<String>,
}

impl Streams {
    pub fn push(&mut self, event: Event) {
        let mut stream = self.take(event.stream);
        let text = plain_text(event.text);
        let text = text.trim_end();
        let entry = stream.entry.as_mut();
        if !entry.is_some_and(|entry| entry.try_append(text, event.at)) {
            // `aws logs tail --format json` puts an event's time on a line of its own.
            let blank = stream.entry.as_ref().filter(|entry| entry.text.is_empty());
            let at = event.at.or(blank.and_then(|blank| blank.at));
            self.close_entry(&mut stream);
            stream.entry = Some(Entry::new(text, at));
            if text.len() > MAX_ENTRY_BYTES {
                self.close_entry(&mut stream);
            }
        }
        self.open.push_front(stream);
        self.close_streams_after(MAX_STREAMS);
    }

    pub fn finish(&mut self) {
        self.close_streams_after(0);
    }

    fn take(&mut self, name: Option<&str>) -> Stream {
        let name = name.map(|name| &name[..name.floor_char_boundary(512)]);
        let is_wanted = |stream: &Stream| name.is_none_or(|name| stream.name == name);
        let known = self.open.iter().position(is_wanted);
        let known = known.and_then(|index| self.open.remove(index));
        known.unwrap_or_else(|| Stream {
            name: name.unwrap_or_default().into(),
            ..Stream::default()
        })
    }

    fn close_streams_after(&mut self, kept: usize) {
        while self.open.len() > kept
            && let Some(mut stream) = self.open.pop_back()
        {
            self.close_entry(&mut stream);
            let id = stream.invocation.clone();
            self.assign_pending_error(&mut stream, id);
        }
    }

    fn close_entry(&mut self, stream: &mut Stream) {
        let Some(entry) = stream.entry.take() else {
            return;
        };
        let Some(ParsedEntry {
            subject,
            failure,
            at,
        }) = loggers::read(&entry.text)
        else {
            return;
        };
        let at = at.or(entry.at);
        let logged = failure.map(|failure| Logged {
            id: String::new(),
            is_invocation: !matches!(subject, EntrySubject::Messages(_)),
            failure: cut(failure),
            at,
            context: context::of(&entry.text),
        });
        match (subject, logged) {
            (EntrySubject::InvocationBoundary(id), _) => {
                let agrees = stream.invocation.as_ref().is_none_or(|last| *last == id);
                self.assign_pending_error(stream, agrees.then(|| id.clone()));
                stream.invocation = Some(id);
            }
            (EntrySubject::Messages(ids), logged) => {
                self.summary.without_id += u64::from(ids.is_empty());
                for id in ids {
                    match &logged {
                        Some(logged) => self.report(id, logged.clone()),
                        None => self.summary.without_error += 1,
                    }
                }
            }
            (EntrySubject::CurrentInvocation, Some(logged)) => {
                let displaced = stream.pending_error.replace(logged);
                self.summary.without_id += u64::from(displaced.is_some());
            }
            (EntrySubject::InvocationReport(id), _)
                if stream.last_failed_invocation.as_ref() == Some(&id) => {}
            (EntrySubject::Invocation(id) | EntrySubject::InvocationReport(id), Some(logged)) => {
                stream.last_failed_invocation = Some(id.clone());
                self.report(id, logged);
            }
            (_, None) => {}
        }
    }

    fn assign_pending_error(&mut self, stream: &mut Stream, id: Option<String>) {
        match (stream.pending_error.take(), id) {
            (Some(logged), Some(id)) => {
                stream.last_failed_invocation = Some(id.clone());
                self.report(id, logged);
            }
            (pending_error, _) => self.summary.without_id += u64::from(pending_error.is_some()),
        }
    }

    fn report(&mut self, id: String, logged: Logged) {
        if id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
            self.summary.without_id += 1;
            return;
        }
        self.summary.failures += 1;
        self.found.push(Logged { id, ..logged });
    }
}

fn cut(failure: Failure) -> Failure {
    let cut = |text: Option<String>| text.map(|text| bounded(&plain_text(&text), MAX_TEXT_BYTES));
    Failure {
        error_type: cut(failure.error_type),
        error_text: cut(failure.error_text),
        stack: cut(failure.stack),
    }
}

/// Without colours, and without the `\r` and no-break spaces that Lambda writes.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    let text = pattern!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(text, "");
    if text.contains('\r') || text.contains('\u{a0}') {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        return text.replace('\u{a0}', " ").into();
    }
    text
}
