//! From a request to a frozen plan.

mod canary_order;
mod draft;
mod earlier;
mod editing;
mod preparing;
mod revising;
mod routing;
mod store;
mod warnings;

use std::sync::Arc;

use nixie_aws::queue_name;
use nixie_domain::{
    Action, Actor, AuditAction, Plan, Preview, Problem, Replay, ReplayId, ReplayRequest,
    ReplayState, Selection, Subject, count, number,
};
use tracing::Instrument;

pub use self::routing::{max_receives, watch_seconds};
use self::{draft::Draft, preparing::Preparation, store::freezing};
use crate::{
    Result,
    classes::triage::store::classes,
    foundation::{
        accounts, audit,
        database::Database,
        keys::Keyring,
        queues::{self, LockedQueue, Queues},
        text,
    },
    messages::search::Search,
    replays::store::{edits, leases, plans, runs, views},
};

/// Previews, requests and revises replays.
#[derive(Clone)]
pub struct Plans {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
    pub(crate) search: Search,
    pub(crate) request_expiry: time::Duration,
}

/// Where a request comes from.
struct Lineage {
    /// The pending request that it replaces, with that one's plan.
    revises: Option<(ReplayId, Plan)>,
    /// Whoever wrote what it takes over.
    authors: Vec<i64>,
}

impl Plans {
    pub async fn preview(&self, actor: &Actor, request: &ReplayRequest) -> Result<Preview> {
        self.db
            .authorize(actor, request.action(), &Subject::Replays)
            .await?;
        let (request, authors) = self.with_inherited(actor, request).await?;
        let draft = self.draft(actor, &request, None, None).await?;
        let settings = &draft.settings;
        let mut tx = self.db.read().await?;
        let mut approvers =
            accounts::allowed_in(&mut tx, Action::Approve { own: false }, &settings.name).await?;
        let authors = accounts::names_of(&mut tx, &authors).await?;
        approvers.retain(|name| *name != actor.name && !authors.contains(name));
        Ok(Preview {
            queue: settings.name.clone(),
            classes: classes::class_shares(&mut tx, &draft.classes).await?,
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

    pub async fn request(&self, actor: &Actor, request: &ReplayRequest) -> Result<Replay> {
        self.db
            .authorize(actor, request.action(), &Subject::Replays)
            .await?;
        let (request, authors) = self.with_inherited(actor, request).await?;
        self.make_request(
            actor,
            &request,
            Lineage {
                revises: None,
                authors,
            },
        )
        .await
    }

    /// On a task of its own, so that a plan is finished even if its caller hangs up.
    async fn make_request(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        lineage: Lineage,
    ) -> Result<Replay> {
        let (service, actor, request) = (self.clone(), actor.clone(), request.clone());
        let making = async move { service.draft_and_freeze(&actor, &request, lineage).await };
        let made = tokio::spawn(making.in_current_span()).await;
        made.map_err(|_| Problem::Internal)?
    }

    async fn draft_and_freeze(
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
        let replay = match self
            .draft(actor, request, revises, Some(&mut new_edits))
            .await
        {
            Ok(draft) => self.freeze(actor, request, draft, lineage, &reason).await,
            Err(error) => Err(error),
        };
        if replay.is_err() && !new_edits.is_empty() {
            edits::drop_unused(&mut *self.db.pool().acquire().await?, &new_edits).await?;
        }
        replay
    }

    async fn freeze(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        mut draft: Draft,
        lineage: Lineage,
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

        let mut tx = queues::lock(&self.db, draft.queue).await?;
        let mut revises = None;
        if let Some((old, plan)) = &lineage.revises {
            let run = runs::lock_in(&mut tx, *old).await?;
            run.check_can_be_revised(&mut tx, actor).await?;
            revising::keep_omissions(&mut draft.plan, plan);
            revises = Some(*old);
        }
        let id = freezing::insert(
            &mut tx,
            &draft,
            accounts::id_of(actor)?,
            reason,
            self.request_expiry,
        )
        .await?;
        let lease = freezing::begin(&mut tx, id, revises, &lineage.authors).await?;
        let preparation = Preparation {
            service: self,
            draft: &draft,
            lease,
            revises,
        };
        let replay = tokio::select! {
            replay = self.prepare(tx, &preparation, actor, request, reason) => replay,
            never = leases::keep(&self.db, lease) => match never {},
        };
        if let Err(cause) = &replay {
            preparation.give_up(cause).await;
        }
        replay
    }

    /// Writes the plan. Its last transaction makes the request, and ends the one that it replaces.
    async fn prepare(
        &self,
        tx: LockedQueue,
        preparation: &Preparation<'_>,
        actor: &Actor,
        request: &ReplayRequest,
        reason: &str,
    ) -> Result<Replay> {
        let (draft, id) = (preparation.draft, preparation.lease.replay);
        let (mut tx, digest) = preparation.write(tx).await?;
        // The selection and the reason are stored elsewhere, and a sealed copy would be out of an erasure's reach.
        let asked = ReplayRequest {
            selection: Selection::default(),
            reason: String::new(),
            ..request.clone()
        };
        freezing::seal(
            &mut tx,
            id,
            &digest,
            &earlier::seal(&self.keys, &Subject::Replay(id).to_string(), &asked),
        )
        .await?;
        if let Some(old) = preparation.revises {
            let status = format!("Revised by {}, to leave more out.", actor.name);
            let mut run = runs::lock_in(&mut tx, old).await?;
            run.enter(&mut tx, ReplayState::Cancelled, Some(&status))
                .await?;
            audit::record(
                &mut tx,
                actor,
                AuditAction::Revise { into: id },
                &Subject::Replay(old),
                None,
            )
            .await?;
        }
        let replay = views::replay(&mut tx, id).await?;
        let mut earlier_authors = replay.authors.clone();
        earlier_authors.retain(|name| *name != replay.requester);
        earlier_authors.sort();
        let action = AuditAction::Request {
            queue: draft.settings.name.clone(),
            messages: draft.plan.total(),
            digest,
            plan_digest: plans::plan_digest(&mut tx, id).await?,
            earlier_authors,
        };
        audit::record(&mut tx, actor, action, &Subject::Replay(id), Some(reason)).await?;
        tx.commit().await?;
        Ok(replay)
    }
}
