//! Errors that reach Nixie apart from their messages.

use crate::{Timestamp, count, keyword, number, wire};

keyword! {
    /// How a log's entries are written.
    pub enum LogLayout { Json, Logfmt, Lambda, Text }
}

wire! {
    pub struct FailureReport {
        /// The message's SQS id, or an id inside it such as SNS's or Celery's.
        pub message_id: String,
        /// This or `error_text` is needed.
        pub error_type: Option<String>,
        pub error_text: Option<String>,
        pub stack: Option<String>,
        /// Whatever tells who was hit if the message is never parked, such as an order id.
        pub context: Option<String>,
        /// The queue that the consumer's dead letters go to.
        pub queue: Option<String>,
    }

    /// What came of a report or a log file.
    #[derive(Default)]
    pub struct Reported {
        pub failures: i64,
        /// How many stored messages are now in another class.
        pub moved: i64,
        /// Failures whose id matches no stored message yet.
        pub unmatched: i64,
        /// Failures that name only a request, which no stored message names.
        pub only_request: i64,
        /// The log's lines that are not blank.
        pub lines: i64,
        /// The log's entries, each of which can have several lines.
        pub entries: i64,
        /// The layouts that were recognised in the log.
        pub layouts: Vec<LogLayout>,
        /// Errors in the log that name no message.
        pub without_id: i64,
        /// Failures in the log that name a message but no error.
        pub without_error: i64,
        /// Entries in the log that look like JSON and do not parse.
        pub broken_json: i64,
        /// All this in words, with what to do next.
        pub summary: String,
    }

    /// A failure whose message was never parked. It succeeded on a retry, is still being retried, or was lost.
    pub struct UnmatchedFailure {
        pub message_id: String,
        pub queue: Option<String>,
        pub error_type: Option<String>,
        pub error_text: Option<String>,
        pub context: Option<String>,
        pub failed_at: Timestamp,
    }

    pub struct LogGroup {
        pub queue: String,
        pub name: String,
        /// How far its new events have been read.
        pub read_until: Timestamp,
        /// Whether the events from before it was configured are still being read.
        pub reading_past: bool,
        pub problem: Option<String>,
    }
}

impl LogLayout {
    fn words(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Logfmt => "key=value pairs",
            Self::Lambda => "Lambda's text",
            Self::Text => "text",
        }
    }
}

impl Reported {
    /// Each count by its name in a URL.
    fn counts(&mut self) -> [(&'static str, &mut i64); 9] {
        [
            ("read", &mut self.failures),
            ("moved", &mut self.moved),
            ("unmatched", &mut self.unmatched),
            ("only_request", &mut self.only_request),
            ("lines", &mut self.lines),
            ("entries", &mut self.entries),
            ("without_id", &mut self.without_id),
            ("without_error", &mut self.without_error),
            ("broken_json", &mut self.broken_json),
        ]
    }

    /// Adds what came of another file.
    pub fn include(&mut self, mut other: Self) {
        for ((_, total), (_, more)) in self.counts().into_iter().zip(other.counts()) {
            *total += *more;
        }
        self.layouts.extend(other.layouts);
        self.layouts.sort();
        self.layouts.dedup();
        self.summary = self.words();
    }

    /// The counts and layouts. It has no words, so that a link cannot put any on a page.
    pub fn into_query(mut self) -> String {
        let counts = self.counts().map(|(name, value)| format!("{name}={value}"));
        let layouts: Vec<_> = self.layouts.iter().map(ToString::to_string).collect();
        format!("{}&layouts={}", counts.join("&"), layouts.join(","))
    }

    pub fn from_query(parameter: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let mut reported = Self::default();
        for (name, value) in reported.counts() {
            *value = parameter(name)?.parse().ok()?;
        }
        let layouts = parameter("layouts").unwrap_or_default();
        reported.layouts = layouts
            .split(',')
            .filter_map(|name| name.parse().ok())
            .collect();
        Some(reported.summarized())
    }

    pub fn summarized(self) -> Self {
        Self {
            summary: self.words(),
            ..self
        }
    }

    fn words(&self) -> String {
        let mut words = format!(
            "Read {}, and moved {} to a truer class.",
            count(self.failures, "failure"),
            count(self.moved, "message")
        );
        if self.moved == 0 && self.lines > 0 {
            words += &self.what_was_seen();
        }
        if self.failures == 0 && self.lines == 0 {
            words += " There was nothing to read.";
        }
        if self.unmatched > 0 {
            words += &format!(
                " No stored message has the id of {}. They join if their messages are parked. If those are parked already, check the queue, and that the id is SQS's MessageId.",
                count(self.unmatched, "failure")
            );
        }
        if self.only_request > 0 {
            words += &format!(
                " {} named only a request, which no stored message names: log the messageId with each error, or when work on it starts.",
                count(self.only_request, "failure")
            );
        }
        if self.without_id > 0 {
            words += &format!(
                " {} named no message: log the messageId with each.",
                count(self.without_id, "error")
            );
        }
        if self.without_error > 0 {
            words += &format!(
                " {} named a message but no error: log the error itself, which JSON.stringify leaves empty.",
                count(self.without_error, "failure")
            );
        }
        if self.broken_json > 0 {
            words += &format!(
                " {} looked like JSON and did not parse: check whether the export cuts or wraps long lines.",
                count(self.broken_json, "line")
            );
        }
        words
    }

    fn what_was_seen(&self) -> String {
        let layouts: Vec<_> = self.layouts.iter().map(|layout| layout.words()).collect();
        let written = match layouts.is_empty() {
            true => "in no layout that Nixie knows".to_owned(),
            false => format!("written as {}", layouts.join(" and ")),
        };
        let noun = if self.entries == 1 {
            "entry"
        } else {
            "entries"
        };
        let mut words = format!(
            " The log has {} {noun} in {}, {written}.",
            number(self.entries),
            count(self.lines, "line")
        );
        if [
            self.failures,
            self.without_id,
            self.without_error,
            self.broken_json,
        ] == [0; 4]
        {
            words += " None is an error: check that it is the consumer's log, from the time of the failures.";
        }
        words
    }
}
