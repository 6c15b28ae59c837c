//! Reading the events of the audit trail.

use nixie_domain::Interval;
use sqlx::{PgConnection, query_as, query_file};

use crate::{
    Result,
    foundation::{
        access::Scope,
        audit::{Event, EventFields, Link, Reason, store::events::microseconds},
        keys::MaybeSealed,
        text::storable,
    },
    messages::secrets::Secrets,
};

/// The events that meet every condition given.
#[derive(Default)]
pub struct EventQuery {
    pub actor: Option<String>,
    pub actions: Option<Vec<String>>,
    pub subject: Option<String>,
    pub queue: Option<String>,
    /// The events of these messages and of their replays.
    pub messages: Option<Vec<i64>>,
    pub interval: Interval,
    pub newest_first: bool,
}

impl EventQuery {
    /// The queue that was asked for, or else all, as far as the scope has them. None is no limit.
    pub fn queues_in(&self, scope: &Scope) -> Option<Vec<String>> {
        match &self.queue {
            Some(queue) => Some(Vec::from_iter(scope.includes(queue).then(|| queue.clone()))),
            None => scope.names().map(Vec::from),
        }
    }
}

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    wanted: &EventQuery,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<Event>> {
    let queues = wanted.queues_in(scope);
    let rows = query_file!(
        "src/observers/audit_review/sql/trail_list.sql",
        wanted.actor.as_deref().map(storable),
        wanted.actions.as_deref(),
        wanted.subject.as_deref().map(storable),
        queues.as_deref(),
        wanted.messages.as_deref(),
        wanted.interval.from,
        wanted.interval.until,
        after,
        wanted.newest_first,
        rows,
    );
    let events = rows.map(|row| Event {
        fields: EventFields {
            salt: row.salt,
            seq: row.seq,
            at: microseconds(row.at),
            actor: row.actor,
            credential: row.credential,
            action: row.action,
            subject: row.subject,
            queue: row.queue,
            detail: row.detail,
            reason_digest: row.reason_digest.unwrap_or_default(),
        },
        reason: row
            .reason_salt
            .zip(row.reason)
            .map(|(salt, text)| reason(salt, text)),
        time: row.at,
        hash: row.hash,
    });
    Ok(events.fetch_all(db).await?)
}

/// Masks the reasons for showing. Gives the `seq` of each that has changed, and so no longer has its digest.
pub async fn hide_secrets(db: &mut PgConnection, events: &mut [Event]) -> Result<Vec<i64>> {
    let (mut secrets, mut changed) = (Secrets::default(), vec![]);
    for Event { fields, reason, .. } in events {
        let Some(reason) = reason else { continue };
        let stored = reason.text.clone();
        secrets
            .hide_about(db, &fields.subject, vec![&mut reason.text])
            .await?;
        if reason.text != stored {
            changed.push(fields.seq);
        }
    }
    Ok(changed)
}

/// One that does not open says so, and does not have its digest.
fn reason(salt: MaybeSealed, text: MaybeSealed) -> Reason {
    Reason {
        salt: hex::decode(String::from(salt)).unwrap_or_default(),
        text: text.into(),
    }
}

/// The latest link at or before `seq`, as it is stored.
pub async fn link_at(db: &mut PgConnection, seq: i64) -> Result<Link> {
    let link = query_as!(
        Link,
        "SELECT seq, hash FROM audit_events WHERE seq <= $1 ORDER BY seq DESC LIMIT 1",
        seq
    );
    Ok(link.fetch_optional(db).await?.unwrap_or_default())
}
