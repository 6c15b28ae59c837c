//! The dead-letter queues that Nixie knows, and how well it can see them.

pub mod fields;
mod handles;
mod locking;
mod pointers;
mod protobuf;
mod settings;
mod store;

use std::sync::Arc;

use nixie_aws::queue_name;
use nixie_domain::{Action, Actor, IntakeState, Page, Paging, Queue, Subject};

use self::handles::Clients;
pub use self::{
    handles::QueueHandle,
    locking::{LockedQueue, lock, lock_all, lock_each},
    pointers::{add_pointer, key_pointers, masked_pointers, pointers_by_queue, pointers_of},
    protobuf::ProtobufType,
    settings::{QueueSettings, Staging, Thresholds},
    store::{
        Registered, STALLED_AFTER, health, id_as_typed, id_named, id_of, ids_by_sqs_name, list,
        name_of, names, register, report_health, swept_since,
    },
};
use crate::{Result, foundation::database::Database};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct QueueId(pub i32);

impl From<i32> for QueueId {
    fn from(id: i32) -> Self {
        Self(id)
    }
}

/// Lists queues, and gives the other services a [`QueueHandle`] for each.
#[derive(Clone)]
pub struct Queues {
    db: Database,
    configured: Arc<[QueueHandle]>,
    clients: Arc<Clients>,
}

impl Queues {
    pub async fn list(&self, actor: &Actor, paging: &Paging) -> Result<Page<Queue>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Queues)
            .await?;
        let mut tx = self.db.read().await?;

        let rows = store::list(&mut tx, &scope, paging.after_id()?, paging.rows()?).await?;
        let Page { items, next } = paging.page(rows, |(id, _)| [i64::from(id.0)]);
        let ids = Vec::from_iter(items.iter().map(|(id, _)| id.0));
        let mut pointers = pointers_by_queue(&mut tx, Some(ids.as_slice())).await?;
        let with_settings = |(id, mut queue): (QueueId, Queue)| {
            queue.business_keys = pointers.remove(&id).unwrap_or_default().business_keys;
            match self.settings_of(id) {
                Some(settings) => {
                    (queue.owner, queue.policy) = (settings.owner.clone(), settings.policy)
                }
                None if queue.intake.state == IntakeState::Stalled => {
                    queue.intake.state = IntakeState::Unconfigured
                }
                None => {}
            }
            queue
        };
        Ok(Page {
            items: items.into_iter().map(with_settings).collect(),
            next,
        })
    }

    pub async fn get(&self, actor: &Actor, name: &str) -> Result<Queue> {
        self.db
            .authorize(actor, Action::Read, &Subject::Queue(name.into()))
            .await?;
        let id = id_of(&mut *self.db.read().await?, name).await?;
        Ok(self
            .list(actor, &Paging::new(1, Some((id.0 - 1).to_string())))
            .await?
            .items
            .remove(0))
    }

    /// Each queue's name with its configured source.
    pub async fn sources(&self, actor: &Actor) -> Result<Vec<(String, String)>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Queues)
            .await?;
        let queues = self.configured_in(&scope);
        let sources = queues.filter_map(|QueueHandle { settings, .. }| {
            let source = queue_name(settings.source.as_ref()?);
            Some((settings.name.clone(), source.into()))
        });
        Ok(sources.collect())
    }
}
