//! How far each log group has been read.

use std::time::Duration;

use nixie_domain::{LogGroup, Timestamp};
use sqlx::{PgConnection, query, query_as};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{database::column, queues::QueueId},
};

/// SQS keeps no message for longer.
const PAST_MS: i64 = 14 * 24 * 3_600_000;
/// An event can reach CloudWatch well after its own time.
const OVERLAP_MS: i64 = 120_000;
const POLL_SECONDS: f64 = 30.0;
/// Between two calls of all processes together. The account's quota, which others share, can be as low as 5 a second.
const GAP_SECONDS: f64 = 0.4;

pub struct Cursor {
    id: i32,
    /// Tells this claim from a later one.
    asked_at: Option<OffsetDateTime>,
    pub queue_id: QueueId,
    pub log_group: String,
    pub from_ms: i64,
    pub until_ms: i64,
    pub token: Option<String>,
    pub setbacks: i32,
}

pub async fn register_log_groups(
    db: &mut PgConnection,
    queue: QueueId,
    groups: &[String],
) -> Result<()> {
    query!(
        "INSERT INTO log_cursors (queue_id, log_group, is_past, from_ms, reached_ms, until_ms)
         SELECT $1, name, is_past, now_ms() - back, now_ms() - back, now_ms()
         FROM unnest($2::text[]) AS name, (VALUES (false, $3::bigint), (true, $4)) AS kinds (is_past, back)
         ON CONFLICT DO NOTHING",
        queue.0, groups, OVERLAP_MS, PAST_MS,
    ).execute(db).await?;
    Ok(())
}

/// The cursor that has waited longest. If its reader dies, it is due again after a poll's time.
pub async fn claim(
    db: &mut PgConnection,
    configured: &[(QueueId, &str)],
) -> Result<Option<Cursor>> {
    query!("SELECT FROM pg_advisory_xact_lock('log_cursors'::regclass::oid::bigint)")
        .execute(&mut *db)
        .await?;
    let cursor = query_as!(
        Cursor,
        "UPDATE log_cursors SET asked_at = statement_timestamp(), due_at = now() + make_interval(secs => $3),
             until_ms = CASE WHEN is_past OR token IS NOT NULL THEN until_ms ELSE greatest(until_ms, now_ms()) END
         WHERE id = (
             SELECT id FROM log_cursors JOIN unnest($1::int[], $2::text[]) AS configured (queue_id, log_group) USING (queue_id, log_group)
             WHERE due_at <= now() ORDER BY due_at, is_past LIMIT 1
         ) AND NOT EXISTS (SELECT FROM log_cursors WHERE asked_at > statement_timestamp() - make_interval(secs => $4))
         RETURNING id, asked_at, queue_id, log_group, from_ms, until_ms, token, setbacks",
        &column(configured, |group| group.0.0),
        &column(configured, |group| group.1) as _,
        POLL_SECONDS, GAP_SECONDS,
    );
    Ok(cursor.fetch_optional(db).await?)
}

/// Only a missing token ends a window: a page can be empty and still have a next.
pub async fn advance(
    db: &mut PgConnection,
    cursor: &Cursor,
    last_event_ms: Option<i64>,
    token: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE log_cursors SET token = $3, setbacks = 0, problem = NULL,
             from_ms = CASE WHEN $3::text IS NULL THEN until_ms - $5::bigint ELSE from_ms END,
             reached_ms = CASE WHEN $3 IS NULL THEN until_ms ELSE coalesce($4, reached_ms) END,
             due_at = CASE WHEN $3 IS NOT NULL THEN now() WHEN NOT is_past THEN now() + make_interval(secs => $6) END
         WHERE id = $1 AND asked_at = $2",
        cursor.id, cursor.asked_at, token, last_event_ms, OVERLAP_MS, POLL_SECONDS,
    ).execute(db).await?;
    Ok(())
}

/// Without its token, a window goes on from shortly before the last event that was read.
pub async fn set_back(
    db: &mut PgConnection,
    cursor: &Cursor,
    problem: &str,
    keep_token: bool,
    wait: Duration,
) -> Result<()> {
    query!(
        "UPDATE log_cursors SET problem = $3, setbacks = setbacks + 1, due_at = now() + make_interval(secs => $5),
             token = CASE WHEN $4 THEN token END, from_ms = CASE WHEN $4 THEN from_ms ELSE greatest(from_ms, reached_ms - $6::bigint) END
         WHERE id = $1 AND asked_at = $2",
        cursor.id, cursor.asked_at, problem, keep_token, wait.as_secs_f64(), OVERLAP_MS,
    ).execute(db).await?;
    Ok(())
}

pub async fn list(db: &mut PgConnection, configured: &[(QueueId, &str)]) -> Result<Vec<LogGroup>> {
    let rows = query!(
        r#"SELECT q.name, c.log_group, max(problem) AS problem, bool_or(is_past AND due_at IS NOT NULL) AS "reading_past!",
               to_timestamp(max(reached_ms) FILTER (WHERE NOT is_past) / 1000) AS "read_until!"
           FROM log_cursors c JOIN unnest($1::int[], $2::text[]) AS configured (queue_id, log_group) USING (queue_id, log_group)
           JOIN queues q ON q.id = queue_id GROUP BY q.name, c.log_group ORDER BY q.name, c.log_group"#,
        &column(configured, |group| group.0.0),
        &column(configured, |group| group.1) as _,
    );
    let groups = rows.map(|row| LogGroup {
        queue: row.name,
        name: row.log_group,
        read_until: Timestamp(row.read_until),
        reading_past: row.reading_past,
        problem: row.problem,
    });
    Ok(groups.fetch_all(db).await?)
}
