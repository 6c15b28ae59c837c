//! What people decide about a replay.

use nixie_domain::{
    Action, Actor, Control, Deed, Problem, REHEARSAL, Replay, ReplayId, ReplayState, Settlement,
    Verdict, check_rate,
};

use super::{
    store::{Run, runs, runs::Standstill, sends, views, watches},
    subject,
};
use crate::{Engine, Result, audit, database::Tx, queues, text, triage};

impl Engine {
    pub async fn control_replay(
        &self,
        actor: &Actor,
        id: ReplayId,
        control: Control,
        reason: &str,
    ) -> Result<Replay> {
        let (mut tx, mut run) = self.decide(actor, id, |own| control.action(own)).await?;
        let (deed, done) = match control {
            Control::Reject => (Deed::Reject {}, "Rejected"),
            Control::Pause => (Deed::Pause {}, "Paused"),
            Control::Resume => (Deed::Resume {}, "Resumed"),
            Control::Promote => (Deed::Promote {}, "Promoted"),
            Control::Cancel => (Deed::Cancel {}, "Cancelled"),
        };
        audit::check_seen(&mut tx, actor, &deed, &subject(id)).await?;
        let after = run.state.after(control)?;
        let reason = match control {
            Control::Reject | Control::Promote => Some(text::required("reason", reason)?),
            _ => text::optional("reason", reason)?,
        };
        let done = done_by(done, actor, reason.as_deref());
        if control == Control::Cancel {
            run.cancel(&mut tx, actor, &done, reason.as_deref()).await?;
            return conclude(tx, id).await;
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
                .settings_or_defaults(&mut tx, run.queue_id)
                .await?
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
        audit::record(&mut tx, actor, deed, &subject(id), reason.as_deref()).await?;
        match control {
            Control::Resume if stage.verdict == Some(Verdict::Inconclusive) => {
                watches::start_again(&mut tx, &run).await?
            }
            Control::Promote => run.judge(&mut tx, Verdict::Promoted, &done).await?,
            _ => {}
        }
        conclude(tx, id).await
    }

    /// Slowing needs no new approval. Going back up, to the approved rate at most, is like resuming.
    pub async fn set_replay_rate(
        &self,
        actor: &Actor,
        id: ReplayId,
        rate: f64,
        reason: &str,
    ) -> Result<Replay> {
        let (mut tx, run) = self.decide(actor, id, |_| Action::Slow).await?;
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
        if rate > run.rate
            && actor
                .within(&queues::name_of(&mut tx, run.queue_id).await?)
                .may(Action::Resume)
                .is_err()
        {
            drop(tx);
            return Err(self
                .db
                .authorize(actor, Action::Resume, &subject(id))
                .await
                .expect_err("the policy has refused it"));
        }
        runs::set_rate(&mut tx, id, rate).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::SetRate {
                rate_per_second: rate,
            },
            &subject(id),
            reason.as_deref(),
        )
        .await?;
        conclude(tx, id).await
    }

    /// Takes a person's word on whether sends in doubt reached their destination.
    pub async fn settle(
        &self,
        actor: &Actor,
        id: ReplayId,
        settlement: &Settlement,
    ) -> Result<Replay> {
        let (mut tx, _) = self.decide(actor, id, |_| Action::Settle).await?;
        let reason = text::required("reason", &settlement.reason)?;
        let named: Option<Vec<_>> = settlement
            .messages
            .as_ref()
            .map(|ids| ids.iter().map(|id| id.0).collect());
        let settled = sends::settle(&mut tx, id, named.as_deref(), settlement.sent).await?;
        if let Some(other) = named
            .iter()
            .flatten()
            .find(|id| settled.binary_search(id).is_err())
        {
            return Err(Problem::Conflict(format!(
                "Message {other} is not in doubt in this replay."
            ))
            .into());
        }
        if settled.is_empty() {
            return Err(Problem::Conflict("Nothing in this replay is in doubt.".into()).into());
        }
        let messages = settled.len() as i64;
        if let Some(expected) = settlement.expected.filter(|&expected| expected != messages) {
            let why = format!(
                "The sends in doubt are now {messages}, not {expected}. Nothing was settled. Look at them again."
            );
            return Err(Problem::Conflict(why).into());
        }
        let deed = Deed::Settle {
            messages,
            sent: settlement.sent,
            ids_digest: audit::ids_digest(&settled),
        };
        let event = audit::record(&mut tx, actor, deed, &subject(id), Some(&reason)).await?;
        triage::link_to_event(&mut tx, &settled, event).await?;
        conclude(tx, id).await
    }

    /// Authorizes a decision, which may depend on whose replay it is, and locks the replay for it.
    pub(super) async fn decide(
        &self,
        actor: &Actor,
        id: ReplayId,
        action: impl FnOnce(bool) -> Action,
    ) -> Result<(Tx, Run)> {
        let authors = views::authors(&mut *self.db.read().await?, id).await?;
        self.db
            .authorize(
                actor,
                action(actor.id.is_some_and(|id| authors.contains(&id.0))),
                &subject(id),
            )
            .await?;
        let mut tx = self.db.write().await?;
        let run = runs::lock(&mut tx, id).await?;
        Ok((tx, run))
    }
}

pub(super) async fn conclude(mut tx: Tx, id: ReplayId) -> Result<Replay> {
    let replay = views::replay(&mut tx, id).await?;
    tx.commit().await?;
    Ok(replay)
}

/// A replay's status after a person's decision.
pub(super) fn done_by(done: &str, actor: &Actor, reason: Option<&str>) -> String {
    let why = reason.map_or(".".into(), |reason| format!(": {reason}"));
    format!("{done} by {}{why}", actor.name)
}
