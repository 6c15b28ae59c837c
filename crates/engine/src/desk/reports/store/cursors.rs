//! How far each log group has been read.

use std::time::Duration;

use nixie_domain::{LogGroup, Timestamp};
use sqlx::{PgConnection, query, query_file, query_file_as};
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
/// The least time between two calls, across all processes. The account's shared quota can be as low as 5 a second.
const GAP_SECONDS: f64 = 0.4;

pub struct Cursor {
    pub id: i32,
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
    query_file!(
        "src/desk/reports/sql/cursors_register_log_groups.sql",
        queue.0,
        groups,
        OVERLAP_MS,
        PAST_MS,
    )
    .execute(db)
    .await?;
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
    let cursor = query_file_as!(
        Cursor,
        "src/desk/reports/sql/cursors_claim.sql",
        &column(configured, |group| group.0.0),
        &column(configured, |group| group.1) as _,
        POLL_SECONDS,
        GAP_SECONDS,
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
    query_file!(
        "src/desk/reports/sql/cursors_advance.sql",
        cursor.id,
        cursor.asked_at,
        token,
        last_event_ms,
        OVERLAP_MS,
        POLL_SECONDS,
    )
    .execute(db)
    .await?;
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
    query_file!(
        "src/desk/reports/sql/cursors_set_back.sql",
        cursor.id,
        cursor.asked_at,
        problem,
        keep_token,
        wait.as_secs_f64(),
        OVERLAP_MS,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn list(db: &mut PgConnection, configured: &[(QueueId, &str)]) -> Result<Vec<LogGroup>> {
    let rows = query_file!(
        "src/desk/reports/sql/cursors_list.sql",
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
