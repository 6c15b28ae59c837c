//! From a request to a frozen plan.

mod admission;
mod canary_order;
mod defaults;
mod draft;
mod earlier;
mod editing;
mod forms;
mod known_shapes;
mod object_checks;
pub(super) mod preparing;
mod rehearsal;
mod requesting;
mod revising;
mod routing;
mod shapes;
mod store;
mod warnings;

use std::sync::Arc;

use nixie_aws::queue_name;
use nixie_domain::{Action, Actor, Plan, Preview, Replay, ReplayId, ReplayRequest, Subject};

pub use self::routing::{max_receives, watch_seconds};
use crate::{
    Result,
    classes::triage::store::classes,
    foundation::{accounts, database::Database, keys::Keyring, queues::Queues},
    messages::search::Search,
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
        let example = draft.plan.unsure.map(|unsure| unsure.example);
        let example = example.or(draft.first_unsure);
        Ok(Preview {
            forms: self.forms_of(&mut tx, draft.queue, example).await?,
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
}
