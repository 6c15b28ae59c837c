//! Showing that the audit trail is whole, to someone who does not take Nixie's word.

use crate::{AuditEvent, Replay, ReplayId, ReplayedMessage, Timestamp, wire};

wire! {
    /// Nixie's signed word that the trail's event `seq` had this hash.
    pub struct Checkpoint {
        pub seq: i64,
        pub hash: String,
        /// In UTC. It is signed as it is written.
        pub signed_at: String,
        pub public_key: String,
        pub signature: String,
    }

    pub struct Verification {
        /// How many events were found whole, from the first one on.
        pub events: i64,
        /// The hash of the last whole event.
        pub head: String,
        pub flaw: Option<Flaw>,
    }

    pub struct Flaw {
        pub seq: i64,
        pub why: String,
    }

    /// What is known of the trail without reading all of it.
    #[cfg_attr(feature = "server", schema(as = Standing))]
    pub struct ChainStatus {
        /// Of the links of the newest 1,000 events, just now.
        pub newest: Verification,
        /// When all of it was last verified, and what that found.
        pub verified_at: Option<Timestamp>,
        pub flaw: Option<Flaw>,
        pub checkpoint: Option<Checkpoint>,
        /// In hex, of the key that signs now.
        pub public_key: Option<String>,
    }

    /// A replay, or else a period.
    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct EvidenceScope {
        pub replay: Option<ReplayId>,
        pub queue: Option<String>,
        /// A day in UTC, or a time.
        pub from: Option<String>,
        /// A day, which is included, or a time, which is not.
        pub until: Option<String>,
    }
}

/// What the printable part of an evidence file shows. Each list has only the first of its kind.
#[derive(Clone)]
pub struct EvidenceSummary {
    /// "replay 7", "2026-03-01 to 2026-03-31".
    pub about: String,
    pub exported_by: String,
    pub exported_at: Timestamp,
    pub public_key: String,
    pub replays: Vec<Replay>,
    pub replay_count: i64,
    /// Where it is about one replay.
    pub sends: Vec<ReplayedMessage>,
    pub events: Vec<AuditEvent>,
    pub event_count: i64,
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "The audit trail was changed at event {}: it {}.",
            self.seq, self.why
        )
    }
}
