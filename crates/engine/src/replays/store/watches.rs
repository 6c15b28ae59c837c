//! What is known of the current stage while it is watched.

use nixie_domain::Progress;
use sqlx::{PgConnection, query, query_file, query_file_as, query_file_scalar, types::Json};
use time::{Duration, OffsetDateTime};

use super::runs::{self, Run};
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
    /// When the watch began, which is later than `sent_at` if the stage is being watched again.
    pub fn began(&self, run: &Run) -> OffsetDateTime {
        self.until - length(run)
    }
}

fn length(run: &Run) -> Duration {
    Duration::seconds(run.plan.observe_seconds_in(run.stage))
}

/// Starts the stage's watch, or reads it if it has started already.
pub async fn start(db: &mut LockedQueue, run: &Run) -> Result<StageWatch> {
    let row = query_file!(
        "src/replays/store/sql/watches_start.sql",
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
        "UPDATE stages SET watch_until = $3, verdict = NULL, verdict_reason = NULL WHERE replay_id = $1
         AND number = $2",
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
    let counts = query_file_scalar!(
        "src/replays/store/sql/watches_outstanding.sql",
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
    let failures = query_file_as!(
        StageFailures,
        "src/replays/store/sql/watches_failures.sql",
        run.id.0,
        run.stage,
        run.queue_id.0,
    );
    Ok(failures.fetch_one(db).await?)
}

/// Finds a message that was parked after one of this stage with the same business keys was sent. Gives both ids.
pub async fn lookalike(db: &mut PgConnection, run: &Run) -> Result<Option<(i64, i64)>> {
    let pair = query_file!(
        "src/replays/store/sql/watches_lookalike.sql",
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

/// A message that waited in the dead-letter queue for Nixie gives only an upper bound. The least such bound counts too,
/// unless it is over an hour, which says more about the backlog than about the consumer.
pub async fn failure_history(db: &mut PgConnection, queue: QueueId) -> Result<FailureHistory> {
    let history = query_file_as!(
        FailureHistory,
        "src/replays/store/sql/watches_failure_history.sql",
        queue.0,
    );
    Ok(history.fetch_one(db).await?)
}
