//! One signed ZIP file that proves a replay or a period. docs/evidence.md describes the same bytes.

mod archive;
pub mod checking;
mod traces;
mod writing;

use std::{collections::BTreeMap, sync::Arc};

use nixie_domain::Timestamp;
use serde::{Deserialize, Serialize};

use super::AuditReview;
use crate::{
    foundation::{
        audit::{EventFields, Link, Reason, StageOutcome},
        database::Database,
        keys::Keyring,
    },
    messages::search::Search,
    replays::decisions::Replays,
};

const FORMAT: &str = "nixie evidence 1";
const MANIFEST: &str = "manifest.json";
const SIGNATURE: &str = "manifest.sig";
const EVENTS: &str = "events.jsonl";
const OUTCOMES: &str = "outcomes.jsonl";
const SUMMARY: &str = "summary.html";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    about: String,
    exported_by: String,
    exported_at: Timestamp,
    /// The link before its first event, and that of its last.
    after: Link,
    through: Link,
    /// The SHA-256 of each other file, in hex.
    files: BTreeMap<String, String>,
    public_key: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum EventLine {
    Shown {
        #[serde(flatten)]
        fields: Box<EventFields>,
        reason: Option<Reason>,
        /// For a person who reads the file.
        sentence: String,
    },
    Hidden {
        seq: i64,
        #[serde(with = "crate::foundation::audit::in_hex")]
        digest: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
struct OutcomeLine {
    /// The `seq` of its stage's event.
    seq: i64,
    #[serde(flatten)]
    outcome: StageOutcome,
    business_keys: Vec<String>,
}

/// Answers who replayed what, as a trace on a page or as a signed file.
#[derive(Clone)]
pub struct Evidence {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) audit: AuditReview,
    pub(crate) search: Search,
    pub(crate) replays: Replays,
}
