//! What the chain's hashes cover. docs/evidence.md describes the same bytes.

use aws_lc_rs::digest::{Context, SHA256};
use nixie_domain::{AuditAction, Flaw};
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;

use crate::Result;

/// SHA-256 over fields, each after its length, so that no two lists of fields give the same bytes.
pub struct Digester(Context);

impl Digester {
    pub fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    pub fn field(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(&(bytes.as_ref().len() as u64).to_be_bytes());
        self.0.update(bytes.as_ref());
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.finish().as_ref().to_vec()
    }

    pub fn of<F: AsRef<[u8]>>(fields: impl IntoIterator<Item = F>) -> Vec<u8> {
        let mut digester = Self::new();
        fields.into_iter().for_each(|field| digester.field(field));
        digester.finish()
    }
}

pub fn ids_digest(ascending: &[i64]) -> String {
    hex::encode(Digester::of(ascending.iter().map(i64::to_string)))
}

/// One send, as a stage's event covers it.
#[derive(Serialize, Deserialize)]
pub struct StageOutcome {
    pub message: i64,
    pub state: String,
    pub sqs_message_id: Option<String>,
    #[serde(with = "super::in_hex")]
    pub content_digest: Vec<u8>,
}

impl StageOutcome {
    pub fn add_to(&self, digester: &mut Digester) {
        digester.field(format!(
            "{} {} {}",
            self.message,
            self.state,
            self.sqs_message_id.as_deref().unwrap_or_default()
        ));
        digester.field(&self.content_digest);
    }
}

/// All that the chain covers of an event.
#[derive(Serialize, Deserialize)]
pub struct EventFields {
    #[serde(with = "super::in_hex")]
    pub salt: Vec<u8>,
    pub seq: i64,
    /// In microseconds since the Unix epoch.
    pub at: i64,
    pub actor: String,
    pub credential: String,
    pub action: String,
    pub subject: String,
    pub queue: Option<String>,
    pub detail: String,
    /// Empty for an event with no reason.
    #[serde(with = "super::in_hex")]
    pub reason_digest: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Reason {
    #[serde(with = "super::in_hex")]
    pub salt: Vec<u8>,
    pub text: String,
}

pub struct Event {
    pub fields: EventFields,
    pub reason: Option<Reason>,
    pub time: OffsetDateTime,
    pub hash: Vec<u8>,
}

impl EventFields {
    pub fn digest(&self) -> Vec<u8> {
        Digester::of([
            &self.salt[..],
            self.seq.to_string().as_bytes(),
            self.at.to_string().as_bytes(),
            self.actor.as_bytes(),
            self.credential.as_bytes(),
            self.action.as_bytes(),
            self.subject.as_bytes(),
            self.queue.as_deref().unwrap_or_default().as_bytes(),
            self.detail.as_bytes(),
            &self.reason_digest,
        ])
    }

    /// None if a newer Nixie on the same database wrote an action that this one lacks.
    pub fn known_action(&self) -> Option<AuditAction> {
        parse_action(&self.action, &self.detail)
    }
}

pub fn parse_action(action: &str, detail: &str) -> Option<AuditAction> {
    let detail: serde_json::Value = serde_json::from_str(detail).ok()?;
    serde_json::from_value(serde_json::json!({ "action": action, "detail": detail })).ok()
}

impl Reason {
    pub fn digest(&self) -> Vec<u8> {
        Digester::of([&self.salt, self.text.as_bytes()])
    }
}

pub fn flaw(seq: i64, why: impl Into<String>) -> Flaw {
    Flaw {
        seq,
        why: why.into(),
    }
}

/// The end of a chain. The default is the empty chain's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub seq: i64,
    #[serde(with = "super::in_hex")]
    pub hash: Vec<u8>,
}

impl Link {
    /// The link that follows this one, for an event with this digest.
    pub fn next(&self, digest: &[u8]) -> Self {
        Self {
            seq: self.seq + 1,
            hash: Digester::of([&self.hash, digest]),
        }
    }

    pub fn extend(&mut self, event: &Event) -> Result<(), Flaw> {
        let (seq, next) = (event.fields.seq, self.next(&event.fields.digest()));
        let why = if seq > next.seq {
            "is missing"
        } else if seq < next.seq || event.hash != next.hash {
            "was changed, moved or inserted"
        } else if event
            .reason
            .as_ref()
            .is_some_and(|reason| reason.digest() != event.fields.reason_digest)
        {
            "had its reason changed"
        } else {
            *self = next;
            return Ok(());
        };
        Err(flaw(seq.min(next.seq), why))
    }

    pub fn check_is(&self, head: &Link) -> Result<(), Flaw> {
        let (seq, why) = match self.seq.cmp(&head.seq) {
            _ if self == head => return Ok(()),
            std::cmp::Ordering::Less => (self.seq + 1, "is missing"),
            std::cmp::Ordering::Equal => (self.seq, "was changed"),
            std::cmp::Ordering::Greater => (head.seq + 1, "was inserted"),
        };
        Err(flaw(seq, why))
    }
}
