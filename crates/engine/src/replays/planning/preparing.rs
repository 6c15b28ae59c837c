//! Turning a draft's stored parts into sends, a chunk at a time, with the queue's lock free between them.
//!
//! Whoever holds the replay's lease takes the next step: first its requester, and a worker after any fault. Only a
//! [`Problem::Conflict`] undoes the plan. A plan of one chunk is finished by its first step.

use std::time::Duration;

use nixie_domain::{
    Action, Actor, AuditAction, Problem, REHEARSAL, ReplayId, ReplayState, SendMode, Subject,
};

use super::store::{
    freezing::{self, Origin},
    parts::{self, Part},
};
use crate::{
    Error, Result,
    foundation::{
        accounts, audit,
        database::Database,
        queues::{self, LockedQueue},
    },
    replays::{
        aftermath::{BETWEEN_CHUNKS, CHUNK},
        sends::{self, SendEvent},
        store::{
            leases::{self, Lease},
            plans,
            runs::{self, Run},
            views,
        },
    },
};

/// A step that its taker has yet to commit.
pub struct Step {
    pub tx: LockedQueue,
    /// Whether it makes the replay pending.
    pub is_last: bool,
}

/// Reserves the next chunk of parts and adds their sends. With none left, it makes the replay pending.
pub async fn step(db: &Database, mut tx: LockedQueue, run: Run, lease: Lease) -> Result<Step> {
    let origin = freezing::origin(&mut tx, run.id).await?;
    check_is_wanted(&mut tx, &run, origin.revises).await?;
    let mut room = CHUNK;
    while let Some(part) = parts::take_next(&mut tx, run.id, room).await? {
        room -= part.messages.len();
        write(&mut tx, &run, origin.revises, &part).await?;
    }
    if parts::any_left(&mut tx, run.id).await? {
        return Ok(Step { tx, is_last: false });
    }
    if run.prepared == 0 {
        let digest = plans::digest(&mut tx, run.id).await?;
        return finish(tx, &run, origin, digest).await;
    }

    tx.commit().await?;
    let mut unlocked = db.pool().acquire().await?;
    freezing::update_statistics(&mut unlocked).await?;
    let digest = plans::digest(&mut unlocked, run.id).await?;
    drop(unlocked);
    let (mut tx, run) = lock(db, lease).await?;
    check_is_wanted(&mut tx, &run, origin.revises).await?;
    // A failover can have lost the last chunks.
    if parts::any_left(&mut tx, run.id).await? {
        return Ok(Step { tx, is_last: false });
    }
    finish(tx, &run, origin, digest).await
}

/// A worker's step. A fault is tried again until the request expires.
pub async fn resume(db: &Database, tx: LockedQueue, run: Run, lease: Lease) -> Result<()> {
    let has_expired = run.now >= run.expires_at;
    match step(db, tx, run, lease).await {
        Ok(Step { mut tx, .. }) => {
            leases::release(&mut tx, lease, Some(BETWEEN_CHUNKS)).await?;
            tx.commit().await
        }
        Err(Error::Refused(Problem::Conflict(why))) => undo(db, lease, &why).await,
        Err(fault) if has_expired => {
            undo(db, lease, "Nixie met a fault, and the request has expired.").await?;
            Err(fault)
        }
        Err(fault) => Err(fault),
    }
}

/// Cancels the replay, unless it has ended already. A worker releases the rest of its messages.
pub async fn undo(db: &Database, lease: Lease, why: &str) -> Result<()> {
    let Some((mut tx, mut run)) = runs::lock_leased(db, lease).await? else {
        return Ok(());
    };
    run.give_up_preparing(&mut tx, why).await?;
    leases::release(&mut tx, lease, Some(Duration::ZERO)).await?;
    tx.commit().await
}

pub async fn lock(db: &Database, lease: Lease) -> Result<(LockedQueue, Run)> {
    let lost = || Problem::Unavailable("The plan's lease has passed to a worker.".into());
    Ok(runs::lock_leased(db, lease).await?.ok_or_else(lost)?)
}

async fn check_is_wanted(tx: &mut LockedQueue, run: &Run, revises: Option<ReplayId>) -> Result<()> {
    if run.state != ReplayState::Preparing {
        return Err(Problem::Conflict(format!("Replay {} has ended.", run.id)).into());
    }
    if let Some(old) = revises
        && runs::lock_in(tx, old).await?.state != ReplayState::Pending
    {
        let why = format!("Replay {old} has ended, and can no longer be revised.");
        return Err(Problem::Conflict(why).into());
    }
    Ok(())
}

async fn write(
    tx: &mut LockedQueue,
    run: &Run,
    revises: Option<ReplayId>,
    part: &Part,
) -> Result<()> {
    if part.stage != REHEARSAL {
        if let Some(old) = revises {
            sends::transition_those_of(tx, old, &part.messages, SendEvent::Released(None)).await?;
        }
        freezing::reserve(tx, run.id, part).await?;
        if run.plan.send == SendMode::Edited {
            freezing::add_editors(tx, run.id, &part.edited_messages()).await?;
        }
    }
    freezing::add_sends(tx, run, part).await
}

/// Makes the request in its requester's name, and ends the one that it replaces.
async fn finish(mut tx: LockedQueue, run: &Run, origin: Origin, digest: String) -> Result<Step> {
    let (id, messages) = (run.id, run.plan.total());
    let queue = queues::name_of(&mut tx, run.queue_id).await?;
    let asker = Actor {
        id: Some(origin.requester),
        credential: origin.credential,
        ..Actor::anonymous()
    };
    let actor = accounts::lock_roles(&mut tx, &asker).await?;
    let needed = match messages {
        1 => Action::RequestSingleReplay,
        _ => Action::RequestReplay,
    };
    if actor.within(&queue).may(needed).is_err() {
        let why = format!("{} may no longer request this replay.", actor.name);
        return Err(Problem::Conflict(why).into());
    }

    freezing::seal(&mut tx, id, &digest).await?;
    if let Some(old) = origin.revises {
        let status = format!("Revised by {}, to leave more out.", actor.name);
        let mut revised = runs::lock_in(&mut tx, old).await?;
        revised
            .enter(&mut tx, ReplayState::Cancelled, Some(&status))
            .await?;
        // Its requester's `seen` was checked at the start. Since then it could not be approved, and has not ended.
        let action = AuditAction::Revise { into: id };
        audit::record(&mut tx, &actor, action, &Subject::Replay(old), None).await?;
    }
    let mut earlier_authors = views::replay(&mut tx, id).await?.authors;
    earlier_authors.retain(|name| *name != actor.name);
    earlier_authors.sort();
    let action = AuditAction::Request {
        queue,
        messages,
        digest,
        plan_digest: plans::plan_digest(&mut tx, id).await?,
        earlier_authors,
    };
    audit::record(
        &mut tx,
        &actor,
        action,
        &Subject::Replay(id),
        Some(&origin.reason),
    )
    .await?;
    Ok(Step { tx, is_last: true })
}
