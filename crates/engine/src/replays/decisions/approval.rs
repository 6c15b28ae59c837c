//! Approving a plan, and reviewing one that broke glass.

use nixie_domain::{
    Action, Actor, AuditAction, NewApproval, Policy, Problem, Replay, ReplayId, ReplayState,
    Subject,
};
use sqlx::PgConnection;

use super::{Replays, commit_and_show};
use crate::{
    Error, Result,
    foundation::{accounts, audit, text},
    replays::{
        store::{approvals, plans, runs, views},
        transitions::{authorize_decision, lock_for_decision},
    },
};

impl Replays {
    /// Starts the replay once the plan has all the approvals it needs, or at once by breaking glass.
    pub async fn approve(
        &self,
        actor: &Actor,
        id: ReplayId,
        consent: &NewApproval,
    ) -> Result<Replay> {
        let mut tx = self.db.read().await?;
        let queue = plans::queue_of(&mut tx, id).await?;
        let policy = match queue {
            Some(queue) => self.queues.handle(&mut tx, queue).await?.settings.policy,
            None => Policy::default(),
        };
        drop(tx);
        let permission = |own| {
            if own && consent.break_glass {
                Action::BreakGlass {
                    allowed: policy.break_glass,
                }
            } else {
                Action::Approve { own }
            }
        };
        authorize_decision(&self.db, actor, id, permission).await?;
        queue.ok_or_else(|| id.not_found())?;
        // This reads every send, so it comes before the lock. Nixie changes nothing that it covers meanwhile.
        let mut tx = self.db.read().await?;
        let stored_digest = plans::digest(&mut tx, id).await?;
        drop(tx);
        let (mut tx, mut run) = runs::lock(&self.db, id).await?;
        let approver = accounts::id_of(actor)?;
        if consent.break_glass && !run.authors.contains(&approver.0) {
            return Err(Problem::invalid(
                "Break glass is for approving your own request. Approve this one without it.",
            )
            .into());
        }
        let reason = consent
            .break_glass
            .then(|| text::required("reason", &consent.reason))
            .transpose()?;

        let conflict = match run.state {
            ReplayState::Pending if run.now >= run.expires_at => {
                Some("This request has expired. Ask for a new one.".into())
            }
            ReplayState::Pending if consent.digest != run.digest => Some(
                "That digest is not this plan's. Read the plan again before you approve it.".into(),
            ),
            // The policy may have become stricter since the request.
            ReplayState::Pending => policy
                .objection_to(&run.plan)
                .map(|objection| objection + " Ask for a new replay."),
            state => Some(format!("You cannot approve a replay that is {state}.")),
        };
        if let Some(why) = conflict {
            return Err(Problem::Conflict(why).into());
        }
        run.check_may_send(&mut tx).await?;
        if stored_digest != run.digest {
            return Err(Error::Damaged(format!(
                "the plan of replay {id} has been changed since it was requested"
            )));
        }

        // Locking the roles ensures that a later removal of the role finds this approval and makes it void.
        let (replay, holder) = (
            views::replay(&mut tx, id).await?,
            accounts::lock_roles(&mut tx, actor).await?,
        );
        holder
            .within(&replay.queue)
            .may(Action::Approve { own: false })?;
        if let Some(revision) = replay.revised_as {
            let why = format!("This request is being revised as replay {revision}. Wait for that.");
            return Err(Problem::Conflict(why).into());
        }
        let mut flag = None;
        for author in replay.authors.iter().filter(|_| reason.is_none()) {
            flag = flag.or(flag_if_requester_changed_account(&mut tx, author, &actor.name).await?);
        }
        let given = approvals::add(&mut tx, id, approver, &run.digest, flag.as_deref())
            .await
            .map_err(|error| {
                error.on_constraint("person_approves_once", || {
                    Problem::Conflict(
                        "You have approved this already. It needs another person.".into(),
                    )
                })
            })?;
        let digest = run.digest.clone();
        if let Some(reason) = &reason {
            approvals::break_glass(&mut tx, id, reason).await?;
        }
        if reason.is_some() || given >= i64::from(run.plan.approvers) {
            run.start(&mut tx).await?;
        }
        let action = if reason.is_some() {
            AuditAction::BreakGlass { digest }
        } else {
            AuditAction::Approve { digest, flag }
        };
        audit::record(
            &mut tx,
            actor,
            action,
            &Subject::Replay(id),
            reason.as_deref(),
        )
        .await?;
        commit_and_show(tx, id).await
    }

    /// A second person's look at a replay that broke glass.
    pub async fn review(&self, actor: &Actor, id: ReplayId, reason: &str) -> Result<Replay> {
        let (mut tx, _) =
            lock_for_decision(&self.db, actor, id, |own| Action::Review { own }).await?;
        let reason = text::required("reason", reason)?;
        if !approvals::review(&mut tx, id, accounts::id_of(actor)?).await? {
            return Err(Problem::Conflict("This replay does not wait for a review.".into()).into());
        }
        audit::record(
            &mut tx,
            actor,
            AuditAction::Review {},
            &Subject::Replay(id),
            Some(&reason),
        )
        .await?;
        commit_and_show(tx, id).await
    }
}

/// Gives a warning if the requester of a replay has ever set this approver's roles or password.
async fn flag_if_requester_changed_account(
    db: &mut PgConnection,
    requester: &str,
    approver: &str,
) -> Result<Option<String>> {
    let subject = Subject::Account(approver.into()).to_string();
    let latest = approvals::last_change_to_account(db, requester, &subject).await?;
    Ok(latest.map(|change| {
        let what = audit::summary(
            &change.action,
            &change.detail,
            &subject,
            &format!("account {approver}"),
        );
        format!(
            "The requester, {requester}, {what} on {}.",
            change.at.date()
        )
    }))
}
