//! Writing a plan down, and reserving its messages.

use nixie_domain::{AccountId, Problem, REHEARSAL, ReplayId, SendMode};
use sqlx::{query, query_file, query_file_scalar, types::Json};

use crate::{
    Result,
    foundation::{
        database::column,
        keys::{Sealed, SealedText},
        queues::LockedQueue,
    },
    replays::{
        planning::draft::{Draft, PlanEntry},
        store::plans,
    },
};

const CHUNK: usize = 10_000;

/// A replay of this size updates the statistics. Otherwise Postgres expects one row, and reads all to find a send.
const LARGE: usize = 1000;

/// Reserves all of the messages or, if one is no longer parked, fails.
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

    let mut rest = &draft.entries[..];
    for (number, &size) in (1..).zip(&plan.stages) {
        for chunk in rest
            .split_off(..size as usize)
            .expect("the stages add up")
            .chunks(CHUNK)
        {
            reserve(db, id, &column(chunk, |entry| entry.message)).await?;
            add_sends(db, id, draft, number, chunk).await?;
        }
    }
    if let Some(staging) = rehearsal {
        let fit = draft
            .entries
            .iter()
            .filter(|entry| entry.has_group || !staging.fifo)
            .take(staging.messages as usize);
        add_sends(db, id, draft, REHEARSAL, &Vec::from_iter(fit.copied())).await?;
    }
    if draft.entries.len() >= LARGE {
        query!("ANALYZE (SKIP_LOCKED) sends (replay_id, message_id, stage, state)")
            .execute(&mut **db)
            .await?;
    }
    Ok(id)
}

async fn reserve(db: &mut LockedQueue, id: ReplayId, messages: &[i64]) -> Result<()> {
    let reserved = query_file_scalar!(
        "src/replays/planning/sql/freezing_reserve.sql",
        id.0,
        messages,
    );
    if reserved.fetch_one(&mut **db).await? != messages.len() as i64 {
        let why = "Someone else has just acted on these messages, and not all are still parked. Look again.";
        return Err(Problem::Conflict(why.into()).into());
    }
    Ok(())
}

async fn add_sends(
    db: &mut LockedQueue,
    id: ReplayId,
    draft: &Draft,
    stage: i32,
    entries: &[PlanEntry],
) -> Result<()> {
    let plan = &draft.plan;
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
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Records the replay's authors, including whoever wrote an edit that it reuses. Gives all names but the requester's.
pub async fn set_lineage(
    db: &mut LockedQueue,
    id: ReplayId,
    revises: Option<ReplayId>,
    authors: &[i64],
) -> Result<Vec<String>> {
    let names = query_file_scalar!(
        "src/replays/planning/sql/freezing_set_lineage.sql",
        id.0,
        revises.map(|id| id.0),
        authors,
    );
    Ok(names.fetch_one(&mut **db).await?)
}

pub async fn seal(
    db: &mut LockedQueue,
    id: ReplayId,
    digest: &str,
    request: &Sealed,
) -> Result<()> {
    query!(
        "UPDATE replays SET digest = $2, request_key_id = $3, request = $4 WHERE id = $1",
        id.0,
        digest,
        request.key_id,
        request.bytes
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
