//! Bringing a failure to the messages that were stored before it. Intake does the reverse.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::store::failures::{self, Pending};
use crate::{Engine, Result, chore, grouping, queues};

const BATCH: usize = 500;
/// Whoever stores a failure also joins it, unless their process dies first.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);

pub async fn tidy(engine: Engine, stop: CancellationToken) {
    chore::repeat("join or expire failures", &stop, || engine.tidy_failures()).await;
}

impl Engine {
    async fn tidy_failures(&self) -> Result<bool> {
        let abandoned =
            failures::pending(&mut *self.db.read().await?, ABANDONED_AFTER, BATCH as i64).await?;
        self.join(&abandoned).await?;
        let expired = failures::expire(
            &mut *self.db.pool().acquire().await?,
            self.keep_failures_for,
            BATCH as i64,
        )
        .await?;
        Ok(expired > 0 || !abandoned.is_empty())
    }

    /// Gives how many messages changed class.
    pub(super) async fn join(&self, pending: &[Pending]) -> Result<i64> {
        let mut moved = 0;
        for batch in pending.chunks(BATCH) {
            let named = failures::messages_named(&mut *self.db.read().await?, batch).await?;
            for (queue, messages) in named {
                let mut rest = &messages[..];
                while !rest.is_empty() {
                    let mut tx = self.db.write().await?;
                    queues::lock(&mut tx, queue).await?;
                    let refiled = grouping::refile(
                        &mut tx,
                        &self.keys,
                        queue,
                        &rest[..rest.len().min(BATCH)],
                    )
                    .await?;
                    tx.commit().await?;
                    (rest, moved) = (&rest[refiled.messages..], moved + refiled.moved);
                }
            }
            let mut tx = self.db.write().await?;
            failures::mark_joined(&mut tx, batch).await?;
            tx.commit().await?;
        }
        Ok(moved)
    }
}
