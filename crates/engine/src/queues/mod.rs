//! The dead-letter queues that Nixie knows, and how well it can see them.

mod configuration;
mod settings;
mod store;

use std::sync::Arc;

use nixie_domain::{Action, Actor, Deed, IntakeMode, IntakeState, Page, Paging, Queue};
use sqlx::PgConnection;

pub use self::settings::{QueueSettings, Staging};
pub(crate) use self::store::{
    STALLED_AFTER, health, id_as_typed, id_named, id_of, in_sqs_as, list, lock, lock_all,
    lock_each, name_of, named_or_seen, names, report_health, scope, seen_by,
};
use crate::{AwsLocation, Database, Engine, Result, audit, aws::queue_name, failures, grouping};

/// A queue in this process's configuration.
#[derive(Clone)]
pub(crate) struct Watched {
    pub id: i32,
    pub settings: Arc<QueueSettings>,
}

pub(crate) async fn register(db: &Database, queues: Vec<QueueSettings>) -> Result<Vec<Watched>> {
    let mut watched = vec![];
    for settings in queues {
        let mut tx = db.write().await?;
        let store::Registered {
            id,
            outdated,
            has_new_policy,
        } = store::register(&mut tx, &settings).await?;
        if outdated {
            grouping::start_regrouping(&mut tx, id).await?;
        }
        failures::register_log_groups(&mut tx, id, &settings.log_groups).await?;
        if has_new_policy {
            let deed = Deed::SetPolicy {
                policy: settings.policy,
                retention: settings.retention,
            };
            audit::record(
                &mut tx,
                &Actor::worker(),
                deed,
                &format!("queue/{}", settings.name),
                None,
            )
            .await?;
        }
        tx.commit().await?;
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
        let mut tx = self.db.read().await?;
        let scope = seen_by(&mut tx, actor).await?;
        let rows = store::list(
            &mut tx,
            scope.as_deref(),
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let Page { items, next } = paging.page(rows, |(id, _)| [i64::from(*id)]);
        let with_settings = |(id, mut queue): (i32, Queue)| {
            match self.settings_of(id) {
                Some(settings) => {
                    (queue.owner, queue.business_keys, queue.policy) = (
                        settings.owner.clone(),
                        settings.business_keys.clone(),
                        settings.policy,
                    )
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

    pub async fn queue(&self, actor: &Actor, name: &str) -> Result<Queue> {
        self.db
            .authorize(actor, Action::Read, &format!("queue/{name}"))
            .await?;
        let id = id_of(&mut *self.db.read().await?, name).await?;
        Ok(self
            .queues(actor, &Paging::new(1, Some((id - 1).to_string())))
            .await?
            .items
            .remove(0))
    }

    /// Each queue's name with a source of it: the configured one, and those that recent messages name.
    pub async fn sources(&self, actor: &Actor) -> Result<Vec<(String, String)>> {
        self.db.authorize(actor, Action::Read, "queues").await?;
        let mut sources = store::sources_seen(&mut *self.db.read().await?).await?;
        sources.extend(self.watched.iter().filter_map(|Watched { settings, .. }| {
            Some((
                settings.name.clone(),
                queue_name(settings.source.as_ref()?).into(),
            ))
        }));
        sources.retain(|(queue, _)| actor.sees(queue));
        sources.sort();
        sources.dedup();
        Ok(sources)
    }

    /// This engine, with its AWS calls made in the queue's region and under its role.
    pub(crate) async fn for_queue(&self, db: &mut PgConnection, queue: i32) -> Result<Self> {
        Ok(match self.settings_of(queue) {
            Some(settings) => self.at(&settings.place).await,
            None => self.at(&store::place(db, queue).await?).await,
        })
    }

    pub(crate) async fn at(&self, place: &AwsLocation) -> Self {
        // Kept, so that a role's credentials and the connections are too.
        let mut places = self.places.lock().await;
        if !places.contains_key(place) {
            places.insert(place.clone(), self.aws.at(place).await);
        }
        Self {
            aws: places[place].clone(),
            ..self.clone()
        }
    }

    pub(crate) fn settings_of(&self, queue: i32) -> Option<&Arc<QueueSettings>> {
        self.watched
            .iter()
            .find(|watched| watched.id == queue)
            .map(|watched| &watched.settings)
    }

    /// A queue that has left the config keeps its messages, and they can still go back to their sources.
    pub(crate) async fn settings_or_defaults(
        &self,
        db: &mut PgConnection,
        queue: i32,
    ) -> Result<Arc<QueueSettings>> {
        if let Some(settings) = self.settings_of(queue) {
            return Ok(settings.clone());
        }
        let url = health(db, queue).await?.0;
        let plain = QueueSettings::new(name_of(db, queue).await?, url, IntakeMode::Move);
        Ok(Arc::new(QueueSettings {
            policy: store::policy(db, queue).await?,
            ..plain
        }))
    }
}
