//! Changes of a locked replay's state that people and workers share.

use nixie_domain::{
    Action, Actor, AuditAction, Problem, REHEARSAL, ReplayId, ReplayState, Subject, Verdict, number,
};
use sqlx::PgConnection;

use crate::{
    Result,
    foundation::{audit, database::Database, queues::LockedQueue},
    replays::store::{
        pauses, restores,
        runs::{self, Run, Standstill},
        views,
    },
};

pub const RESTORE_DOUBT: &str = "The database may have been restored from a backup, and then \
    this replay may have sent more than it shows. Settle its sends in doubt, or state that \
    nothing was sent after the backup.";

/// Records pauses that have already been made. It takes the audit trail's lock, which comes after all others.
pub async fn record_pauses(
    db: &mut PgConnection,
    actor: &Actor,
    paused: &[ReplayId],
    why: Option<&str>,
) -> Result<()> {
    for &id in paused {
        audit::record(db, actor, AuditAction::Pause {}, &Subject::Replay(id), why).await?;
    }
    Ok(())
}

impl Run {
    /// Changes the state. A replay that is over releases the messages that it has not sent: a chunk now, and the
    /// rest through a worker.
    pub async fn enter(
        &mut self,
        db: &mut LockedQueue,
        state: ReplayState,
        status: Option<&str>,
    ) -> Result<()> {
        runs::set_state(db, self.id, state, status).await?;
        self.state = state;
        if !state.is_live() {
            self.release_chunk(db).await?;
        }
        Ok(())
    }

    /// A change that Nixie makes by itself, with its reason on the record.
    pub async fn conclude(
        &mut self,
        db: &mut LockedQueue,
        state: ReplayState,
        action: AuditAction,
        why: Option<&str>,
    ) -> Result<()> {
        self.enter(db, state, why).await?;
        audit::record(db, &Actor::worker(), action, &Subject::Replay(self.id), why).await?;
        Ok(())
    }

    /// Cancels the replay, and records how far its current stage came.
    pub async fn cancel(
        &mut self,
        db: &mut LockedQueue,
        actor: &Actor,
        status: &str,
        reason: Option<&str>,
    ) -> Result<()> {
        if self.state == ReplayState::Preparing {
            tracing::info!(replay = %self.id, by = %actor.name, "a plan is cancelled midway");
        }
        let had_begun = !matches!(self.state, ReplayState::Preparing | ReplayState::Pending);
        self.enter(db, ReplayState::Cancelled, Some(status)).await?;
        audit::record(
            db,
            actor,
            AuditAction::Cancel {},
            &Subject::Replay(self.id),
            reason,
        )
        .await?;
        if had_begun && runs::stage(db, self).await?.verdict.is_none() {
            self.record_stage(db, None).await?;
        }
        Ok(())
    }

    /// Cancels the replay if it is still preparing, because its plan can no longer be finished.
    pub async fn give_up_preparing(&mut self, db: &mut LockedQueue, why: &str) -> Result<()> {
        if self.state != ReplayState::Preparing {
            return Ok(());
        }
        tracing::warn!(replay = %self.id, why, "a plan is undone");
        let why = format!("Its plan was not finished. {why}");
        self.conclude(
            db,
            ReplayState::Cancelled,
            AuditAction::Cancel {},
            Some(&why),
        )
        .await
    }

    /// Pauses the replay until a person resumes it, unless it has stopped already.
    pub async fn pause(&mut self, db: &mut LockedQueue, why: &str) -> Result<()> {
        if self.state != ReplayState::Running {
            return Ok(());
        }
        self.conclude(db, ReplayState::Paused, AuditAction::Pause {}, Some(why))
            .await
    }

    /// Why the replay must not send, and what an approver would have to lift.
    pub async fn obstacle(
        &self,
        db: &mut PgConnection,
    ) -> Result<Option<(String, Option<Standstill>)>> {
        if restores::has_left_doubt(db, self.id).await? {
            return Ok(Some((RESTORE_DOUBT.into(), Some(Standstill::Restore))));
        }
        let held = runs::held_class(db, self.id).await?;
        // This can be stored as a status, where a title would outlive its message.
        Ok(held.map(|class| (format!("Class {class} is on hold. Release it first."), None)))
    }

    pub async fn check_may_send(&self, db: &mut PgConnection) -> Result<()> {
        match self.obstacle(db).await? {
            Some((why, _)) => Err(Problem::Conflict(why).into()),
            None => Ok(()),
        }
    }

    /// A stage with no confirmed send has tested nothing, so it takes a message from the next.
    pub async fn has_more_to_send(&self, db: &mut LockedQueue) -> Result<bool> {
        let counts = runs::stage(db, self).await?.counts;
        Ok(counts.waiting() > 0
            || counts.sent == 0
                && self.stage != REHEARSAL
                && runs::draw_replacement(db, self).await?)
    }

    /// Gives the current stage its verdict, and does what follows from it.
    pub async fn judge(&mut self, db: &mut LockedQueue, verdict: Verdict, why: &str) -> Result<()> {
        runs::set_verdict(db, self, verdict, why).await?;
        self.record_stage(db, Some(verdict)).await?;
        match verdict {
            Verdict::Failed => {
                self.conclude(db, ReplayState::Halted, AuditAction::Halt {}, Some(why))
                    .await
            }
            Verdict::Inconclusive => self.pause(db, why).await,
            Verdict::Passed | Verdict::Promoted
                if self.stage as usize == self.plan.stages.len() =>
            {
                self.conclude(db, ReplayState::Completed, AuditAction::Complete {}, None)
                    .await
            }
            Verdict::Promoted => runs::next_stage(db, self).await,
            Verdict::Passed => {
                let judged = self.stage;
                runs::next_stage(db, self).await?;
                match judged {
                    REHEARSAL => {
                        self.pause(
                            db,
                            "The rehearsal passed. Nothing has gone to production yet. Resume to \
                             start.",
                        )
                        .await
                    }
                    _ if self.plan.pause_between_stages => {
                        self.pause(
                            db,
                            &format!("Stage {judged} passed. Resume to start the next."),
                        )
                        .await
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    /// Halts the replay if too many have come back, from any stage. A return can reach the database before the results
    /// of its wave, so sends that are under way count as sent.
    pub async fn halt_past_tolerance(&mut self, db: &mut LockedQueue) -> Result<()> {
        if !matches!(self.state, ReplayState::Running | ReplayState::Paused) {
            return Ok(());
        }
        let (returned, sent) = runs::returned_of_sent(db, self).await?;
        if self.plan.tolerates(returned, sent) {
            return Ok(());
        }
        let (returned, sent, tolerance) = (
            number(returned),
            number(sent),
            self.plan.tolerance_in_words(),
        );
        let why = format!("{returned} of {sent} sent came back, and the plan allows {tolerance}.");
        let why = if self.stage == REHEARSAL {
            format!("The rehearsal failed, and nothing went to production. {why}")
        } else {
            why
        };
        self.judge(db, Verdict::Failed, &why).await
    }

    /// Starts the replay, or makes it wait if every replay is paused.
    pub async fn start(&mut self, db: &mut LockedQueue) -> Result<()> {
        match pauses::paused_by(db, self.queue_id).await? {
            None => self.enter(db, ReplayState::Running, None).await,
            Some(name) => {
                let why = format!(
                    "{name} has paused every replay. This one starts when an approver lifts that."
                );
                self.wait(db, &why, Some(Standstill::PauseAll)).await
            }
        }
    }

    pub async fn wait(
        &mut self,
        db: &mut LockedQueue,
        why: &str,
        until_lifted: Option<Standstill>,
    ) -> Result<()> {
        self.enter(db, ReplayState::Paused, Some(why)).await?;
        runs::wait_for(db, self.id, until_lifted).await
    }
}

/// A replay's status after a person's decision.
pub fn done_by(done: &str, actor: &Actor, reason: Option<&str>) -> String {
    let why = reason.map_or(".".into(), |reason| format!(": {reason}"));
    format!("{done} by {}{why}", actor.name)
}

/// Authorizes a decision, which may depend on whose replay it is.
pub async fn authorize_decision(
    db: &Database,
    actor: &Actor,
    id: ReplayId,
    action: impl FnOnce(bool) -> Action,
) -> Result<()> {
    let authors = views::authors(&mut *db.read().await?, id).await?;
    let own = actor.id.is_some_and(|id| authors.contains(&id.0));
    db.authorize(actor, action(own), &Subject::Replay(id))
        .await?;
    Ok(())
}

/// Authorizes a decision, and locks the replay for it.
pub async fn lock_for_decision(
    db: &Database,
    actor: &Actor,
    id: ReplayId,
    action: impl FnOnce(bool) -> Action,
) -> Result<(LockedQueue, Run)> {
    authorize_decision(db, actor, id, action).await?;
    runs::lock(db, id).await
}
