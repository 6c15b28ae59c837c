//! Reading the events of the audit trail.

use nixie_domain::Interval;
use sqlx::{PgConnection, query, query_as};

use crate::{
    Result,
    foundation::{
        access::Scope,
        audit::{Event, EventFields, Link, Reason, store::events::microseconds},
        text::storable,
    },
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
    let rows = query!(
        r#"SELECT e.*, r.salt AS "reason_salt?", r.text AS "reason?"
           FROM audit_events e LEFT JOIN audit_reasons r USING (seq)
           WHERE ($1::text IS NULL OR lower(actor) = lower($1))
             AND ($2::text[] IS NULL OR action = ANY($2))
             AND ($3::text IS NULL OR subject = $3)
             AND ($4::text[] IS NULL OR queue = ANY($4))
             AND ($5::bigint[] IS NULL OR e.seq = ANY(ARRAY(
                 SELECT seq FROM message_events WHERE message_id = ANY($5)
                 UNION ALL SELECT seq FROM audit_events WHERE subject = ANY(ARRAY(
                     SELECT 'message/' || unnest($5) UNION SELECT 'replay/' || replay_id FROM sends WHERE message_id = ANY($5))))))
             AND ($6::timestamptz IS NULL OR at >= $6) AND ($7::timestamptz IS NULL OR at < $7)
             AND ($8::bigint IS NULL OR CASE WHEN $9 THEN e.seq < $8 ELSE e.seq > $8 END)
           ORDER BY CASE WHEN $9 THEN e.seq END DESC, CASE WHEN NOT $9 THEN e.seq END
           LIMIT $10"#,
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
            .map(|(salt, text)| Reason { salt, text }),
        time: row.at,
        hash: row.hash,
    });
    Ok(events.fetch_all(db).await?)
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
