//! From a request to a frozen plan.

mod cautions;
mod draft;
mod edits;
mod routing;
mod spread;

use nixie_domain::{
    Action, Actor, Caution, Control, Deed, Preview, Problem, Replay, ReplayId, ReplayRequest,
    ReplayState, Selection, count, number,
};
use nixie_letters::Letter;

pub use self::routing::Route;
pub(super) use self::{
    draft::{Draft, Entry},
    edits::{content, difference},
};
use super::{
    store::{self, plans, redrives, views},
    subject,
};
use crate::{Engine, Result, accounts, audit, aws::queue_name, queues, text};

impl Engine {
    pub async fn preview_replay(&self, actor: &Actor, request: &ReplayRequest) -> Result<Preview> {
        self.db
            .authorize(actor, Action::RequestReplay, "replays")
            .await?;
        let draft = self.draft(actor, request, None).await?;
        let settings = &draft.settings;
        let mut tx = self.db.read().await?;
        let mut approvers =
            accounts::allowed_in(&mut tx, Action::Approve { own: false }, &settings.name).await?;
        approvers.retain(|name| *name != actor.name);
        Ok(Preview {
            queue: settings.name.clone(),
            classes: views::class_shares(&mut tx, &draft.classes).await?,
            approvers,
            policy: settings.policy,
            capacity: settings.capacity,
            other_destinations: routing::choices(settings)
                .map(|(name, ..)| name.into())
                .collect(),
            staging: settings
                .staging
                .as_ref()
                .map(|staging| queue_name(&staging.url).into()),
            through: draft.through,
            kinds: draft.kinds,
            edited_before: draft.edited_before,
            editable: draft.editable,
            differences: draft.differences,
            plan: draft.plan,
        })
    }

    pub async fn request_replay(&self, actor: &Actor, request: &ReplayRequest) -> Result<Replay> {
        self.db
            .authorize(actor, Action::RequestReplay, "replays")
            .await?;
        let reason = text::required("reason", &request.reason)?;
        if !request.cause_fixed || !request.consumer_idempotent {
            let why = "A replay needs your word that the cause is fixed (cause_fixed) and that the consumer is \
                       idempotent (consumer_idempotent).";
            return Err(Problem::invalid(why).into());
        }
        let mut new_edits = vec![];
        let replay = match self.draft(actor, request, Some(&mut new_edits)).await {
            Ok(draft) => self.freeze(actor, request, draft, &reason).await,
            Err(error) => Err(error),
        };
        if replay.is_err() && !new_edits.is_empty() {
            store::edits::drop_unused(&mut *self.db.pool().acquire().await?, &new_edits).await?;
        }
        replay
    }

    async fn freeze(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        draft: Draft,
        reason: &str,
    ) -> Result<Replay> {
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

        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, draft.queue).await?;
        let id = plans::insert(
            &mut tx,
            &draft,
            accounts::id_of(actor)?,
            reason,
            self.request_expiry,
        )
        .await?;
        if draft.plan.native
            && let Some(obstacle) = redrives::obstacle(&mut tx, draft.queue, id).await?
        {
            return Err(Problem::Conflict(obstacle).into());
        }
        let digest = plans::digest(&mut tx, id).await?;
        let asked = ReplayRequest {
            selection: Selection::default(),
            ..request.clone()
        };
        let asked = Letter {
            body: serde_json::to_string(&asked).expect("a request encodes"),
            ..Letter::default()
        };
        plans::seal(&mut tx, id, &digest, &self.keys.seal(&subject(id), &asked)).await?;
        let deed = Deed::Request {
            queue: draft.settings.name.clone(),
            messages: draft.plan.total(),
            digest,
            plan_digest: audit::plan_digest(&mut tx, id).await?,
        };
        audit::record(&mut tx, actor, deed, &subject(id), Some(reason)).await?;
        let replay = views::replay(&mut tx, id).await?;
        tx.commit().await?;
        Ok(replay)
    }

    /// A changed plan is a new plan: this cancels a pending request, and asks again without some of its messages.
    pub async fn revise_replay(
        &self,
        actor: &Actor,
        id: ReplayId,
        leave_out: Caution,
    ) -> Result<Replay> {
        self.db
            .authorize(actor, Action::RequestReplay, &subject(id))
            .await?;
        let (mut tx, mut run) = self
            .decide(actor, id, |own| Control::Cancel.action(own))
            .await?;
        let warning = run
            .plan
            .warnings
            .iter()
            .find(|warning| warning.caution == leave_out && !warning.left_out);
        let asked = plans::request(&mut tx, id)
            .await?
            .filter(|_| run.state == ReplayState::Pending && !run.plan.native);
        let why = match (asked, warning) {
            (None, _) => {
                "Only a request for a staged replay that still waits for approval can be revised."
            }
            (_, None) => "This plan has no such warning.",
            (_, Some(warning)) if warning.messages == run.plan.total() => {
                "That would leave nothing. Cancel the replay instead."
            }
            (Some(asked), _) => {
                let mut request: ReplayRequest = serde_json::from_str(&self.keys.open(asked)?.body)
                    .map_err(|_| Problem::Internal)?;
                request.selection.replay = Some(id);
                request.leave_out.push(leave_out);
                let status = format!(
                    "Cancelled by {}, to ask again with fewer messages.",
                    actor.name
                );
                run.cancel(&mut tx, actor, &status, Some(&status)).await?;
                tx.commit().await?;
                let failed = |error| {
                    let why = Problem::from(error);
                    Problem::Conflict(format!(
                        "Replay {id} is cancelled and its messages are parked, but the new request failed. {why}"
                    ))
                };
                return Ok(self.request_replay(actor, &request).await.map_err(failed)?);
            }
        };
        Err(Problem::Conflict(why.into()).into())
    }
}
