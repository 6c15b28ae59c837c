//! Writing a plan down, and reserving its messages.

use nixie_domain::{AccountId, Problem, REHEARSAL, ReplayId, SendMode, WarningKind};
use sqlx::{PgConnection, query, query_file, query_file_scalar, types::Json};

use crate::{
    Error, Result,
    foundation::{
        keys::{Sealed, SealedText, random},
        queues::LockedQueue,
    },
    replays::{
        planning::{draft::Draft, store::parts::Part},
        store::{
            leases::{LEASE, Lease},
            plans,
            runs::Run,
        },
    },
};

/// Who asked for a replay, and for what.
pub struct Origin {
    pub requester: AccountId,
    pub credential: String,
    pub reason: String,
    /// The pending request whose messages it takes over.
    pub revises: Option<ReplayId>,
}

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

/// Marks a new replay as preparing, under a lease. If that runs out, a worker goes on with the plan.
pub async fn begin(
    db: &mut LockedQueue,
    id: ReplayId,
    revises: Option<ReplayId>,
    authors: &[i64],
    credential: &str,
    request: &Sealed,
) -> Result<Lease> {
    let token = i64::from_be_bytes(random());
    let begun = query!(
        "UPDATE replays SET state = 'preparing', revises = $2, earlier_authors = $3, lease = $4,
         due_at = clock_timestamp() + make_interval(secs => $5),
         credential = $6, request_key_id = $7, request = $8 WHERE id = $1",
        id.0,
        revises.map(|id| id.0),
        authors,
        token,
        LEASE.as_secs_f64(),
        credential,
        request.key_id,
        request.bytes,
    );
    begun.execute(&mut **db).await.map_err(|error| {
        Error::from(error).on_constraint("replays_revises_key", || {
            Problem::Conflict("This request is being revised already. Wait for that.".into())
        })
    })?;
    Ok(Lease { replay: id, token })
}

pub async fn origin(db: &mut PgConnection, id: ReplayId) -> Result<Origin> {
    let row = query!(
        r#"SELECT requester_id, credential AS "credential!", reason AS "reason: SealedText", revises
           FROM replays WHERE id = $1"#,
        id.0
    );
    let row = row.fetch_one(db).await?;
    Ok(Origin {
        requester: AccountId(row.requester_id),
        credential: row.credential,
        reason: row.reason.0,
        revises: row.revises.map(ReplayId),
    })
}

/// Fails unless each message is still parked, and has not come back since it was drafted.
pub async fn reserve(db: &mut LockedQueue, id: ReplayId, part: &Part) -> Result<()> {
    let reserved = query_file!(
        "src/replays/planning/sql/freezing_reserve.sql",
        id.0,
        &part.messages,
    );
    let reserved = reserved.fetch_one(&mut **db).await?;
    let why = if reserved.count != part.messages.len() as i64 {
        "Someone else has just acted on these messages, and not all are still parked. Look again."
    } else if reserved.returns != part.returns {
        "Some of these messages have just come back from another replay. Look again."
    } else {
        return Ok(());
    };
    Err(Problem::Conflict(why.into()).into())
}

pub async fn add_sends(db: &mut LockedQueue, run: &Run, part: &Part) -> Result<()> {
    let plan = &run.plan;
    let includes_vanished = plan
        .warnings
        .iter()
        .any(|warning| warning.kind == WarningKind::Vanished && !warning.left_out);
    query_file!(
        "src/replays/planning/sql/freezing_add_sends.sql",
        run.id.0,
        part.stage,
        &part.messages,
        &part.destinations,
        &part.edits as _,
        &plan
            .destinations_in(part.stage)
            .iter()
            .map(|destination| destination.fifo)
            .collect::<Vec<_>>(),
        plan.send == SendMode::Verbatim,
        run.queue_id.0,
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

pub async fn update_statistics(db: &mut PgConnection) -> Result<()> {
    query!("ANALYZE (SKIP_LOCKED) sends (replay_id, message_id, stage, state)")
        .execute(db)
        .await?;
    Ok(())
}

/// Makes the replay pending, and ends its lease.
pub async fn seal(db: &mut LockedQueue, id: ReplayId, digest: &str) -> Result<()> {
    query!(
        "UPDATE replays SET digest = $2, state = 'pending', lease = NULL, due_at = expires_at WHERE id = $1",
        id.0,
        digest,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
