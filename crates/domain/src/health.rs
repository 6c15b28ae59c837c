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
        /// The `arn` of its pair. Null where a check could not run, or the queue could not be read.
        pub pair: Option<String>,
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
        /// Those that Nixie takes in.
        pub pairs: Vec<Pair>,
        /// The rest of the account, for those who see every queue.
        pub other_pairs: Vec<Pair>,
    }

    /// A dead-letter queue with its sources, or a queue that has none, as AWS has it.
    #[derive(Default)]
    pub struct Pair {
        /// Its name in the config, if Nixie takes it in.
        pub queue: Option<String>,
        /// Of the dead-letter queue, or of the queue that has none.
        #[serde(default)]
        pub arn: String,
        /// The SQS names of the queues whose redrive policy names it.
        pub sources: Vec<String>,
        /// From the config, or else a tag.
        pub owner: Option<String>,
        /// Null if the dead-letter queue is missing, or could not be read.
        pub retention_seconds: Option<i64>,
        pub findings: i64,
        /// The `check` of each of its findings, once, and worst first.
        #[serde(default)]
        pub checks: Vec<String>,
        pub worst: Option<Severity>,
    }
}

impl Pair {
    pub fn sqs_name(&self) -> &str {
        self.arn.rsplit(':').next().unwrap_or_default()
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
