//! The dead-letter queues that Nixie knows, and how well it can see them.

mod store;

use std::sync::Arc;

use nixie_domain::{Action, Actor, IntakeState, Page, Paging, Queue};

pub(crate) use self::store::{health, id_named, lock, name_of, report_health};
use crate::{Database, Engine, Result};

pub struct QueueSettings {
    /// The queue's identity in the database.
    pub name: String,
    pub url: String,
    pub owner: Option<String>,
    /// Where messages that name no source go back to.
    pub source: Option<String>,
    /// JSON Pointers into the payload.
    pub business_keys: Vec<String>,
}

/// A queue in this process's configuration.
#[derive(Clone)]
pub(crate) struct Watched {
    pub id: i32,
    pub settings: Arc<QueueSettings>,
}

pub(crate) async fn register(db: &Database, queues: Vec<QueueSettings>) -> Result<Vec<Watched>> {
    let mut db = db.pool().acquire().await?;
    let mut watched = vec![];
    for settings in queues {
        let id = store::register(&mut db, &settings.name, &settings.url).await?;
        watched.push(Watched {
            id,
            settings: Arc::new(settings),
        });
    }
    Ok(watched)
}

impl Engine {
    pub async fn queues(&self, actor: &Actor, paging: &Paging) -> Result<Page<Queue>> {
        self.db.authorize(actor, Action::Read, "queues").await?;
        let rows = store::list(
            &mut *self.db.read().await?,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let Page { items, next } = paging.page(rows, |(id, _)| [i64::from(*id)]);
        let with_settings = |(id, mut queue): (i32, Queue)| {
            match self.settings_of(id) {
                Some(settings) => queue.owner.clone_from(&settings.owner),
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

    pub(crate) fn settings_of(&self, queue: i32) -> Option<&QueueSettings> {
        self.watched
            .iter()
            .find(|watched| watched.id == queue)
            .map(|watched| &*watched.settings)
    }
}
