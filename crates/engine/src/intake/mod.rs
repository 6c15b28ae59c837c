//! Moves dead letters from SQS into Postgres: receive, commit, and only then delete.

mod arrival;
mod health;
mod store;
mod worker;

use std::collections::HashSet;

use self::arrival::Arrival;
pub(crate) use self::worker::run;
use crate::{Engine, Result, queues, replays};

impl Engine {
    /// Commits the arrivals that are new to `queue`. Calling it again with the same ones changes nothing.
    async fn take_in(&self, queue: i32, arrivals: &[&Arrival]) -> Result<()> {
        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, queue).await?;
        let mut seen: HashSet<_> = store::known(&mut tx, queue, arrivals)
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
        let returns = replays::recognise(&mut tx, queue, &clues).await?;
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
