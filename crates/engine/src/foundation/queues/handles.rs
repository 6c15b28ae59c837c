//! A queue's settings, with the AWS client that reaches its region and account.

use std::{collections::HashMap, sync::Arc};

use nixie_aws::{Aws, AwsLocation};
use sqlx::PgConnection;
use tokio::sync::Mutex;

use super::{QueueId, Queues, settings::QueueSettings, store};
use crate::{
    Result,
    foundation::{access::Scope, database::Database},
};

#[derive(Clone)]
pub struct QueueHandle {
    pub id: QueueId,
    pub settings: Arc<QueueSettings>,
    pub aws: Aws,
}

/// Queues in one location share a client, and so a role's credentials and the connections.
pub struct Clients {
    home: Aws,
    by_location: Mutex<HashMap<AwsLocation, Aws>>,
}

impl Clients {
    async fn handle(&self, id: QueueId, settings: QueueSettings) -> QueueHandle {
        let (mut clients, location) = (self.by_location.lock().await, &settings.location);
        if !clients.contains_key(location) {
            clients.insert(location.clone(), self.home.at(location).await);
        }
        QueueHandle {
            id,
            aws: clients[location].clone(),
            settings: Arc::new(settings),
        }
    }
}

impl Queues {
    pub(crate) async fn new(
        db: Database,
        home: Aws,
        registered: Vec<(QueueId, QueueSettings)>,
    ) -> Self {
        let (clients, mut configured) = (
            Clients {
                home,
                by_location: Mutex::default(),
            },
            vec![],
        );
        for (id, settings) in registered {
            configured.push(clients.handle(id, settings).await);
        }
        Self {
            db,
            configured: configured.into(),
            clients: Arc::new(clients),
        }
    }

    /// The queues in this process's config.
    pub(crate) fn configured(&self) -> &[QueueHandle] {
        &self.configured
    }

    pub(crate) fn configured_in(&self, scope: &Scope) -> impl Iterator<Item = &QueueHandle> {
        self.configured
            .iter()
            .filter(|queue| scope.includes(&queue.settings.name))
    }

    pub(crate) fn find_configured(&self, id: QueueId) -> Option<&QueueHandle> {
        self.configured.iter().find(|queue| queue.id == id)
    }

    pub(crate) fn settings_of(&self, id: QueueId) -> Option<&QueueSettings> {
        Some(&self.find_configured(id)?.settings)
    }

    /// A queue that has left the config keeps its messages, and they can still go back to their sources.
    pub(crate) async fn handle(&self, db: &mut PgConnection, id: QueueId) -> Result<QueueHandle> {
        Ok(match self.find_configured(id) {
            Some(queue) => queue.clone(),
            None => {
                self.clients
                    .handle(id, store::last_settings(db, id).await?)
                    .await
            }
        })
    }
}
