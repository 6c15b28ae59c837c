use nixie_domain::Interval;
use sqlx::{PgConnection, query, query_as, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    audit::chain::{Event, Facts, Link, Reason},
    text::storable,
};

pub fn microseconds(time: OffsetDateTime) -> i64 {
    (time.unix_timestamp_nanos() / 1000) as i64
}

pub async fn queue_of(db: &mut PgConnection, subject: &str) -> Result<Option<String>> {
    Ok(query_scalar!("SELECT queue_of($1)", storable(subject))
        .fetch_one(db)
        .await?)
}

/// A head that someone deleted reads as the empty chain's, which no event follows.
pub async fn head(db: &mut PgConnection) -> Result<Link> {
    Ok(query_as!(Link, "SELECT seq, hash FROM audit_head")
        .fetch_optional(db)
        .await?
        .unwrap_or_default())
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

/// Also gives the time, which is read once the lock is held so that it rises with `seq`, and the subject's queue.
pub async fn lock_head(
    db: &mut PgConnection,
    subject: &str,
) -> Result<(Link, OffsetDateTime, Option<String>)> {
    let row = query!(
        r#"WITH head AS MATERIALIZED (SELECT seq, hash FROM audit_head FOR UPDATE)
           SELECT seq, hash, clock_timestamp() AS "now!", queue_of($1) AS queue FROM head"#,
        subject
    )
    .fetch_one(db)
    .await?;
    Ok((
        Link {
            seq: row.seq,
            hash: row.hash,
        },
        row.now,
        row.queue,
    ))
}

pub async fn append(
    db: &mut PgConnection,
    Event {
        facts,
        reason,
        time,
        hash,
    }: &Event,
) -> Result<()> {
    let (reason_salt, text) = reason
        .as_ref()
        .map(|reason| (&reason.salt, &reason.text))
        .unzip();
    query!(
        "WITH event AS (
             INSERT INTO audit_events (seq, at, actor, credential, action, subject, queue, detail, reason_digest, salt, hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, nullif($9::bytea, ''), $10, $11)
         ), reason AS (
             INSERT INTO audit_reasons (seq, salt, text) SELECT $1, $12, $13 WHERE $13::text IS NOT NULL
         )
         UPDATE audit_head SET seq = $1, hash = $11",
        facts.seq, time, facts.actor, facts.credential, facts.action, facts.subject, facts.queue, facts.detail,
        facts.reason_digest, facts.salt, hash, reason_salt, text,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The events that make a decision stale.
pub struct Rivals {
    pub after: i64,
    pub actions: Vec<String>,
    pub subject: String,
    /// Also the events that took in this message among others.
    pub message: Option<i64>,
    pub detail: Option<String>,
}

pub struct Rival {
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
}

/// The events of this very transaction do not count.
pub async fn first_rival(db: &mut PgConnection, rivals: &Rivals) -> Result<Option<Rival>> {
    let rival = query_as!(
        Rival,
        "SELECT actor, action, subject, detail FROM audit_events
         WHERE seq = ANY(ARRAY(
                 SELECT seq FROM audit_events WHERE subject = $3 AND seq > $1
                 UNION ALL SELECT seq FROM message_events WHERE message_id = $4 AND seq > $1))
           AND action = ANY($2) AND ($5::text IS NULL OR detail = $5)
           AND xmin IS DISTINCT FROM pg_current_xact_id_if_assigned()::xid
         ORDER BY seq LIMIT 1",
        rivals.after,
        &rivals.actions,
        rivals.subject,
        rivals.message,
        rivals.detail,
    );
    Ok(rival.fetch_optional(db).await?)
}

/// The last event of the transactions in which a credential has acted since `after`.
pub async fn newest_caused_by(
    db: &mut PgConnection,
    credential: &str,
    after: i64,
) -> Result<Option<i64>> {
    let newest = query_scalar!(
        "SELECT max(seq) FROM audit_events WHERE seq > $1
           AND xmin = ANY(ARRAY(SELECT xmin FROM audit_events WHERE seq > $1 AND credential = $2))",
        after,
        credential
    );
    Ok(newest.fetch_one(db).await?)
}

/// The newest event must be an erasure that names them.
pub async fn erase_reasons(db: &mut PgConnection, seqs: &[i64]) -> Result<()> {
    query!("DELETE FROM audit_reasons WHERE seq = ANY($1)", seqs)
        .execute(db)
        .await?;
    Ok(())
}

/// The events that meet every condition given.
#[derive(Default)]
pub struct Wanted {
    pub actor: Option<String>,
    pub actions: Option<Vec<String>>,
    pub subject: Option<String>,
    pub queues: Option<Vec<String>>,
    /// The events of these messages and of their replays.
    pub messages: Option<Vec<i64>>,
    pub interval: Interval,
    pub newest_first: bool,
}

pub async fn list(
    db: &mut PgConnection,
    wanted: &Wanted,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<Event>> {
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
        wanted.queues.as_deref(),
        wanted.messages.as_deref(),
        wanted.interval.from,
        wanted.interval.until,
        after,
        wanted.newest_first,
        rows,
    );
    let events = rows.map(|row| Event {
        facts: Facts {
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
