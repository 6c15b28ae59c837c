//! What is wrong with the way that queues are set up.

use crate::{Timestamp, keyword, wire};

keyword! {
    /// What a finding would cost, worst first.
    pub enum Severity { Loss, Disruption, Silence, NotChecked }
}

wire! {
    pub struct Finding {
        /// Such as `dlq-retention`.
        pub check: String,
        /// The SQS name, or `*` where a check could not run.
        pub queue: String,
        /// The SQS name of the dead-letter queue of its pair.
        pub dead_letter_queue: Option<String>,
        pub severity: Severity,
        pub message: String,
        /// AWS CLI commands on one line. Where the fix is no such command, a comment that tells it.
        pub fix: String,
        pub terraform: String,
    }

    /// The latest look at every queue's settings.
    pub struct Checkup {
        /// Null until the first has finished.
        pub checked_at: Option<Timestamp>,
        pub under_way: bool,
        /// How many SQS queues it read.
        pub queues: i64,
        pub findings: i64,
        pub pairs: Vec<Pair>,
    }

    /// A configured dead-letter queue, as AWS has it.
    pub struct Pair {
        /// Its name in the config.
        pub queue: String,
        /// The SQS names of the queues whose redrive policy names it.
        pub sources: Vec<String>,
        /// From the config, or else a tag.
        pub owner: Option<String>,
        pub retention_seconds: i64,
        pub findings: i64,
        pub worst: Option<Severity>,
    }
}

impl Severity {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Loss => "Can lose messages",
            Self::Disruption => "Can park or repeat valid work",
            Self::Silence => "Can go unnoticed",
            Self::NotChecked => "Not checked",
        }
    }
}
