//! Pausing every replay at once, and starting what has waited for that or for a restore to be lifted.

use nixie_domain::{Action, Actor, AuditAction, Changed, Problem, ReplayState, Subject};

use super::Replays;
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit,
        queues::{self, LockedQueue},
        text,
    },
    replays::{
        restore,
        store::{
            pauses,
            runs::{self, Standstill},
        },
        transitions::{done_by, record_pauses},
    },
};

impl Replays {
    /// Pauses every replay in the actor's queues. No replay starts there until the pause is lifted.
    pub async fn pause_all(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        let scope = self
            .db
            .authorize(actor, Action::Pause, &Subject::Replays)
            .await?;
        let reason = text::optional("reason", reason)?;
        let status = done_by("Paused with every other replay", actor, reason.as_deref());
        let mut tx = self.db.write_at_once().await?;

        pauses::add(&mut tx, &scope, &actor.name).await?;
        let replays = runs::pause_all(&mut tx, &scope, &status).await?;
        let (count, reason) = (replays.len() as i64, reason.as_deref());
        record_pauses(&mut tx, actor, &replays, reason).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::PauseAll { replays },
            &Subject::Replays,
            reason,
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }

    /// Starts the replays that were approved during the pause, and counts them. Those that it stopped stay paused.
    pub async fn lift_pause(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        let scope = self
            .db
            .authorize(actor, Action::LiftPause, &Subject::Replays)
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = queues::lock_all(self.db.write().await?, &scope).await?;
        let queues = pauses::lift(&mut tx, &scope).await?;
        if queues.is_empty() {
            return Err(Problem::Conflict("Replays are not paused.".into()).into());
        }
        let count = start_waiting(&mut tx, actor, Standstill::PauseAll, &scope).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::LiftPause { queues },
            &Subject::Replays,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }

    /// Takes an approver's word that nothing was sent after the backup, and says how many replays go on.
    pub async fn lift_restore(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        let scope = self
            .db
            .authorize(actor, Action::LiftRestore, &Subject::Database)
            .await?;
        let reason = text::required("reason", reason)?;
        let mut tx = queues::lock_all(self.db.write().await?, &scope).await?;
        let queues = restore::lift_doubts(&mut tx, &scope).await?;
        if queues.is_empty() {
            return Err(Problem::Conflict("There is no restore to lift.".into()).into());
        }
        let count = start_waiting(&mut tx, actor, Standstill::Restore, &scope).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::LiftRestore { queues },
            &Subject::Database,
            Some(&reason),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}

/// Starts the replays that waited for this alone, and says how many.
async fn start_waiting(
    db: &mut LockedQueue,
    actor: &Actor,
    lifted: Standstill,
    scope: &Scope,
) -> Result<i64> {
    let mut started = vec![];
    for id in runs::waiting_for(db, lifted, scope).await? {
        let mut run = runs::lock_in(db, id).await?;
        match run.obstacle(db).await? {
            Some((why, standstill)) => run.wait(db, &why, standstill).await?,
            None => run.start(db).await?,
        }
        started.extend((run.state == ReplayState::Running).then_some(id));
    }
    // The audit trail's lock comes after all others.
    let actor = Actor {
        seen: None,
        ..actor.clone()
    };
    for &id in &started {
        audit::record(
            db,
            &actor,
            AuditAction::Resume {},
            &Subject::Replay(id),
            None,
        )
        .await?;
    }
    Ok(started.len() as i64)
}
