//! What is known of the stage in hand while it is watched.

use nixie_domain::Progress;
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};
use time::{Duration, OffsetDateTime};

use super::{runs, runs::Run};
use crate::{
    Result,
    foundation::queues::{LockedQueue, QueueId},
};

pub struct StageWatch {
    pub sent_at: OffsetDateTime,
    pub until: OffsetDateTime,
    /// For each destination.
    pub progress: Vec<Progress>,
}

impl StageWatch {
    /// Later than `sent_at` if it is being watched again.
    pub fn began(&self, run: &Run) -> OffsetDateTime {
        self.until - length(run)
    }
}

fn length(run: &Run) -> Duration {
    Duration::seconds(run.plan.observe_seconds_in(run.stage))
}

/// The watch is counted from the first call.
pub async fn start(db: &mut LockedQueue, run: &Run) -> Result<StageWatch> {
    let row = query!(
        r#"UPDATE stages SET sent_at = coalesce(sent_at, $3), watch_until = coalesce(watch_until, $4)
           WHERE replay_id = $1 AND number = $2
           RETURNING sent_at AS "sent_at!", watch_until AS "until!", progress AS "progress: Json<Vec<Progress>>""#,
        run.id.0,
        run.stage,
        run.now,
        run.now + length(run),
    )
    .fetch_one(&mut **db)
    .await?;
    Ok(StageWatch {
        sent_at: row.sent_at,
        until: row.until,
        progress: row.progress.unwrap_or_default().0,
    })
}

/// Forgets what was seen since the send, because nobody looked while the replay was paused.
pub async fn start_again(db: &mut LockedQueue, run: &Run) -> Result<()> {
    let progress = start(db, run).await?.progress;
    set_progress(
        db,
        run,
        &Vec::from_iter(progress.iter().map(Progress::afresh)),
    )
    .await?;
    query!(
        "UPDATE stages SET watch_until = $3, verdict = NULL, verdict_reason = NULL WHERE replay_id = $1 AND number = $2",
        run.id.0,
        run.stage,
        run.now + length(run),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn set_progress(db: &mut LockedQueue, run: &Run, progress: &[Progress]) -> Result<()> {
    query!(
        "UPDATE stages SET progress = $3 WHERE replay_id = $1 AND number = $2",
        run.id.0,
        run.stage,
        Json(progress) as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn describe(
    db: &mut LockedQueue,
    run: &Run,
    waiting_for: Option<&str>,
    failing: i64,
) -> Result<()> {
    query!(
        "UPDATE stages SET waiting_for = $3, failing = $4 WHERE replay_id = $1 AND number = $2",
        run.id.0,
        run.stage,
        waiting_for,
        failing,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// For each destination, the stage's messages that it has been given, or may have, and that have not come back.
pub async fn outstanding(db: &mut PgConnection, run: &Run) -> Result<Vec<i64>> {
    let destinations = run.plan.destinations_in(run.stage).len() as i32;
    if destinations == 1 {
        let counts = runs::stage(db, run).await?.counts;
        return Ok(vec![counts.sent - counts.returned + counts.in_doubt]);
    }
    let counts = query_scalar!(
        r#"SELECT coalesce(messages, 0) AS "messages!" FROM generate_series(0, $3::int - 1) AS destination LEFT JOIN (
               SELECT destination, count(*) AS messages FROM sends
               WHERE replay_id = $1 AND state IN ('sent', 'in_doubt') AND stage = $2 GROUP BY destination
           ) counted USING (destination) ORDER BY destination"#,
        run.id.0,
        run.stage,
        destinations,
    );
    Ok(counts.fetch_all(db).await?)
}

/// What consumers have logged or reported about the messages that a replay sent, and that have not come back.
pub struct StageFailures {
    pub latest: Option<OffsetDateTime>,
    pub in_stage: i64,
}

pub async fn failures(db: &mut PgConnection, run: &Run) -> Result<StageFailures> {
    let failures = query_as!(
        StageFailures,
        r#"SELECT max(f.reported_at) AS latest, count(DISTINCT s.message_id) FILTER (WHERE s.stage = $2) AS "in_stage!"
           FROM failures f, LATERAL (
               SELECT * FROM sends WHERE sqs_message_id = f.message_id LIMIT 1
           ) s
           WHERE NOT f.matched AND f.reported_at > (SELECT requested_at FROM replays WHERE id = $1)
             AND (NOT f.confined OR f.queue_id = $3) AND s.replay_id = $1 AND s.state = 'sent'"#,
        run.id.0,
        run.stage,
        run.queue_id.0,
    );
    Ok(failures.fetch_one(db).await?)
}

/// A new message that a consumer has parked since one of the stage with the same business keys was sent, and that one.
pub async fn lookalike(db: &mut PgConnection, run: &Run) -> Result<Option<(i64, i64)>> {
    let pair = query!(
        r#"WITH parked AS MATERIALIZED (
               SELECT m.id, m.arrived_at, keys_hash(a.business_keys, a.hidden_keys) AS keys FROM messages m JOIN arrivals a USING (id)
               WHERE m.arrived_at > (SELECT requested_at FROM replays WHERE id = $1) AND m.queue_id = $3 AND m.state = 'parked'
                 AND m.returns = 0 AND a.source_arn IS NULL
           ), sent AS MATERIALIZED (
               SELECT s.message_id, s.tried_at, keys_hash(a.business_keys, a.hidden_keys) AS keys FROM sends s JOIN arrivals a ON a.id = s.message_id
               WHERE s.replay_id = $1 AND s.state = 'sent' AND s.stage = $2 AND EXISTS (SELECT FROM parked WHERE keys IS NOT NULL)
           )
           SELECT parked.id AS "parked!", sent.message_id AS "sent!" FROM (
               SELECT DISTINCT ON (keys) * FROM parked ORDER BY keys, arrived_at DESC
           ) parked JOIN sent USING (keys) WHERE parked.arrived_at > sent.tried_at LIMIT 1"#,
        run.id.0,
        run.stage,
        run.queue_id.0,
    );
    Ok(pair
        .map(|row| (row.parked, row.sent))
        .fetch_optional(db)
        .await?)
}

pub struct FailureHistory {
    /// How long the queue's newest dead letters took to fail.
    pub seconds_to_fail: Option<f64>,
    pub now: OffsetDateTime,
}

/// One that waited in the dead-letter queue for Nixie gives only an upper bound. The least of those counts too,
/// unless it is over an hour, which says more about the backlog than about the consumer.
pub async fn failure_history(db: &mut PgConnection, queue: QueueId) -> Result<FailureHistory> {
    let history = query_as!(
        FailureHistory,
        r#"SELECT clock_timestamp() AS "now!", greatest(
               max(seconds) FILTER (WHERE was_watched), min(seconds) FILTER (WHERE seconds <= 3600)
           ) AS seconds_to_fail
           FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
               SELECT id FROM messages WHERE queue_id = $1 AND state BETWEEN wanted.state AND wanted.state
               ORDER BY state DESC, id DESC LIMIT 100
           ) m, LATERAL (
               SELECT was_watched, date_part('epoch', arrived_at - coalesce(
                   failing_since, CASE WHEN source_arn IS NOT NULL THEN sent_at END
               )) AS seconds
               FROM arrivals WHERE message_id = m.id ORDER BY id DESC LIMIT 3
           ) a"#,
        queue.0,
    );
    Ok(history.fetch_one(db).await?)
}
