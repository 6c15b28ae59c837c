//! Appending to the hash-chained record of every decision. Reading and verifying it is `audit_review`.

mod chain;
pub mod in_hex;
mod seen;
pub mod store;

use nixie_domain::{Actor, AuditAction, ReplayId, Subject, Verdict};
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::PgConnection;

use self::store::{events, outcomes};
pub use self::{
    chain::{Digester, Event, EventFields, Link, Reason, StageOutcome, flaw, ids_digest},
    seen::check_seen,
    store::events::{erase_reasons, link_to_event, queue_of},
};
use crate::{
    Result,
    foundation::{keys::random, text::storable},
};

/// An action as an event holds it.
#[derive(Deserialize)]
struct EncodedAction {
    action: String,
    detail: Box<RawValue>,
}

impl EncodedAction {
    fn of(action: &AuditAction) -> Self {
        serde_json::to_string(action)
            .and_then(|json| serde_json::from_str(&json))
            .expect("an action has both parts")
    }
}

/// Appends an event in the transaction of the change that it describes. Every other append then
/// waits for that transaction, so this comes after the change's own locks are taken.
/// It refuses an action that was decided on a stale view.
pub async fn record(
    db: &mut PgConnection,
    actor: &Actor,
    action: AuditAction,
    subject: &Subject,
    reason: Option<&str>,
) -> Result<i64> {
    let encoded = EncodedAction::of(&action);
    let (previous, time, queue) = events::lock_head(db, subject).await?;
    check_seen(db, actor, &action, subject).await?;
    let reason = reason.map(|text| Reason {
        salt: random::<16>().into(),
        text: text.into(),
    });
    let fields = EventFields {
        salt: random::<16>().into(),
        seq: previous.seq + 1,
        at: events::microseconds(time),
        actor: actor.name.clone(),
        credential: actor.credential.clone(),
        action: encoded.action,
        subject: storable(&subject.to_string()),
        queue,
        detail: encoded.detail.get().into(),
        reason_digest: reason.as_ref().map(Reason::digest).unwrap_or_default(),
    };
    let link = previous.next(&fields.digest());
    events::append(
        db,
        Event {
            fields,
            reason,
            time,
            hash: link.hash,
        },
    )
    .await?;
    Ok(link.seq)
}

/// Records one event for a whole stage, with a snapshot of its outcomes, so that sending never waits for the trail.
pub async fn record_stage(
    db: &mut PgConnection,
    replay: ReplayId,
    stage: i32,
    verdict: Option<Verdict>,
) -> Result<()> {
    let action = outcomes::keep(db, replay, stage, verdict).await?;
    record(db, &Actor::worker(), action, &Subject::Replay(replay), None).await?;
    Ok(())
}

/// Puts into words what an event's actor did. `it` is what the sentence calls the subject.
pub fn summary(action: &str, detail: &str, subject: &str, it: &str) -> String {
    chain::parse_action(action, detail).map_or_else(
        || format!("did {action} to {it}"),
        |known| known.summary(subject, it),
    )
}
