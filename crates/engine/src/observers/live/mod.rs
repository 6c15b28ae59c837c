//! Noticing change. Each process polls Postgres for all of its listeners, and so sees what any process did.

mod store;

use std::sync::Arc;

use nixie_domain::{Action, Actor, LiveUpdate, MAX_PAGE_SIZE, ReplayProgress, Subject, Tally};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    foundation::{access::Scope, database::Database, periodic, queues},
    replays::store::views,
};

#[derive(Clone, Default, PartialEq)]
pub enum LiveState {
    /// Nobody has been listening.
    #[default]
    Unknown,
    Latest(Arc<LiveUpdate>),
    /// This process is stopping.
    Over,
}

/// Tells listeners when anything that a page shows has changed.
#[derive(Clone)]
pub struct Live {
    pub(crate) db: Database,
    pub(crate) state: watch::Sender<LiveState>,
}

impl Live {
    pub(crate) async fn run(self, stop: CancellationToken) {
        periodic::repeat("look for changes", &stop, || self.poll()).await;
        self.state.send_replace(LiveState::Over);
    }

    /// A pulse is of every queue, so a listener is given only what [`LiveUpdate::seen_by`] leaves.
    pub async fn listen(&self, actor: &Actor) -> Result<watch::Receiver<LiveState>> {
        self.db
            .authorize(actor, Action::Read, &Subject::Events)
            .await?;
        Ok(self.state.subscribe())
    }

    async fn poll(&self) -> Result<bool> {
        let state = match self.state.receiver_count() {
            0 => LiveState::Unknown,
            _ => LiveState::Latest(Arc::new(self.pulse().await?)),
        };
        self.state
            .send_if_modified(|latest| std::mem::replace(latest, state) != *latest);
        Ok(false)
    }

    async fn pulse(&self) -> Result<LiveUpdate> {
        let mut tx = self.db.read().await?;
        let queues = queues::list(&mut tx, &Scope::everything(), None, MAX_PAGE_SIZE)
            .await?
            .into_iter();
        let running = views::running(&mut tx, &Scope::everything())
            .await?
            .into_iter();
        Ok(LiveUpdate {
            revision: store::revision(&mut tx).await?,
            queues: queues
                .map(|(_, queue)| Tally {
                    queue: queue.name,
                    counts: queue.counts,
                })
                .collect(),
            replays: running
                .map(|replay| ReplayProgress {
                    id: replay.id,
                    queue: replay.queue,
                    stage: replay.stage,
                    counts: replay.counts,
                })
                .collect(),
        })
    }
}
