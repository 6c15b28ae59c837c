//! What people decide about a replay.

use nixie_domain::{
    Action, Actor, Control, Deed, Problem, Replay, ReplayId, ReplayState, Settlement, Verdict,
};

use super::{
    store::{Run, plans, runs, sends, views},
    subject,
};
use crate::{Engine, Error, Result, accounts, audit, database::Tx, text, triage};

impl Engine {
    pub async fn approve_replay(
        &self,
        actor: &Actor,
        id: ReplayId,
        digest: &str,
    ) -> Result<Replay> {
        let (mut tx, mut run) = self
            .decide(actor, id, |own| Action::Approve { own })
            .await?;
        let conflict = match run.state {
            ReplayState::Pending if run.now >= run.expires_at => {
                Some("This request has expired. Ask for a new one.".into())
            }
            ReplayState::Pending if digest != run.digest => Some(
                "That digest is not this plan's. Read the plan again before you approve it.".into(),
            ),
            ReplayState::Pending => None,
            state => Some(format!("You cannot approve a replay that is {state}.")),
        };
        if let Some(why) = conflict {
            return Err(Problem::Conflict(why).into());
        }
        if plans::digest(&mut tx, id).await? != digest {
            return Err(Error::Damaged(format!(
                "the plan of replay {id} has been changed since it was requested"
            )));
        }
        plans::add_approval(&mut tx, id, accounts::id_of(actor)?, digest).await?;
        run.enter(&mut tx, ReplayState::Running, None).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::Approve {
                digest: digest.into(),
            },
            &subject(id),
            None,
        )
        .await?;
        conclude(tx, id).await
    }

    pub async fn control_replay(
        &self,
        actor: &Actor,
        id: ReplayId,
        control: Control,
        reason: &str,
    ) -> Result<Replay> {
        let (mut tx, mut run) = self.decide(actor, id, |own| control.action(own)).await?;
        let (before, after) = (run.state, run.state.after(control)?);
        let reason = match control {
            Control::Reject | Control::Promote => Some(text::required("reason", reason)?),
            _ => text::optional("reason", reason)?,
        };
        let by = |done: &str| {
            let why = reason
                .as_ref()
                .map_or(".".into(), |reason| format!(": {reason}"));
            format!("{done} by {}{why}", actor.name)
        };
        let (deed, status) = match control {
            Control::Reject => (Deed::Reject {}, Some(by("Rejected"))),
            Control::Pause => (Deed::Pause {}, Some(by("Paused"))),
            Control::Resume => (Deed::Resume {}, None),
            Control::Promote => (Deed::Promote {}, None),
            Control::Cancel => (Deed::Cancel {}, Some(by("Cancelled"))),
        };
        let stage = runs::stage(&mut tx, &run).await?;
        if control == Control::Promote && stage.watch_until.is_none() {
            let why =
                "Promoting skips a stage's watch, and this stage has not been sent in full yet.";
            return Err(Problem::Conflict(why.into()).into());
        }

        run.enter(&mut tx, after, status.as_deref()).await?;
        audit::record(&mut tx, actor, deed, &subject(id), reason.as_deref()).await?;
        match control {
            Control::Resume if stage.verdict == Some(Verdict::Inconclusive) => {
                runs::watch_again(&mut tx, &run).await?
            }
            Control::Promote => {
                run.judge(&mut tx, Verdict::Promoted, &by("Promoted"))
                    .await?
            }
            Control::Cancel if before != ReplayState::Pending && stage.verdict.is_none() => {
                run.record_stage(&mut tx, None).await?;
            }
            _ => {}
        }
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
        let deed = Deed::Settle {
            messages: settled.len() as i64,
            sent: settlement.sent,
            ids_digest: audit::ids_digest(&settled),
        };
        let event = audit::record(&mut tx, actor, deed, &subject(id), Some(&reason)).await?;
        triage::link_to_event(&mut tx, &settled, event).await?;
        conclude(tx, id).await
    }

    /// Authorizes a decision, which may depend on whose replay it is, and locks the replay for it.
    async fn decide(
        &self,
        actor: &Actor,
        id: ReplayId,
        action: impl FnOnce(bool) -> Action,
    ) -> Result<(Tx, Run)> {
        let requester = views::requester(&mut *self.db.read().await?, id).await?;
        self.db
            .authorize(
                actor,
                action(requester.is_some() && requester == actor.id),
                &subject(id),
            )
            .await?;
        let mut tx = self.db.write().await?;
        let run = runs::lock(&mut tx, id).await?;
        Ok((tx, run))
    }
}

async fn conclude(mut tx: Tx, id: ReplayId) -> Result<Replay> {
    let replay = views::replay(&mut tx, id).await?;
    tx.commit().await?;
    Ok(replay)
}
