//! Bringing a failure to the messages that were stored before it. Intake does the reverse.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::FailureReports;
use crate::{
    Result,
    classes::failures::{self, PendingFailure},
    desk::reclassifying,
    foundation::{periodic, queues},
};

const BATCH: usize = 500;
/// Whoever stores a failure also joins it, unless their process dies first.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);

impl FailureReports {
    pub(crate) async fn join_and_expire(self, stop: CancellationToken) {
        periodic::repeat("join or expire failures", &stop, || self.tidy_failures()).await;
    }

    async fn tidy_failures(&self) -> Result<bool> {
        let abandoned =
            failures::pending(&mut *self.db.read().await?, ABANDONED_AFTER, BATCH as i64).await?;
        self.join(&abandoned).await?;
        let expired = failures::expire(
            &mut *self.db.pool().acquire().await?,
            self.keep_for,
            BATCH as i64,
        )
        .await?;
        Ok(expired > 0 || !abandoned.is_empty())
    }

    /// Gives how many messages changed class.
    pub(super) async fn join(&self, pending: &[PendingFailure]) -> Result<i64> {
        let mut moved = 0;
        for batch in pending.chunks(BATCH) {
            let named = failures::messages_named(&mut *self.db.read().await?, batch).await?;
            for (queue, messages) in named {
                let mut rest = &messages[..];
                while !rest.is_empty() {
                    let mut tx = queues::lock(&self.db, queue).await?;
                    let reclassified = reclassifying::reclassify(
                        &mut tx,
                        &self.keys,
                        queue,
                        &rest[..rest.len().min(BATCH)],
                    )
                    .await?;
                    tx.commit().await?;
                    (rest, moved) = (&rest[reclassified.messages..], moved + reclassified.moved);
                }
            }
            let mut tx = self.db.write().await?;
            failures::mark_joined(&mut tx, batch).await?;
            tx.commit().await?;
        }
        Ok(moved)
    }
}
