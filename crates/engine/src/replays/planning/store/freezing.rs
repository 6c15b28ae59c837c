//! Writing a plan down, and reserving its messages.

use nixie_domain::{AccountId, Problem, REHEARSAL, ReplayId, SendMode, WarningKind};
use sqlx::{PgConnection, query, query_file, query_file_scalar, types::Json};

use crate::{
    Error, Result,
    foundation::{
        database::column,
        keys::{Sealed, SealedText, random},
        queues::LockedQueue,
    },
    replays::{
        planning::draft::{Draft, PlanEntry},
        store::{
            leases::{LEASE, Lease},
            plans,
        },
    },
};

/// Makes the replay and its stages, with no sends yet.
pub async fn insert(
    db: &mut LockedQueue,
    draft: &Draft,
    requester: AccountId,
    reason: &str,
    expiry: time::Duration,
) -> Result<ReplayId> {
    let plan = &draft.plan;
    let rehearsal = plan
        .rehearsal
        .as_ref()
        .map(|rehearsal| &rehearsal.destination);
    let stages = rehearsal
        .map(|staging| (REHEARSAL, staging.messages))
        .into_iter()
        .chain((1..).zip(plan.stages.iter().copied()));
    let (numbers, sizes): (Vec<i32>, Vec<i64>) = stages.unzip();
    let id = query_file_scalar!(
        "src/replays/planning/sql/freezing_insert.sql",
        draft.queue.0,
        requester.0,
        SealedText::from(reason) as _,
        Json(plans::outline(plan)) as _,
        expiry.as_seconds_f64(),
        &numbers,
        &sizes,
        plan.rate_per_second,
        plans::salted(plan) as _,
    );
    let id = ReplayId(id.fetch_one(&mut **db).await?);
    Ok(id)
}

/// Marks a new replay as preparing, under a lease. If that runs out, a worker undoes the plan.
pub async fn begin(
    db: &mut LockedQueue,
    id: ReplayId,
    revises: Option<ReplayId>,
    authors: &[i64],
) -> Result<Lease> {
    let token = i64::from_be_bytes(random());
    let begun = query!(
        "UPDATE replays SET state = 'preparing', revises = $2, earlier_authors = $3, lease = $4,
         due_at = clock_timestamp() + make_interval(secs => $5) WHERE id = $1",
        id.0,
        revises.map(|id| id.0),
        authors,
        token,
        LEASE.as_secs_f64(),
    );
    begun.execute(&mut **db).await.map_err(|error| {
        Error::from(error).on_constraint("replays_revises_key", || {
            Problem::Conflict("This request is being revised already. Wait for that.".into())
        })
    })?;
    Ok(Lease { replay: id, token })
}

/// Fails unless each message is still parked, and has not come back since it was drafted.
pub async fn reserve(db: &mut LockedQueue, id: ReplayId, entries: &[PlanEntry]) -> Result<()> {
    let reserved = query_file!(
        "src/replays/planning/sql/freezing_reserve.sql",
        id.0,
        &column(entries, |entry| entry.message),
    );
    let reserved = reserved.fetch_one(&mut **db).await?;
    let returns: i64 = entries.iter().map(|entry| i64::from(entry.returns)).sum();
    let why = if reserved.count != entries.len() as i64 {
        "Someone else has just acted on these messages, and not all are still parked. Look again."
    } else if reserved.returns != returns {
        "Some of these messages have just come back from another replay. Look again."
    } else {
        return Ok(());
    };
    Err(Problem::Conflict(why.into()).into())
}

pub async fn add_sends(
    db: &mut LockedQueue,
    id: ReplayId,
    draft: &Draft,
    stage: i32,
    entries: &[PlanEntry],
) -> Result<()> {
    let plan = &draft.plan;
    let includes_vanished = plan
        .warnings
        .iter()
        .any(|warning| warning.kind == WarningKind::Vanished && !warning.left_out);
    query_file!(
        "src/replays/planning/sql/freezing_add_sends.sql",
        id.0,
        stage,
        &column(entries, |entry| entry.message),
        &column(entries, |entry| if stage == REHEARSAL {
            0
        } else {
            i32::from(entry.destination)
        }),
        &column(entries, |entry| draft.edits.get(&entry.message).copied()) as _,
        &plan
            .destinations_in(stage)
            .iter()
            .map(|destination| destination.fifo)
            .collect::<Vec<_>>(),
        plan.send == SendMode::Verbatim,
        draft.queue.0,
        includes_vanished,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Adds to the replay's authors whoever wrote the stored edits that it sends for these messages.
pub async fn add_editors(db: &mut LockedQueue, id: ReplayId, messages: &[i64]) -> Result<()> {
    query_file!(
        "src/replays/planning/sql/freezing_add_editors.sql",
        id.0,
        messages,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn set_prepared(db: &mut LockedQueue, id: ReplayId, sends: i64) -> Result<()> {
    query!(
        "UPDATE replays SET prepared = $2 WHERE id = $1",
        id.0,
        sends
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn update_statistics(db: &mut PgConnection) -> Result<()> {
    query!("ANALYZE (SKIP_LOCKED) sends (replay_id, message_id, stage, state)")
        .execute(db)
        .await?;
    Ok(())
}

/// Makes the replay pending, and ends its lease.
pub async fn seal(
    db: &mut LockedQueue,
    id: ReplayId,
    digest: &str,
    request: &Sealed,
) -> Result<()> {
    query!(
        "UPDATE replays SET digest = $2, request_key_id = $3, request = $4,
         state = 'pending', lease = NULL, due_at = expires_at WHERE id = $1",
        id.0,
        digest,
        request.key_id,
        request.bytes
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
