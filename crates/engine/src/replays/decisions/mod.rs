//! What people decide about a replay.

mod approval;
mod pause_all;
mod reading;
mod settling;

use std::sync::Arc;

use nixie_domain::{
    Action, Actor, AuditAction, Control, Problem, REHEARSAL, Replay, ReplayId, ReplayState,
    Subject, Verdict, check_rate,
};

use crate::{
    Result,
    foundation::{
        audit,
        database::{Database, Lane},
        keys::Keyring,
        queues::{LockedQueue, Queues},
        text,
    },
    replays::{
        store::{
            runs::{self, Standstill},
            views, watches,
        },
        transitions::{done_by, lock_for_decision},
    },
};

/// Shows replays, and takes what people decide about them.
#[derive(Clone)]
pub struct Replays {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
}

impl Replays {
    pub async fn control(
        &self,
        actor: &Actor,
        id: ReplayId,
        control: Control,
        reason: &str,
    ) -> Result<Replay> {
        let db = match control {
            Control::Pause | Control::Cancel => self.db.in_lane(Lane::Brakes),
            _ => self.db.clone(),
        };
        let (mut tx, mut run) =
            lock_for_decision(&db, actor, id, |own| control.action(own)).await?;
        let (action, done) = match control {
            Control::Reject => (AuditAction::Reject {}, "Rejected"),
            Control::Pause => (AuditAction::Pause {}, "Paused"),
            Control::Resume => (AuditAction::Resume {}, "Resumed"),
            Control::Promote => (AuditAction::Promote {}, "Promoted"),
            Control::Cancel => (AuditAction::Cancel {}, "Cancelled"),
        };
        audit::check_seen(&mut tx, actor, &action, &Subject::Replay(id)).await?;
        let after = run.state.after(control)?;
        let reason = match control {
            Control::Reject | Control::Promote => Some(text::required("reason", reason)?),
            _ => text::optional("reason", reason)?,
        };
        let done = done_by(done, actor, reason.as_deref());
        if control == Control::Cancel {
            run.cancel(&mut tx, actor, &done, reason.as_deref()).await?;
            return commit_and_show(tx, id).await;
        }
        if after == ReplayState::Running {
            run.check_may_send(&mut tx).await?;
            if run.waits_for == Some(Standstill::PauseAll) {
                let why =
                    "Every replay is paused, and this one starts when an approver lifts that.";
                return Err(Problem::Conflict(why.into()).into());
            }
        }
        let stage = runs::stage(&mut tx, &run).await?;
        if control == Control::Promote
            && stage.number == REHEARSAL
            && self
                .queues
                .handle(&mut tx, run.queue_id)
                .await?
                .settings
                .policy
                .require_rehearsal
        {
            return Err(Problem::Conflict(
                "This queue's policy requires a rehearsal, so its watch cannot be skipped.".into(),
            )
            .into());
        }
        if control == Control::Promote && stage.watch_until.is_none() {
            let why =
                "Promoting skips a stage's watch, and this stage has not been sent in full yet.";
            return Err(Problem::Conflict(why.into()).into());
        }

        let status = (after != ReplayState::Running).then_some(&*done);
        run.enter(&mut tx, after, status).await?;
        audit::record(
            &mut tx,
            actor,
            action,
            &Subject::Replay(id),
            reason.as_deref(),
        )
        .await?;
        match control {
            Control::Resume if stage.verdict == Some(Verdict::Inconclusive) => {
                watches::start_again(&mut tx, &run).await?
            }
            Control::Promote => run.judge(&mut tx, Verdict::Promoted, &done).await?,
            _ => {}
        }
        commit_and_show(tx, id).await
    }

    /// Slowing a replay needs no new approval. Speeding it up, to the approved rate at most, takes the right to resume.
    pub async fn set_rate(
        &self,
        actor: &Actor,
        id: ReplayId,
        rate: f64,
        reason: &str,
    ) -> Result<Replay> {
        let (mut tx, run) = lock_for_decision(&self.db, actor, id, |_| Action::Slow).await?;
        check_rate(rate)?;
        let reason = text::optional("reason", reason)?;
        if !matches!(run.state, ReplayState::Running | ReplayState::Paused) || run.plan.native {
            return Err(Problem::Conflict(
                "Only a staged replay that is running or paused has a rate to change.".into(),
            )
            .into());
        }
        if rate > run.plan.rate_per_second {
            return Err(Problem::Invalid(format!(
                "The approved rate is {} a second. More needs a new plan.",
                run.plan.rate_per_second
            ))
            .into());
        }
        if rate > run.rate {
            (tx, _) = self
                .db
                .authorize_on(tx, actor, Action::Resume, &Subject::Replay(id))
                .await?;
        }
        runs::set_rate(&mut tx, id, rate).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::SetRate {
                rate_per_second: rate,
            },
            &Subject::Replay(id),
            reason.as_deref(),
        )
        .await?;
        commit_and_show(tx, id).await
    }
}

async fn commit_and_show(mut tx: LockedQueue, id: ReplayId) -> Result<Replay> {
    let replay = views::replay(&mut tx, id).await?;
    tx.commit().await?;
    Ok(replay)
}
