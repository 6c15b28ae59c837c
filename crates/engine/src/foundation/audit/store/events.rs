use nixie_domain::Subject;
use sqlx::{PgConnection, query, query_as, query_file, query_file_as, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{
        audit::chain::{Event, Link},
        keys::SealedText,
        text::storable,
    },
};

pub fn microseconds(time: OffsetDateTime) -> i64 {
    (time.unix_timestamp_nanos() / 1000) as i64
}

pub async fn queue_of(db: &mut PgConnection, subject: &Subject) -> Result<Option<String>> {
    Ok(
        query_scalar!("SELECT queue_of($1)", storable(&subject.to_string()))
            .fetch_one(db)
            .await?,
    )
}

/// A head that someone deleted reads as the empty chain's, which no event follows.
pub async fn head(db: &mut PgConnection) -> Result<Link> {
    Ok(query_as!(Link, "SELECT seq, hash FROM audit_head")
        .fetch_optional(db)
        .await?
        .unwrap_or_default())
}

/// Locks the end of the chain, and gives it with the time and the subject's queue. The time is read under the lock, so
/// that it rises with `seq`.
pub async fn lock_head(
    db: &mut PgConnection,
    subject: &Subject,
) -> Result<(Link, OffsetDateTime, Option<String>)> {
    let row = query!(
        r#"WITH head AS MATERIALIZED (SELECT seq, hash FROM audit_head FOR UPDATE)
           SELECT seq, hash, clock_timestamp() AS "now!", queue_of($1) AS queue FROM head"#,
        storable(&subject.to_string())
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

/// A row of `audit_events`.
#[derive(sqlx::Type)]
#[sqlx(type_name = "audit_events")]
struct EventRow {
    seq: i64,
    at: OffsetDateTime,
    actor: String,
    credential: String,
    action: String,
    subject: String,
    queue: Option<String>,
    detail: String,
    reason_digest: Option<Vec<u8>>,
    salt: Vec<u8>,
    hash: Vec<u8>,
}

pub async fn append(db: &mut PgConnection, event: Event) -> Result<()> {
    let Event {
        fields,
        reason,
        time,
        hash,
    } = event;
    let row = EventRow {
        seq: fields.seq,
        at: time,
        actor: fields.actor,
        credential: fields.credential,
        action: fields.action,
        subject: fields.subject,
        queue: fields.queue,
        detail: fields.detail,
        reason_digest: reason.is_some().then_some(fields.reason_digest),
        salt: fields.salt,
        hash,
    };
    let (salt, text) = reason
        .map(|reason| {
            (
                SealedText(hex::encode(reason.salt)),
                SealedText(reason.text),
            )
        })
        .unzip();
    query_file!(
        "src/foundation/audit/sql/events_append.sql",
        row as _,
        salt as _,
        text as _
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The events that make a decision stale.
pub struct ConflictQuery {
    pub after: i64,
    pub actions: Vec<String>,
    pub subject: String,
    /// With a message, events that covered it among others count too.
    pub message: Option<i64>,
    pub detail: Option<String>,
}

pub struct ConflictingEvent {
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
}

/// The first event that makes a decision stale. Events of the caller's own transaction do not count.
pub async fn first_conflict(
    db: &mut PgConnection,
    conflicts: &ConflictQuery,
) -> Result<Option<ConflictingEvent>> {
    let conflict = query_file_as!(
        ConflictingEvent,
        "src/foundation/audit/sql/events_first_conflict.sql",
        conflicts.after,
        &conflicts.actions,
        conflicts.subject,
        conflicts.message,
        conflicts.detail,
    );
    Ok(conflict.fetch_optional(db).await?)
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

/// Deletes the reasons of these events. The trail's newest event must be an erasure that names them.
pub async fn erase_reasons(db: &mut PgConnection, seqs: &[i64]) -> Result<()> {
    query!("DELETE FROM audit_reasons WHERE seq = ANY($1)", seqs)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn link_to_event(db: &mut PgConnection, ids: &[i64], seq: i64) -> Result<()> {
    query!(
        "INSERT INTO message_events SELECT unnest($1::bigint[]), $2",
        ids,
        seq
    )
    .execute(db)
    .await?;
    Ok(())
}
