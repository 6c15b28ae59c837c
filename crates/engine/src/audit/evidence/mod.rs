//! One signed ZIP file that proves a replay or a period. docs/evidence.md describes the same bytes.

mod archive;
mod checking;
mod writing;

use std::collections::BTreeMap;

use nixie_domain::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::checking::verify_evidence;
use super::chain::{Facts, Link, Outcome, Reason};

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
        facts: Box<Facts>,
        reason: Option<Reason>,
        /// For a person who reads the file.
        sentence: String,
    },
    Hidden {
        seq: i64,
        #[serde(with = "crate::audit::in_hex")]
        digest: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
struct OutcomeLine {
    /// Of its stage's event.
    seq: i64,
    #[serde(flatten)]
    outcome: Outcome,
    business_keys: Vec<String>,
}
