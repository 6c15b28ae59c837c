//! Errors that reach Nixie apart from their messages.

use crate::{Timestamp, count, number, wire};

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
    #[derive(Copy, Default)]
    pub struct Reported {
        pub failures: i64,
        /// How many stored messages are now in another class.
        pub moved: i64,
        /// Errors in the log that name no message.
        pub without_id: i64,
        /// Failures in the log whose error the logger lost.
        pub without_error: i64,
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

impl Reported {
    pub fn words(self) -> String {
        let mut words = format!(
            "Read {}, and moved {} to a truer class.",
            count(self.failures, "failure"),
            count(self.moved, "message")
        );
        if self.failures + self.without_id + self.without_error == 0 {
            words += " No line of it was an error in a format that Nixie knows.";
        }
        if self.without_id > 0 {
            words += &format!(
                " {} named no message: log the messageId with each.",
                count(self.without_id, "error")
            );
        }
        if self.without_error > 0 {
            words += &format!(
                " For {} the logger lost the error, as JSON.stringify does.",
                number(self.without_error)
            );
        }
        words
    }
}
