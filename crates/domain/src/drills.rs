//! Proving a queue's policy against its running consumer.

use std::collections::BTreeMap;

use crate::{DrillId, Timestamp, keyword, wire};

keyword! {
    /// Best first.
    pub enum Proof { Passed, NotObserved, Failed }
}

keyword! {
    pub enum DrillState { Running, Passed, Inconclusive, Failed }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct NewDrill {
        pub queue: String,
        /// The body of a message that the consumer should handle. It will really be handled.
        pub valid_message: String,
        /// Its String attributes.
        #[serde(default)]
        pub attributes: BTreeMap<String, String>,
        /// The SQS name of the queue to send to, where there are several.
        pub source: Option<String>,
        /// Unless given, long enough for a message to fail every receive.
        pub observe_seconds: Option<i64>,
        #[serde(default)]
        pub reason: String,
    }

    pub struct Drill {
        pub id: DrillId,
        pub queue: String,
        pub source: String,
        pub state: DrillState,
        pub started_at: Timestamp,
        pub watch_until: Timestamp,
        /// Empty while it runs.
        pub observations: Vec<Observation>,
    }

    pub struct Observation {
        /// `poison-parked`, `receives`, `valid-not-parked`, `source-drained` or `alert-fired`.
        pub claim: String,
        pub result: Proof,
        pub words: String,
    }
}

impl DrillState {
    pub fn after(observations: &[Observation]) -> Self {
        match observations.iter().map(|each| each.result).max() {
            None => Self::Running,
            Some(Proof::Passed) => Self::Passed,
            Some(Proof::NotObserved) => Self::Inconclusive,
            Some(Proof::Failed) => Self::Failed,
        }
    }
}
