//! Follows each log stream in a file, and hands over each entry once all its lines have come.

use std::{borrow::Cow, collections::VecDeque};

use super::{
    LogSummary, Logged,
    lambda::Invocations,
    lines::{Lines, MAX_ENTRY_BYTES},
    reader::Reader,
};

const MAX_STREAMS: usize = 64;

/// A line of a file, or an event of CloudWatch Logs, which may have several.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub text: &'a str,
    pub at: Option<i64>,
    /// The time that stood before the text in its line, or nothing.
    pub stamp: &'a str,
    /// `None` means the same stream as the event before.
    pub stream: Option<&'a str>,
}

impl<'a> Event<'a> {
    pub fn bare(text: &'a str) -> Self {
        Self {
            text,
            at: None,
            stamp: "",
            stream: None,
        }
    }
}

#[derive(Default)]
pub struct Streams {
    /// The latest first.
    open: VecDeque<Stream>,
    pub reader: Reader,
}

#[derive(Default)]
struct Stream {
    name: String,
    unfinished: Option<Lines>,
    invocations: Invocations,
}

impl Streams {
    pub fn push(&mut self, event: Event) {
        let mut stream = self.take(event.stream);
        let text = plain_text(event.text);
        let event = Event {
            text: text.trim_end(),
            ..event
        };
        let unfinished = stream.unfinished.as_mut();
        if !unfinished.is_some_and(|lines| lines.try_append(event)) {
            // `aws logs tail --format json` puts an event's time on a line of its own.
            let blank = stream.unfinished.as_ref().filter(|it| it.text.is_empty());
            let at = event.at.or(blank.and_then(|blank| blank.at));
            self.close_entry(&mut stream);
            stream.unfinished = Some(Lines::new(Event { at, ..event }));
            if event.text.len() > MAX_ENTRY_BYTES {
                self.close_entry(&mut stream);
            }
        }
        self.open.push_front(stream);
        self.close_streams_after(MAX_STREAMS);
    }

    /// The failures that have not been taken yet, and the counts.
    pub fn finish(mut self) -> (Vec<Logged>, LogSummary) {
        self.close_streams_after(0);
        (self.reader.found, self.reader.summary)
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
            self.reader.finish(stream.invocations);
        }
    }

    fn close_entry(&mut self, stream: &mut Stream) {
        if let Some(lines) = stream.unfinished.take() {
            self.reader
                .read(&lines, &stream.name, &mut stream.invocations);
        }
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
