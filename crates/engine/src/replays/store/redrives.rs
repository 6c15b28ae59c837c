//! Nixie's copies while AWS moves the messages themselves.

use nixie_domain::{ReplayId, count};
use sqlx::{PgConnection, query, query_as, query_scalar};
use time::OffsetDateTime;

use super::Run;
use crate::Result;

/// Why AWS must not move everything that is in the queue now.
pub async fn obstacle(db: &mut PgConnection, queue: i32, id: ReplayId) -> Result<Option<String>> {
    let unfit = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM copies c JOIN messages m ON m.id = c.message_id JOIN classes k ON k.id = m.class_id
           LEFT JOIN sends s ON s.replay_id = $2 AND s.message_id = m.id
           WHERE c.queue_id = $1 AND c.state <> 'vanished' AND (
               k.held_by IS NOT NULL OR c.arrival_id <> copy_of(m.id) OR coalesce(s.state <> 'waiting', m.state <> 'parked')
           )"#,
        queue,
        id.0,
    );
    let unfit = unfit.fetch_one(db).await?;
    Ok((unfit > 0).then(|| {
        format!(
            "AWS would move the whole queue, which holds {} that must not be sent: on hold, in another replay, in doubt, \
             back from this one, or replayed or discarded and not deleted yet.",
            count(unfit, "message")
        )
    }))
}

/// Stops sweeps, which would hide messages from AWS. False if one is under way.
pub async fn stop_sweeps(db: &mut PgConnection, queue: i32) -> Result<bool> {
    let stopped = query!(
        "UPDATE intake_health SET redriving = true WHERE queue_id = $1 AND NOT redriving AND sweeping_until < now()",
        queue
    );
    Ok(stopped.execute(db).await?.rows_affected() == 1)
}

pub async fn allow_sweeps(db: &mut PgConnection, queue: i32) -> Result<()> {
    query!("UPDATE intake_health SET redriving = false, sweep_wanted_at = clock_timestamp() WHERE queue_id = $1", queue).execute(db).await?;
    Ok(())
}

/// None while sweeps are stopped. Else when they were last asked for.
pub async fn sweeps_allowed_at(
    db: &mut PgConnection,
    queue: i32,
) -> Result<Option<OffsetDateTime>> {
    Ok(query_scalar!("SELECT CASE WHEN NOT redriving THEN sweep_wanted_at END FROM intake_health WHERE queue_id = $1", queue).fetch_one(db).await?)
}

/// Reserves what has arrived since the request, since AWS moves that too, and marks all as being sent.
pub async fn intend(db: &mut PgConnection, run: &Run) -> Result<i64> {
    query!(
        "WITH later AS (
             UPDATE messages SET state = 'reserved' WHERE queue_id = $2 AND state = 'parked' AND copy_of(id) IS NOT NULL
             RETURNING id, class_id
         ), shared AS (
             INSERT INTO replay_classes AS known SELECT $1, class_id, count(*) FROM later GROUP BY class_id
             ON CONFLICT (replay_id, class_id) DO UPDATE SET messages = known.messages + excluded.messages
         ), joined AS (
             INSERT INTO sends (replay_id, message_id, stage, destination, content_digest, size)
             SELECT $1, id, 1, coalesce(array_position($3, source_arn), 1) - 1, verbatim_digest, verbatim_size
             FROM later JOIN arrivals USING (id)
         )
         UPDATE stages SET size = size + (SELECT count(*) FROM later) WHERE replay_id = $1",
        run.id.0,
        run.queue_id,
        &run.plan.destinations.iter().map(|destination| destination.arn.clone()).collect::<Vec<_>>(),
    )
    .execute(&mut *db)
    .await?;
    query!(
        "UPDATE sends SET state = 'released', detail = 'It left SQS before the redrive began.'
         WHERE replay_id = $1 AND state = 'waiting' AND copy_of(message_id) IS NULL",
        run.id.0,
    )
    .execute(&mut *db)
    .await?;
    let sending = query!(
        "UPDATE sends SET state = 'sending', tried_at = now(),
             payload_digest = (SELECT payload_digest FROM arrivals WHERE id = copy_of(sends.message_id))
         WHERE replay_id = $1 AND state = 'waiting'",
        run.id.0,
    );
    let sending = sending.execute(&mut *db).await?.rows_affected();
    query!(
        "UPDATE replays SET redrive_since = now(), redrive_moved = NULL WHERE id = $1",
        run.id.0
    )
    .execute(db)
    .await?;
    Ok(sending as i64)
}

pub struct Strays {
    /// Whether a known message was moved from a queue that is not in the plan.
    pub foreign: bool,
    /// Whether one names no source, which AWS cannot send anywhere by itself.
    pub sourceless: bool,
}

pub async fn strays(db: &mut PgConnection, run: &Run) -> Result<Strays> {
    let strays = query_as!(
        Strays,
        r#"SELECT bool_or(a.source_arn <> ALL($2)) IS TRUE AS "foreign!", bool_or(a.source_arn IS NULL) IS TRUE AS "sourceless!"
           FROM copies c JOIN arrivals a ON a.id = c.arrival_id WHERE c.queue_id = $1 AND c.state <> 'vanished'"#,
        run.queue_id,
        &run.plan
            .destinations
            .iter()
            .map(|destination| destination.arn.clone())
            .collect::<Vec<_>>(),
    );
    Ok(strays.fetch_one(db).await?)
}

pub async fn set_moved(db: &mut PgConnection, id: ReplayId, moved: i64) -> Result<()> {
    query!(
        "UPDATE replays SET redrive_moved = $2 WHERE id = $1",
        id.0,
        moved
    )
    .execute(db)
    .await?;
    Ok(())
}

/// What is still in SQS waits again. What has left it was sent, unless that is far more than AWS's
/// approximate count, since someone else has then taken some.
pub async fn conclude(db: &mut PgConnection, id: ReplayId, moved: Option<i64>) -> Result<()> {
    query!(
        "WITH found AS (
             SELECT message_id, (SELECT min(state) FROM copies c WHERE c.message_id = s.message_id) AS copy
             FROM sends s WHERE replay_id = $1 AND state = 'sending'
         ), judged AS (
             SELECT message_id, CASE
                 WHEN copy = 'present' OR $2::bigint IS NULL THEN 'waiting'
                 WHEN copy = 'vanished' AND $2 > 0 AND count(*) FILTER (WHERE copy = 'vanished') OVER () <= $2 + greatest(2, $2 / 10) THEN 'sent'
                 ELSE 'in_doubt'
             END::send_state AS state FROM found
         )
         UPDATE sends s SET state = j.state, payload_digest = CASE WHEN j.state <> 'waiting' THEN payload_digest END,
             detail = CASE WHEN j.state = 'in_doubt' THEN 'AWS does not say which messages it moved, and the queue does not show it.' END
         FROM judged j WHERE s.replay_id = $1 AND s.message_id = j.message_id",
        id.0,
        moved,
    )
    .execute(&mut *db)
    .await?;
    query!(
        "UPDATE replays SET redrive_since = NULL WHERE id = $1",
        id.0
    )
    .execute(db)
    .await?;
    Ok(())
}
