//! Noticing change. Each process polls Postgres for all of its listeners, and so sees what any process did.

mod store;

use std::sync::Arc;

use nixie_domain::{Action, Actor, MAX_PAGE_SIZE, Pulse, ReplayProgress, Tally};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Engine, Result, chore, queues, replays};

#[derive(Clone, Default, PartialEq)]
pub enum Beat {
    /// Nobody has been listening.
    #[default]
    Unknown,
    Latest(Arc<Pulse>),
    /// This process is stopping.
    Over,
}

pub async fn run(engine: Engine, stop: CancellationToken) {
    chore::repeat("look for changes", &stop, || engine.take_pulse()).await;
    engine.beat.send_replace(Beat::Over);
}

impl Engine {
    /// A pulse is of every queue, so a listener is given only what [`Pulse::seen_by`] leaves.
    pub async fn listen(&self, actor: &Actor) -> Result<watch::Receiver<Beat>> {
        self.db.authorize(actor, Action::Read, "events").await?;
        Ok(self.beat.subscribe())
    }

    async fn take_pulse(&self) -> Result<bool> {
        let beat = match self.beat.receiver_count() {
            0 => Beat::Unknown,
            _ => Beat::Latest(Arc::new(self.pulse().await?)),
        };
        self.beat
            .send_if_modified(|latest| std::mem::replace(latest, beat) != *latest);
        Ok(false)
    }

    async fn pulse(&self) -> Result<Pulse> {
        let mut tx = self.db.read().await?;
        let queues = queues::list(&mut tx, None, None, MAX_PAGE_SIZE)
            .await?
            .into_iter();
        let running = replays::running(&mut tx).await?.into_iter();
        Ok(Pulse {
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
