//! What shows the cause of a class: when its messages arrived, and what they have in common.

use crate::{Filter, Timestamp, keyword, wire};

keyword! {
    /// How far back a chart goes.
    pub enum Period { Hour, Day, Month }
}

wire! {
    /// Dead letters by when they failed.
    pub struct Arrivals {
        pub period: Period,
        pub from: Timestamp,
        pub step_seconds: i64,
        /// One for each step, oldest first. The last step is not over yet.
        pub counts: Vec<i64>,
        /// How many more failed in the period, at some time before Nixie started watching.
        pub undated: i64,
    }

    /// Drawn from a class's newest messages, and from those of its queue's other classes.
    pub struct Profile {
        pub sampled: i64,
        pub others_sampled: i64,
        /// The commonest versions, sources and kinds.
        pub breakdowns: Vec<Share>,
        /// What most of its messages have or lack, and far fewer of the others.
        pub distinctive: Vec<Share>,
        /// The first of the sample's business keys, and how many distinct ones it has.
        pub keys: Vec<String>,
        pub distinct_keys: i64,
    }

    pub struct Share {
        pub filter: Filter,
        pub value: String,
        /// The search that finds these messages.
        pub q: String,
        /// How many of the sample, and of the others' sample, it is true of.
        pub messages: i64,
        pub others: i64,
    }
}

impl Period {
    /// The length of a step in seconds, and how many there are.
    pub fn steps(self) -> (i64, i64) {
        match self {
            Self::Hour => (60, 60),
            Self::Day => (1800, 48),
            Self::Month => (43_200, 60),
        }
    }

    /// The shortest that reaches this far back.
    pub fn covering(seconds: i64) -> Self {
        let covers = |period: &Self| seconds <= period.steps().0 * (period.steps().1 - 1);
        Self::ALL
            .iter()
            .copied()
            .find(covers)
            .unwrap_or(Self::Month)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "24 hours",
            Self::Month => "30 days",
        }
    }
}
