//! What a queue's owner is told, and whether it reached them.

use crate::{AlertId, Timestamp, keyword, wire};

keyword! {
    in "alert_kind":
    pub enum AlertKind {
        FirstMessage, NewClass, Depth, OldestAge, CameBack, NearExpiry, StalledIntake,
        ApprovalWaiting, ReplayHalted, ReplayPaused, InDoubt, BreakGlass, Checkpoint, TrailChanged, Test,
        Restored, StoredRaw,
    }
}

keyword! {
    pub enum Medium { Slack, Webhook, Email, Pagerduty }
}

wire! {
    pub struct Alert {
        pub id: AlertId,
        /// The same in its firing and its resolution, and in no other alert of any Nixie.
        pub key: String,
        pub kind: AlertKind,
        /// Null for a test, and for the audit trail's.
        pub queue: Option<String>,
        /// Nixie's own words, as they stood when it fired.
        pub summary: String,
        /// Masked text from a message, a person or AWS.
        pub detail: Option<String>,
        /// Of the page to open.
        pub path: String,
        pub fired_at: Timestamp,
        pub resolved_at: Option<Timestamp>,
    }

    pub struct AlertReport {
        #[serde(flatten)]
        pub alert: Alert,
        pub deliveries: Vec<AlertDelivery>,
    }

    /// How far one route has been told of one alert.
    pub struct AlertDelivery {
        pub route: String,
        pub told_firing: bool,
        pub told_resolved: bool,
        /// Why the last try failed.
        pub problem: Option<String>,
        /// Failed tries in a row.
        pub failures: i32,
        pub given_up: bool,
    }

    pub struct AlertRoute {
        pub name: String,
        pub medium: Medium,
        /// Empty for every queue.
        pub owners: Vec<String>,
        /// Empty for every kind.
        pub on: Vec<AlertKind>,
        /// The deliveries that have failed and are being tried again.
        pub failing: i64,
        pub problem: Option<String>,
    }
}
