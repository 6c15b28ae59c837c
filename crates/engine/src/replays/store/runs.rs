//! A replay's state and stages, changed under its lock.

use std::time::Duration;

use nixie_domain::{ClassId, Plan, REHEARSAL, ReplayId, ReplayState, Stage, Verdict};
use sqlx::{PgConnection, query, query_file, query_file_scalar, query_scalar, types::Json};
use time::OffsetDateTime;

use super::{leases::Lease, plans, views};
use crate::{
    Error, Result,
    foundation::{
        access::Scope,
        database::Database,
        keys::{MaybeSealed, SealedText},
        queues::{self, LockedQueue, QueueId},
    },
};

/// What can keep many replays waiting until an approver lifts it.
#[derive(Clone, Copy, Debug, PartialEq, sqlx::Type)]
#[sqlx(type_name = "standstill", rename_all = "snake_case")]
pub enum Standstill {
    PauseAll,
    Restore,
}

/// A replay's working state, as it was read under the replay's lock.
pub struct Run {
    pub id: ReplayId,
    pub queue_id: QueueId,
    pub authors: Vec<i64>,
    pub state: ReplayState,
    pub waits_for: Option<Standstill>,
    /// Whether the current stage's destinations were looked at before its first send.
    pub has_baseline: bool,
    /// Whether a worker has used its approvals.
    pub started: bool,
    /// Only its [outline](plans::outline).
    pub plan: Plan,
    pub digest: String,
    /// How many of its sends were written while it was preparing.
    pub prepared: i64,
    pub has_unrecorded_stage: bool,
    pub stage: i32,
    pub rate: f64,
    pub redrive_since: Option<OffsetDateTime>,
    pub redrive_moved: Option<i64>,
    pub setbacks: i32,
    pub doubts: i32,
    pub expires_at: OffsetDateTime,
    pub next_send_at: OffsetDateTime,
    /// The database's clock, which all processes share.
    pub now: OffsetDateTime,
    lease: Option<i64>,
}

/// Locks the replay's queue, and then the replay.
pub async fn lock(db: &Database, id: ReplayId) -> Result<(LockedQueue, Run)> {
    let mut tx = db.write().await?;
    let queue = plans::queue_of(&mut tx, id)
        .await?
        .ok_or_else(|| id.not_found())?;
    let mut tx = queues::lock_each(tx, [queue]).await?;
    let run = lock_in(&mut tx, id).await?;
    Ok((tx, run))
}

pub async fn lock_in(db: &mut LockedQueue, id: ReplayId) -> Result<Run> {
    let row = query_file!("src/replays/store/sql/runs_lock.sql", id.0,)
        .fetch_one(&mut **db)
        .await?;
    assert!(
        db.holds(QueueId(row.queue_id)),
        "a replay is locked after its queue"
    );
    Ok(Run {
        id,
        queue_id: QueueId(row.queue_id),
        authors: row.authors,
        waits_for: row.waits_for,
        has_baseline: row.has_baseline,
        rate: row.rate,
        redrive_since: row.redrive_since,
        redrive_moved: row.redrive_moved,
        state: row.state,
        started: row.started,
        plan: row.plan.0,
        digest: row.digest,
        prepared: row.prepared,
        has_unrecorded_stage: row.has_unrecorded_stage,
        stage: row.stage,
        setbacks: row.setbacks,
        doubts: row.doubts,
        expires_at: row.expires_at,
        next_send_at: row.next_send_at,
        now: row.now,
        lease: row.lease,
    })
}

/// None if another worker has taken the replay over.
pub async fn lock_leased(db: &Database, lease: Lease) -> Result<Option<(LockedQueue, Run)>> {
    Ok(Some(lock(db, lease.replay).await?).filter(|(_, run)| run.lease == Some(lease.token)))
}

/// A worker looks at the replay next, unless one is already at it.
pub async fn set_state(
    db: &mut LockedQueue,
    id: ReplayId,
    state: ReplayState,
    status: Option<&str>,
) -> Result<()> {
    query_file!(
        "src/replays/store/sql/runs_set_state.sql",
        id.0,
        state as _,
        status.map(SealedText::from) as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn wait_for(
    db: &mut LockedQueue,
    id: ReplayId,
    standstill: Option<Standstill>,
) -> Result<()> {
    query!(
        "UPDATE replays SET waits_for = $2 WHERE id = $1",
        id.0,
        standstill as _
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn waiting_for(
    db: &mut PgConnection,
    standstill: Standstill,
    scope: &Scope,
) -> Result<Vec<ReplayId>> {
    let ids = query!(
        "SELECT id FROM replays WHERE waits_for = $1 AND is_within(queue_id, $2) ORDER BY id",
        standstill as _,
        scope.ids()
    );
    Ok(ids.map(|row| ReplayId(row.id)).fetch_all(db).await?)
}

/// Says what a running replay is waiting for. In any other state the status keeps the reason for that state.
pub async fn set_status(db: &mut LockedQueue, id: ReplayId, status: Option<&str>) -> Result<()> {
    // Sealing the same words again would look like a change to every open page.
    if let Some(status) = status {
        let stored = query_scalar!(
            r#"SELECT status AS "status: MaybeSealed" FROM replays WHERE id = $1"#,
            id.0
        );
        if stored.fetch_one(&mut **db).await? == Some(MaybeSealed::Open(status.into())) {
            return Ok(());
        }
    }
    query!(
        "UPDATE replays SET status = $2::bytea
         WHERE id = $1 AND state = 'running' AND status IS DISTINCT FROM $2::bytea",
        id.0,
        status.map(SealedText::from) as _
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Keeps the run's `setbacks` and `doubts`, and how long it backs off.
pub async fn note_wave(db: &mut LockedQueue, run: &Run, rest: Duration) -> Result<()> {
    query!(
        "UPDATE replays
         SET setbacks = $2, doubts = $3, next_send_at = clock_timestamp() + make_interval(secs => $4)
         WHERE id = $1",
        run.id.0, run.setbacks, run.doubts, rest.as_secs_f64(),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn set_rate(db: &mut LockedQueue, id: ReplayId, rate: f64) -> Result<()> {
    query!("UPDATE replays SET rate = $2 WHERE id = $1", id.0, rate)
        .execute(&mut **db)
        .await?;
    Ok(())
}

/// Takes no queue's lock, so that nothing can keep a pause of every replay waiting for long.
pub async fn pause_all(
    db: &mut PgConnection,
    scope: &Scope,
    status: &str,
) -> Result<Vec<ReplayId>> {
    pause_running(db, scope.ids(), None, status).await
}

/// The unfinished replays of the queues that `db` has locked, with any revision that is still being undone.
pub async fn unfinished(db: &mut LockedQueue) -> Result<Vec<ReplayId>> {
    let rows = query!(
        "SELECT id, queue_id FROM replays WHERE state IN ('preparing', 'pending', 'running', 'paused', 'halted')
         OR digest = '' AND revises IS NOT NULL ORDER BY id"
    )
    .fetch_all(&mut **db)
    .await?;
    let held = rows
        .into_iter()
        .filter(|row| db.holds(QueueId(row.queue_id)));
    Ok(held.map(|row| ReplayId(row.id)).collect())
}

/// A replay's id is in its markers and FIFO deduplication ids, so none that a restore forgot may be used again.
/// The gap is random, because one backup can be restored twice.
pub async fn skip_ids(db: &mut PgConnection) -> Result<()> {
    query!("SELECT setval('replays_id_seq', nextval('replays_id_seq') + (1e5 + random() * 8e5)::bigint)")
        .fetch_one(db)
        .await?;
    Ok(())
}

pub async fn pause_those_in_queue(
    db: &mut LockedQueue,
    queue: QueueId,
    status: &str,
) -> Result<Vec<ReplayId>> {
    pause_running(db, Some(&[queue.0]), None, status).await
}

pub async fn pause_those_of_class(
    db: &mut LockedQueue,
    class: ClassId,
    status: &str,
) -> Result<Vec<ReplayId>> {
    let replays = query_scalar!(
        "SELECT replay_id FROM replay_classes WHERE class_id = $1",
        class.0
    );
    let replays = replays.fetch_all(&mut **db).await?;
    pause_running(db, None, Some(&replays), status).await
}

/// Pauses the replays that have yet to send any of these messages.
pub async fn pause_those_sending(
    db: &mut LockedQueue,
    messages: &[i64],
    status: &str,
) -> Result<Vec<ReplayId>> {
    if messages.is_empty() {
        return Ok(vec![]);
    }
    let replays = query_scalar!(
        "SELECT DISTINCT replay_id FROM sends WHERE message_id = ANY($1) AND state IN ('waiting', 'sending', 'in_doubt')",
        messages
    );
    let replays = replays.fetch_all(&mut **db).await?;
    pause_running(db, None, Some(&replays), status).await
}

async fn pause_running(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
    replays: Option<&[i64]>,
    status: &str,
) -> Result<Vec<ReplayId>> {
    let paused = query_file_scalar!(
        "src/replays/store/sql/runs_pause_running.sql",
        replays,
        SealedText::from(status) as _,
        queues,
    );
    Ok(paused
        .fetch_all(db)
        .await?
        .into_iter()
        .map(ReplayId)
        .collect())
}

/// One of the replay's classes that is on hold, or in which one of its unsent messages is held.
pub async fn held_class(db: &mut PgConnection, id: ReplayId) -> Result<Option<ClassId>> {
    let class = query_file_scalar!("src/replays/store/sql/runs_held_class.sql", id.0);
    Ok(class.fetch_optional(db).await?.map(ClassId))
}

pub async fn stage(db: &mut PgConnection, run: &Run) -> Result<Stage> {
    let stages = views::stages(db, &[run.id.0]).await?;
    let current = stages
        .into_iter()
        .map(|(_, stage)| stage)
        .find(|stage| stage.number == run.stage);
    current.ok_or_else(|| Error::Damaged(format!("replay {} has no stage {}", run.id, run.stage)))
}

pub async fn next_stage(db: &mut LockedQueue, run: &mut Run) -> Result<()> {
    run.stage += 1;
    query!(
        "UPDATE replays SET stage = $2, status = NULL WHERE id = $1",
        run.id.0,
        run.stage
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// How many sends came back, and how many went out. A rehearsal is counted apart from the real stages.
pub async fn returned_of_sent(db: &mut PgConnection, run: &Run) -> Result<(i64, i64)> {
    let row = query!(
        r#"SELECT sum(returned)::bigint AS "returned!", sum(sent + sending)::bigint AS "sent!" 
           FROM stages WHERE replay_id = $1 AND (number = 0) = $2"#,
        run.id.0,
        run.stage == REHEARSAL,
    );
    Ok(row
        .map(|row| (row.returned, row.sent))
        .fetch_one(db)
        .await?)
}

pub async fn set_verdict(
    db: &mut LockedQueue,
    run: &Run,
    verdict: Verdict,
    why: &str,
) -> Result<()> {
    query!(
        "UPDATE stages SET verdict = $3, verdict_reason = $4, waiting_for = NULL WHERE replay_id = $1
         AND number = $2",
        run.id.0,
        run.stage,
        verdict as _,
        SealedText::from(why) as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Moves the next stage's first message into the current stage, unless it is the replay's last.
pub async fn draw_replacement(db: &mut LockedQueue, run: &Run) -> Result<bool> {
    let drawn = query_file!(
        "src/replays/store/sql/runs_draw_replacement.sql",
        run.id.0,
        run.stage,
    );
    Ok(drawn.execute(&mut **db).await?.rows_affected() > 0)
}
