//! Brings dead letters from SQS into Postgres. Nothing is deleted before it is committed.

mod arrival;
mod copies;
mod copying;
mod health;
mod moving;
mod store;
mod sweep;

use std::collections::HashSet;

use nixie_domain::IntakeMode;
use tokio_util::sync::CancellationToken;

use self::arrival::Arrival;
pub(crate) use self::{copies::swept_since, sweep::Sweep};
use crate::{
    Engine, Result,
    queues::{self, Watched},
    replays,
};

pub async fn run(engine: Engine, queue: Watched, stop: CancellationToken) {
    match queue.settings.intake {
        IntakeMode::Move => moving::run(engine, queue, stop).await,
        IntakeMode::Copy => copying::run(engine, queue, stop).await,
    }
}

impl Engine {
    /// Commits the arrivals that are new to `queue`. Calling it again with the same ones changes nothing.
    async fn take_in(&self, queue: i32, arrivals: &[&Arrival]) -> Result<()> {
        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, queue).await?;
        let ids: Vec<_> = arrivals
            .iter()
            .map(|arrival| arrival.sealed.sqs_message_id.clone())
            .collect();
        let mut seen: HashSet<_> = store::known(&mut tx, queue, &ids)
            .await?
            .into_iter()
            .collect();
        let fresh = arrivals
            .iter()
            .filter(|arrival| seen.insert(arrival.sealed.sqs_message_id.clone()));
        let fresh: Vec<&Arrival> = fresh.copied().collect();
        if fresh.is_empty() {
            return Ok(());
        }

        let clues: Vec<_> = fresh.iter().map(|arrival| &arrival.clues).collect();
        let returns = replays::recognise(&mut tx, queue, &clues, false).await?;
        store::insert(&mut tx, queue, &fresh, &returns).await?;
        replays::halt_past_tolerance(&mut tx, &returns).await?;
        tx.commit().await?;
        tracing::debug!(
            queue,
            taken_in = fresh.len(),
            came_back = returns.iter().flatten().count(),
            "committed"
        );
        Ok(())
    }
}
