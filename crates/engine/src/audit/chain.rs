//! What the chain's hashes cover. docs/audit.md describes the same bytes.

use aws_lc_rs::digest::{Context, SHA256};
use nixie_domain::Flaw;
use time::OffsetDateTime;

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

pub fn reason_digest(salt: &[u8], text: &str) -> Vec<u8> {
    Digester::of([salt, text.as_bytes()])
}

pub fn ids_digest(ascending: &[i64]) -> String {
    hex::encode(Digester::of(ascending.iter().map(i64::to_string)))
}

pub struct Event {
    pub seq: i64,
    pub at: OffsetDateTime,
    pub actor: String,
    pub credential: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
    pub reason_digest: Option<Vec<u8>>,
    pub hash: Vec<u8>,
    pub salt: Option<Vec<u8>>,
    pub reason: Option<String>,
}

impl Event {
    pub fn hash_after(&self, previous: &Link) -> Vec<u8> {
        let microseconds = self.at.unix_timestamp_nanos() / 1000;
        Digester::of([
            &previous.hash[..],
            self.seq.to_string().as_bytes(),
            microseconds.to_string().as_bytes(),
            self.actor.as_bytes(),
            self.credential.as_bytes(),
            self.action.as_bytes(),
            self.subject.as_bytes(),
            self.detail.as_bytes(),
            self.reason_digest.as_deref().unwrap_or_default(),
        ])
    }
}

/// The end of a chain. The default is the empty chain's.
#[derive(Default, PartialEq)]
pub struct Link {
    pub seq: i64,
    pub hash: Vec<u8>,
}

impl Link {
    pub fn extend(&mut self, event: &Event) -> Result<(), Flaw> {
        let expected = self.seq + 1;
        let reason = event.salt.as_deref().zip(event.reason.as_deref());
        let why = if event.seq > expected {
            "is missing"
        } else if event.seq < expected || event.hash != event.hash_after(self) {
            "was changed, moved or inserted"
        } else if reason.map(|(salt, text)| reason_digest(salt, text)) != event.reason_digest {
            "had its reason changed or removed"
        } else {
            *self = Self {
                seq: event.seq,
                hash: event.hash.clone(),
            };
            return Ok(());
        };
        Err(Flaw {
            seq: expected.min(event.seq),
            why: why.into(),
        })
    }

    pub fn check_is(&self, head: &Link) -> Result<(), Flaw> {
        let (seq, why) = match self.seq.cmp(&head.seq) {
            _ if self == head => return Ok(()),
            std::cmp::Ordering::Less => (self.seq + 1, "is missing"),
            std::cmp::Ordering::Equal => (self.seq, "was changed"),
            std::cmp::Ordering::Greater => (head.seq + 1, "was inserted"),
        };
        Err(Flaw {
            seq,
            why: why.into(),
        })
    }
}
