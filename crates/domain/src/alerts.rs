//! What a queue's owner is told, and whether it reached them.

use crate::{AlertId, Timestamp, keyword, wire};

keyword! {
    in "alert_kind":
    pub enum AlertKind {
        FirstMessage, NewClass, Depth, OldestAge, CameBack, NearExpiry, StalledIntake,
        ApprovalWaiting, ReplayHalted, ReplayPaused, InDoubt, BreakGlass, Checkpoint, TrailChanged, Test,
        Restored, StoredRaw, Surge, Backlog,
    }
}

keyword! {
    in "urgency":
    /// Whether an update should wake someone, can wait, or says that things have eased.
    pub enum Urgency { Urgent, Calm, Relief }
}

keyword! {
    pub enum Medium { Slack, Webhook, Email, Pagerduty }
}

wire! {
    pub struct Alert {
        pub id: AlertId,
        /// The same in its firing, its updates and its resolution, and in no other alert of any Nixie.
        pub key: String,
        pub kind: AlertKind,
        /// Null for a test, and for the audit trail's.
        pub queue: Option<String>,
        /// Nixie's own words, from its latest update.
        pub summary: String,
        /// Masked text from a message, a person or AWS.
        pub detail: Option<String>,
        /// Of the page to open.
        pub path: String,
        pub fired_at: Timestamp,
        pub resolved_at: Option<Timestamp>,
        /// How an incident ended, in Nixie's own words.
        pub ending: Option<String>,
        /// All that it has said, from when it fired.
        pub updates: Vec<AlertUpdate>,
    }

    pub struct AlertUpdate {
        /// From 1.
        pub number: i32,
        pub at: Timestamp,
        /// The alert's own kind, and then any others that this stands for.
        pub kinds: Vec<AlertKind>,
        pub urgency: Urgency,
        pub summary: String,
    }

    pub struct AlertReport {
        #[serde(flatten)]
        pub alert: Alert,
        pub deliveries: Vec<AlertDelivery>,
    }

    /// How far one route has been told of one alert.
    pub struct AlertDelivery {
        pub route: String,
        /// It has heard the latest update that is meant for it.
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

impl Alert {
    pub fn latest(&self) -> &AlertUpdate {
        self.updates.last().expect("firing is its first update")
    }
}

#[derive(serde::Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AlertFilter {
    /// Only those that are firing, or only those that have resolved.
    pub firing: Option<bool>,
    /// Only the audit trail's checkpoints, or all but them.
    pub checkpoints: Option<bool>,
}
