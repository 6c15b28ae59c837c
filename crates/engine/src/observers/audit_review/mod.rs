//! Reading, verifying and signing the audit trail, and evidence that proves a part of it.

mod checkpoints;
mod contradictions;
mod evidence;
mod reading;
mod reconciling;
pub mod store;
mod verifying;

use std::sync::Arc;

use nixie_domain::{AuditEvent, Timestamp};

pub use self::{
    checkpoints::{AuditorInput, read_checkpoints},
    evidence::{Evidence, checking::verify_evidence},
};
use crate::foundation::{
    audit::{Event, summary},
    database::Database,
    keys::Keyring,
};

#[derive(Clone)]
pub struct AuditReview {
    db: Database,
    /// Without keys, nothing can be signed, and a checkpoint's signer cannot be known.
    keys: Option<Arc<Keyring>>,
}

impl AuditReview {
    pub fn new(db: Database, keys: Option<Arc<Keyring>>) -> Self {
        Self { db, keys }
    }
}

fn shown(event: &Event) -> AuditEvent {
    let fields = &event.fields;
    AuditEvent {
        summary: summary(
            &fields.action,
            &fields.detail,
            &fields.subject,
            &fields.subject.replacen('/', " ", 1),
        ),
        seq: fields.seq,
        at: Timestamp(event.time),
        actor: fields.actor.clone(),
        credential: fields.credential.clone(),
        action: fields.action.clone(),
        subject: fields.subject.clone(),
        queue: fields.queue.clone(),
        detail: fields.detail.clone(),
        reason: event.reason.as_ref().map(|reason| reason.text.clone()),
        reason_erased: event.reason.is_none() && !fields.reason_digest.is_empty(),
        hash: hex::encode(&event.hash),
    }
}
