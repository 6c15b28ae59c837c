//! The state of a native redrive, in which AWS moves the messages itself.

use nixie_domain::{ReplayId, count};
use sqlx::{PgConnection, query, query_file, query_file_as, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use super::runs::Run;
use crate::{
    Result,
    foundation::queues::{LockedQueue, QueueId},
};

/// Why AWS must not move everything that is in the queue now, for this replay or for one that reserves nothing yet.
pub async fn obstacle(
    db: &mut PgConnection,
    queue: QueueId,
    id: Option<ReplayId>,
) -> Result<Option<String>> {
    let unfit = query_file_scalar!(
        "src/replays/store/sql/redrives_count_obstacles.sql",
        queue.0,
        id.map(|id| id.0),
    );
    let unfit = unfit.fetch_one(db).await?;
    Ok((unfit > 0).then(|| {
        format!(
            "AWS would move the whole queue, which holds {} that must not be sent: on hold, in \
             another replay, in doubt, back from this one, or replayed or discarded and not \
             deleted yet.",
            count(unfit, "message")
        )
    }))
}

/// Stops sweeps, which would hide messages from AWS. False if one is under way.
pub async fn stop_sweeps(db: &mut LockedQueue, queue: QueueId) -> Result<bool> {
    let stopped = query!(
        "UPDATE intake_health SET redriving = true WHERE queue_id = $1 AND NOT redriving
         AND sweeping_until < now()",
        queue.0
    );
    Ok(stopped.execute(&mut **db).await?.rows_affected() == 1)
}

pub async fn allow_sweeps(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE intake_health SET redriving = false, sweep_wanted_at = clock_timestamp()
         WHERE queue_id = $1",
        queue.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// When a sweep was last asked for, or None while sweeps are stopped.
pub async fn sweeps_allowed_at(
    db: &mut PgConnection,
    queue: QueueId,
) -> Result<Option<OffsetDateTime>> {
    Ok(query_scalar!(
        "SELECT CASE WHEN NOT redriving THEN sweep_wanted_at END
         FROM intake_health WHERE queue_id = $1",
        queue.0
    )
    .fetch_one(db)
    .await?)
}

/// Reserves what has arrived since the request, because AWS moves that too.
pub async fn reserve_later_arrivals(db: &mut LockedQueue, run: &Run) -> Result<()> {
    query_file!(
        "src/replays/store/sql/redrives_reserve_later_arrivals.sql",
        run.id.0,
        run.queue_id.0,
        &planned_arns(run),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

fn planned_arns(run: &Run) -> Vec<String> {
    let destinations = run.plan.destinations.iter();
    destinations
        .map(|destination| destination.arn.clone())
        .collect()
}

pub struct UnplannedSources {
    /// Whether a known message was moved from a queue that is not in the plan.
    pub foreign: bool,
    /// Whether one names no source, which AWS cannot send anywhere by itself.
    pub sourceless: bool,
}

pub async fn unplanned_sources(db: &mut PgConnection, run: &Run) -> Result<UnplannedSources> {
    let sources = query_file_as!(
        UnplannedSources,
        "src/replays/store/sql/redrives_unplanned_sources.sql",
        run.queue_id.0,
        &planned_arns(run),
    );
    Ok(sources.fetch_one(db).await?)
}

pub async fn set_moved(db: &mut LockedQueue, id: ReplayId, moved: i64) -> Result<()> {
    query!(
        "UPDATE replays SET redrive_moved = $2 WHERE id = $1",
        id.0,
        moved
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// A redrive is under way from asking AWS for a move task until its outcome is recorded.
pub async fn set_under_way(db: &mut LockedQueue, id: ReplayId, is_under_way: bool) -> Result<()> {
    query!("UPDATE replays
         SET redrive_since = CASE WHEN $2 THEN now() END, redrive_moved = CASE WHEN NOT $2 THEN redrive_moved END
         WHERE id = $1", id.0, is_under_way).execute(&mut **db).await?;
    Ok(())
}
