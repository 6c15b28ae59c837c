//! What Nixie has left in SQS under `copy` intake, and whose turn it is to sweep.

use std::time::Duration;

use sqlx::{PgConnection, query, query_file, query_file_as, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use crate::{Result, foundation::queues::QueueId};

pub struct SweepTurn {
    queue: QueueId,
    started: OffsetDateTime,
    /// How many messages were replayed or discarded by then.
    settled: i64,
}

/// A sweep is due when the depth has changed, copies can go, someone has asked, or five minutes have passed.
/// After a partial one it is due sooner, because hidden messages show again without changing the depth.
pub async fn take_turn(
    db: &mut PgConnection,
    queue: QueueId,
    depth: i64,
) -> Result<Option<SweepTurn>> {
    let turn = query_file_as!(
        SweepTurn,
        "src/desk/intake/sql/copies_take_turn.sql",
        queue.0,
        depth,
    );
    Ok(turn.fetch_optional(db).await?)
}

/// Records that SQS holds these arrivals, and gives the ids of those that it no longer has to:
/// their message was replayed or discarded, or has come back as a later arrival.
pub async fn note_seen(
    db: &mut PgConnection,
    queue: QueueId,
    sqs_message_ids: &[String],
) -> Result<Vec<String>> {
    let spent = query_file_scalar!(
        "src/desk/intake/sql/copies_note_seen.sql",
        queue.0,
        sqs_message_ids,
    );
    Ok(spent.fetch_all(db).await?)
}

pub async fn forget(db: &mut PgConnection, queue: QueueId, deleted: &[String]) -> Result<()> {
    query!(
        "DELETE FROM copies WHERE arrival_id = ANY(ARRAY(SELECT id FROM arrivals WHERE queue_id = $1
         AND sqs_message_id = ANY($2)))",
        queue.0,
        deleted,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Only a sweep that saw everything can tell that a copy has vanished.
pub async fn finish(
    db: &mut PgConnection,
    turn: &SweepTurn,
    left: &[&str],
    depth: i64,
    partial: bool,
) -> Result<()> {
    query_file!(
        "src/desk/intake/sql/copies_mark_missing.sql",
        turn.queue.0,
        left as _,
        partial,
    )
    .execute(&mut *db)
    .await?;
    query!(
        "DELETE FROM copies c WHERE queue_id = $1 AND state = 'vanished'
           AND (SELECT state = 'replayed' FROM messages WHERE id = c.message_id)",
        turn.queue.0,
    )
    .execute(&mut *db)
    .await?;
    // A return that was seen after its earlier copy has left two, which another sweep must tidy.
    query_file!(
        "src/desk/intake/sql/copies_record_sweep.sql",
        turn.queue.0,
        turn.started,
        turn.settled,
        depth,
        partial,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Retention runs from the first send. A FIFO queue restarts it on arrival, so there this is the earliest it can end.
pub async fn note_expiry(
    db: &mut PgConnection,
    queue: QueueId,
    retention_seconds: i64,
) -> Result<()> {
    query_file!(
        "src/desk/intake/sql/copies_note_expiry.sql",
        queue.0,
        retention_seconds as f64,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn end_turn(
    db: &mut PgConnection,
    queue: QueueId,
    rest: Duration,
    problem: Option<String>,
) -> Result<()> {
    query!(
        "UPDATE intake_health
         SET sweeping_until = '-infinity', resting_until = now() + make_interval(secs => $2), sweep_problem = $3
         WHERE queue_id = $1",
        queue.0,
        rest.as_secs_f64(),
        problem,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn last_problem(db: &mut PgConnection, queue: QueueId) -> Result<Option<String>> {
    Ok(query_scalar!(
        "SELECT sweep_problem FROM intake_health WHERE queue_id = $1",
        queue.0
    )
    .fetch_one(db)
    .await?)
}
