//! The append-only, hash-chained record of every decision.

mod chain;
mod checkpoints;
mod corroborating;
mod evidence;
mod in_hex;
mod reconciling;
mod review;
mod seen;
mod store;
mod tracing_back;
mod verifying;

use std::sync::Arc;

use nixie_domain::{Actor, AuditEvent, Deed, ReplayId, Timestamp};
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::PgConnection;

pub(crate) use self::{
    chain::{Digester, ids_digest},
    checkpoints::run,
    review::hand_in_account,
    seen::check_seen,
    store::{
        checks::{flaw_found, take_unannounced},
        events::{erase_reasons, queue_of},
        records::plan_digest,
    },
};
use self::{
    chain::{Event, Facts, Reason},
    store::{events, outcomes},
};
pub use self::{
    checkpoints::{Trust, read_checkpoints},
    evidence::verify_evidence,
};
use crate::{Database, Keyring, Result, keys::random, text::storable};

pub struct Audit {
    pub(crate) db: Database,
    /// Without them, nothing can be signed, and a checkpoint's signer cannot be known.
    pub(crate) keys: Option<Arc<Keyring>>,
}

/// A deed as an event holds it.
#[derive(Deserialize)]
struct Parts {
    action: String,
    detail: Box<RawValue>,
}

impl Parts {
    fn of(deed: &Deed) -> Self {
        serde_json::to_string(deed)
            .and_then(|json| serde_json::from_str(&json))
            .expect("a deed has both parts")
    }
}

/// Appends an event in the transaction of the change that it describes. Every other append then
/// waits for that transaction, so this comes after the change's own locks are taken.
/// It refuses a deed that was decided on a stale view.
pub(crate) async fn record(
    db: &mut PgConnection,
    actor: &Actor,
    deed: Deed,
    subject: &str,
    reason: Option<&str>,
) -> Result<i64> {
    let Parts { action, detail } = Parts::of(&deed);
    let subject = storable(subject);
    let (previous, time, queue) = events::lock_head(db, &subject).await?;
    check_seen(db, actor, &deed, &subject).await?;
    let reason = reason.map(|text| Reason {
        salt: random::<16>().into(),
        text: text.into(),
    });
    let facts = Facts {
        salt: random::<16>().into(),
        seq: previous.seq + 1,
        at: events::microseconds(time),
        actor: actor.name.clone(),
        credential: actor.credential.clone(),
        action,
        subject,
        queue,
        detail: detail.get().into(),
        reason_digest: reason.as_ref().map(Reason::digest).unwrap_or_default(),
    };
    let link = previous.next(&facts.digest());
    events::append(
        db,
        &Event {
            facts,
            reason,
            time,
            hash: link.hash,
        },
    )
    .await?;
    Ok(link.seq)
}

/// Keeps the outcomes of a stage as they are now, and gives that list's number and digest.
pub(crate) async fn keep_outcomes(
    db: &mut PgConnection,
    replay: ReplayId,
    stage: i32,
) -> Result<(i64, String)> {
    let list = outcomes::keep(db, replay, stage).await?;
    Ok((list, outcomes::digest(db, list).await?))
}

/// What an event's actor did to the subject, which is called `it`.
pub(crate) fn summary(action: &str, detail: &str, subject: &str, it: &str) -> String {
    chain::deed_of(action, detail).map_or_else(
        || format!("did {action} to {it}"),
        |deed| deed.summary(subject, it),
    )
}

fn shown(event: &Event) -> AuditEvent {
    let facts = &event.facts;
    AuditEvent {
        summary: summary(
            &facts.action,
            &facts.detail,
            &facts.subject,
            &facts.subject.replacen('/', " ", 1),
        ),
        seq: facts.seq,
        at: Timestamp(event.time),
        actor: facts.actor.clone(),
        credential: facts.credential.clone(),
        action: facts.action.clone(),
        subject: facts.subject.clone(),
        queue: facts.queue.clone(),
        detail: facts.detail.clone(),
        reason: event.reason.as_ref().map(|reason| reason.text.clone()),
        reason_erased: event.reason.is_none() && !facts.reason_digest.is_empty(),
        hash: hex::encode(&event.hash),
    }
}
