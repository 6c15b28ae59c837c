//! What Nixie has left in SQS under `copy` intake, and whose turn it is to sweep.

use std::time::Duration;

use sqlx::{PgConnection, query, query_as, query_scalar};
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
    let turn = query_as!(
        SweepTurn,
        r#"UPDATE intake_health h SET sweeping_until = now() + interval '20 seconds' FROM queues q
           WHERE q.id = $1 AND h.queue_id = $1 AND NOT redriving AND now() > greatest(sweeping_until, resting_until)
             AND (sweep_problem IS NOT NULL OR swept_depth IS DISTINCT FROM $2 OR swept_settled <> q.replayed + q.discarded
                 OR sweep_wanted_at >= swept_from OR now() - swept_from > CASE
                     WHEN NOT partial THEN interval '5 minutes' WHEN q.url LIKE '%.fifo' THEN '30 seconds' ELSE '5 seconds'
                 END)
           RETURNING q.id AS queue, now() AS "started!", q.replayed + q.discarded AS "settled!""#,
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
    let spent = query_scalar!(
        "WITH seen AS (
             SELECT id, message_id, sqs_message_id FROM arrivals WHERE queue_id = $1 AND sqs_message_id = ANY($2)
         ), noted AS (
             INSERT INTO copies SELECT id, message_id, $1 FROM seen
             ON CONFLICT (arrival_id) DO UPDATE SET state = 'present' WHERE copies.state <> 'present'
         ), renewed AS (
             UPDATE intake_health SET sweeping_until = now() + interval '20 seconds' WHERE queue_id = $1
         )
         SELECT sqs_message_id FROM seen
         WHERE (SELECT state IN ('replayed', 'discarded') FROM messages WHERE id = seen.message_id)
            OR EXISTS (SELECT FROM arrivals later WHERE later.message_id = seen.message_id AND later.id > seen.id)",
        queue.0,
        sqs_message_ids,
    );
    Ok(spent.fetch_all(db).await?)
}

pub async fn forget(db: &mut PgConnection, queue: QueueId, deleted: &[String]) -> Result<()> {
    query!(
        "DELETE FROM copies WHERE arrival_id = ANY(ARRAY(SELECT id FROM arrivals WHERE queue_id = $1 AND sqs_message_id = ANY($2)))",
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
    query!(
        "UPDATE copies SET state = CASE WHEN $3 THEN 'unseen' ELSE 'vanished' END::copy_state
         WHERE arrival_id = ANY(ARRAY(
             SELECT arrival_id FROM copies WHERE queue_id = $1 AND (state = 'present' OR state = 'unseen' AND NOT $3)
             EXCEPT SELECT id FROM arrivals WHERE queue_id = $1 AND sqs_message_id = ANY($2)
         ))",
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
    query!(
        "UPDATE intake_health SET swept_from = $2, swept_settled = $3, partial = $5, swept_depth = CASE WHEN NOT EXISTS (
             SELECT FROM copies WHERE queue_id = $1 AND state = 'present' GROUP BY message_id HAVING count(*) > 1
         ) THEN $4::bigint END
         WHERE queue_id = $1",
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

/// Retention runs from the first send. A FIFO queue starts it again on arrival, so there this is the earliest it can end.
pub async fn note_expiry(
    db: &mut PgConnection,
    queue: QueueId,
    retention_seconds: i64,
) -> Result<()> {
    query!(
        "UPDATE intake_health SET expires_at = make_interval(secs => $2) + (
             SELECT min((SELECT coalesce(sent_at, arrived_at) FROM arrivals WHERE id = arrival_id))
             FROM copies WHERE queue_id = $1 AND state <> 'vanished'
         ) WHERE queue_id = $1",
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
        "UPDATE intake_health SET sweeping_until = '-infinity', resting_until = now() + make_interval(secs => $2), sweep_problem = $3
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
