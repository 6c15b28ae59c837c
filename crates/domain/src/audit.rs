//! Audit events, their filters and the reports made from them.

use crate::{Counts, Message, MessageId, Replay, ReplayId, ReplayedMessage, Timestamp, wire};

wire! {
    pub struct AuditEvent {
        pub seq: i64,
        pub at: Timestamp,
        pub actor: String,
        pub credential: String,
        pub action: String,
        /// `KIND/ID`, such as `replay/7` or `account/NAME`.
        pub subject: String,
        /// The subject's, if it has one.
        pub queue: Option<String>,
        /// JSON, exactly as the chain covers it.
        pub detail: String,
        /// What the actor did, in words: "approved replay 7".
        pub summary: String,
        pub reason: Option<String>,
        /// Whether it had a reason that is gone.
        pub reason_erased: bool,
        pub hash: String,
    }

    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct AuditFilter {
        pub actor: Option<String>,
        pub action: Option<String>,
        pub subject: Option<String>,
        pub queue: Option<String>,
        pub replay: Option<ReplayId>,
        /// The events of this message and of its replays.
        pub message: Option<MessageId>,
        /// The same, for the messages with this business key or SQS id.
        pub key: Option<String>,
        /// A day in UTC, or a time.
        pub from: Option<String>,
        /// A day, which is included, or a time, which is not.
        pub until: Option<String>,
        /// Oldest first unless true.
        pub newest_first: Option<bool>,
    }

    /// A queue, and a period that may be open at either end.
    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct QueuePeriod {
        pub queue: String,
        /// A day in UTC, or a time.
        pub from: Option<String>,
        /// A day, which is included, or a time, which is not.
        pub until: Option<String>,
    }

    /// Who replayed a message, who agreed, and what was sent.
    pub struct Trace {
        pub message: Message,
        /// Oldest first.
        pub sends: Vec<TracedSend>,
    }

    pub struct TracedSend {
        pub replay: Replay,
        pub send: ReplayedMessage,
        /// Masked. Null if it was never tried, or is no longer stored.
        pub body: Option<String>,
    }

    /// Who could approve in a queue, as the trail has it.
    pub struct Authority {
        pub approvers: Vec<ApproverPeriod>,
        /// The policy at the period's start, and each change during it.
        pub policies: Vec<AuditEvent>,
    }

    #[cfg_attr(feature = "server", schema(as = Tenure))]
    pub struct ApproverPeriod {
        pub name: String,
        pub from: Timestamp,
        pub granted_by: String,
        /// Null while it lasts.
        pub until: Option<Timestamp>,
    }

    /// The messages that a queue took in during a period, and where they are now.
    pub struct Reconciliation {
        pub taken_in: i64,
        pub counts: Counts,
        /// How many differences there are. The first 1,000 are listed.
        pub differing: i64,
        pub differences: Vec<Discrepancy>,
    }

    pub struct Discrepancy {
        /// Null where it is about the queue as a whole.
        pub message: Option<MessageId>,
        pub why: String,
    }
}
