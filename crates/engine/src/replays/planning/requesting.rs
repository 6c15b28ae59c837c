//! The requester's side of a plan: storing its draft, preparing it, and waiting for whoever finishes it.

use std::time::Duration;

use nixie_domain::{
    Actor, Problem, Replay, ReplayId, ReplayRequest, ReplayState, Selection, Subject, count, number,
};
use tokio::time::{Instant, sleep};
use tracing::Instrument;

use super::{
    Lineage, Plans,
    draft::Draft,
    earlier,
    preparing::{self, Step},
    revising,
    store::{freezing, parts},
};
use crate::{
    Error, Result,
    foundation::{
        accounts,
        queues::{self, QueueId},
        text,
    },
    replays::{
        aftermath::BETWEEN_CHUNKS,
        store::{
            edits,
            leases::{self, Lease},
            redrives, restores, runs, views,
        },
    },
};

/// A replay of this size updates the statistics. Otherwise Postgres expects one row, and reads all to find a send.
const SKEWS_STATISTICS: usize = 1000;
/// How long a requester waits for a worker to finish the plan.
const PATIENCE: Duration = Duration::from_mins(5);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// A new replay, whose first transaction is still open.
struct Begun {
    step: Step,
    lease: Lease,
    queue: QueueId,
    messages: usize,
}

impl Plans {
    /// On a task of its own, so that a plan is finished even if its caller hangs up.
    pub(super) async fn make_request(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        lineage: Lineage,
    ) -> Result<Replay> {
        let (service, actor, request) = (self.clone(), actor.clone(), request.clone());
        let making = async move { service.draft_and_prepare(&actor, &request, lineage).await };
        let made = tokio::spawn(making.in_current_span()).await;
        made.map_err(|_| Problem::Internal)?
    }

    async fn draft_and_prepare(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        lineage: Lineage,
    ) -> Result<Replay> {
        let reason = text::required("reason", &request.reason)?;
        if !request.cause_fixed || !request.consumer_idempotent {
            let why = "A replay needs your word that the cause is fixed (cause_fixed) and that the consumer is \
                       idempotent (consumer_idempotent).";
            return Err(Problem::invalid(why).into());
        }
        let mut new_edits = vec![];
        let revises = lineage.revises.as_ref().map(|(id, _)| *id);
        let begun = match self
            .draft(actor, request, revises, Some(&mut new_edits))
            .await
        {
            Ok(draft) => self.begin(actor, request, draft, lineage, &reason).await,
            Err(error) => Err(error),
        };
        if begun.is_err() && !new_edits.is_empty() {
            edits::drop_unused(&mut *self.db.pool().acquire().await?, &new_edits).await?;
        }
        let begun = begun?;

        // From here on the replay may exist whatever fails, so only its stored state gives the answer.
        let (lease, queue) = (begun.lease, begun.queue);
        let prepared = tokio::select! {
            prepared = self.prepare(begun) => prepared,
            never = leases::keep(&self.db, lease) => match never {},
        };
        if let Err(cause) = &prepared
            && let Err(error) = self.let_go(queue, lease, cause).await
        {
            tracing::warn!(replay = %lease.replay, %error, "a worker takes a plan over when its lease ends");
        }
        match (self.outcome(lease.replay).await, prepared) {
            (Err(Error::Refused(Problem::NotFound(_))), Err(cause)) => Err(cause),
            (outcome, _) => outcome,
        }
    }

    /// Stores the draft and takes the first step, in one transaction that locks the queue only once the parts are in.
    async fn begin(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        mut draft: Draft,
        lineage: Lineage,
        reason: &str,
    ) -> Result<Begun> {
        self.check_draft(request, &draft).await?;
        let mut tx = self.db.write().await?;
        parts::add_all(&mut tx, &draft).await?;

        let mut tx = queues::lock_each(tx, [draft.queue]).await?;
        if restores::mark_of(&mut tx, draft.queue).await? != draft.restored_at {
            let why = "A restore of the database has just been noticed or lifted. Nothing was requested. Look again.";
            return Err(Problem::Conflict(why.into()).into());
        }
        let mut revises = None;
        if let Some((old, plan)) = &lineage.revises {
            let run = runs::lock_in(&mut tx, *old).await?;
            run.check_can_be_revised(&mut tx, actor).await?;
            revising::keep_omissions(&mut draft.plan, plan);
            revises = Some(*old);
        }
        let requester = accounts::id_of(actor)?;
        let id = freezing::insert(&mut tx, &draft, requester, reason, self.request_expiry).await?;
        parts::give_to(&mut tx, id).await?;
        // The selection and the reason are stored elsewhere, and a sealed copy would be out of an erasure's reach.
        let asked = ReplayRequest {
            selection: Selection::default(),
            reason: String::new(),
            ..request.clone()
        };
        let asked = earlier::seal(&self.keys, &Subject::Replay(id).to_string(), &asked);
        let lease = freezing::begin(
            &mut tx,
            id,
            revises,
            &lineage.authors,
            &actor.credential,
            &asked,
        )
        .await?;
        let run = runs::lock_in(&mut tx, id).await?;
        Ok(Begun {
            step: preparing::step(&self.db, tx, run, lease).await?,
            lease,
            queue: draft.queue,
            messages: draft.entries.len(),
        })
    }

    async fn check_draft(&self, request: &ReplayRequest, draft: &Draft) -> Result<()> {
        if draft.entries.is_empty() {
            let chosen = draft
                .plan
                .warnings
                .iter()
                .filter(|warning| warning.left_out)
                .map(|warning| warning.words());
            let reasons: Vec<_> = draft
                .plan
                .left_out
                .iter()
                .map(|out| out.words())
                .chain(chosen)
                .collect();
            return Err(Problem::Invalid(format!(
                "Nothing is left to replay. {}",
                reasons.join(" ")
            ))
            .into());
        }
        if let Some(why) = draft.plan.missing_choice() {
            return Err(Problem::Invalid(why).into());
        }
        let total = draft.plan.total();
        if let Some(most) = request.at_most.filter(|&most| total > most) {
            let why = format!(
                "The selection has grown from {} to {}. Nothing was requested. Look at it again.",
                number(most),
                count(total, "message")
            );
            return Err(Problem::Conflict(why).into());
        }
        if let Some(objection) = draft.settings.policy.objection_to(&draft.plan) {
            return Err(Problem::Invalid(objection).into());
        }
        if draft.plan.native {
            let mut tx = self.db.read().await?;
            if let Some(obstacle) = redrives::obstacle(&mut tx, draft.queue, None).await? {
                return Err(Problem::Conflict(obstacle).into());
            }
        }
        Ok(())
    }

    async fn prepare(&self, begun: Begun) -> Result<()> {
        let Step { tx, mut is_last } = begun.step;
        tx.commit().await?;
        if begun.messages >= SKEWS_STATISTICS {
            freezing::update_statistics(&mut *self.db.pool().acquire().await?).await?;
        }
        while !is_last {
            sleep(BETWEEN_CHUNKS).await;
            let (tx, run) = preparing::lock(&self.db, begun.lease).await?;
            let step = preparing::step(&self.db, tx, run, begun.lease).await?;
            is_last = step.is_last;
            step.tx.commit().await?;
        }
        Ok(())
    }

    /// Undoes the plan after a conflict, and leaves it to a worker after a fault.
    async fn let_go(&self, queue: QueueId, lease: Lease, cause: &Error) -> Result<()> {
        if let Error::Refused(Problem::Conflict(why)) = cause {
            return preparing::undo(&self.db, lease, why).await;
        }
        tracing::warn!(replay = %lease.replay, error = %cause, "a plan is left to a worker");
        // Taking the lock also waits out a commit whose answer was lost.
        let mut tx = queues::lock(&self.db, queue).await?;
        leases::release(&mut tx, lease, Some(Duration::ZERO)).await?;
        tx.commit().await
    }

    /// Past its patience this gives the replay as it is. An error would let a repeat of the request act again.
    async fn outcome(&self, id: ReplayId) -> Result<Replay> {
        let deadline = Instant::now() + PATIENCE;
        let mut last_seen = None;
        loop {
            let look = async { views::replay(&mut *self.db.read().await?, id).await };
            let unfinished = match look.await {
                Ok(replay) if !replay.digest.is_empty() => return Ok(replay),
                Ok(replay) if replay.state == ReplayState::Preparing => Ok(replay),
                Ok(replay) => {
                    let status = replay.status.unwrap_or_default();
                    let why = format!(
                        "Replay {id} was cancelled while its plan was being prepared. {status}"
                    );
                    return Err(Problem::Conflict(why).into());
                }
                Err(fault @ Error::Database(_)) => last_seen.ok_or(fault),
                Err(error) => return Err(error),
            };
            if Instant::now() >= deadline {
                return unfinished;
            }
            last_seen = unfinished.ok();
            sleep(LOOK_EVERY).await;
        }
    }
}
