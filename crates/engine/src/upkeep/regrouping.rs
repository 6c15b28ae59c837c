//! Going through a queue's stored messages again, after its rules or the way that it is read have changed.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::remasking;
use crate::{
    Result,
    classes::grouping::store::{arrivals, outdated_titles, regroupings, successions},
    desk::reclassifying::{self, REGROUPING_BATCH},
    foundation::{database::Database, keys::Keyring, periodic, queues},
};

/// Carries on the regroupings that have been started.
#[derive(Clone)]
pub struct Regrouper {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Regrouper {
    pub async fn run(self, stop: CancellationToken) {
        periodic::repeat("regroup", &stop, || self.regroup_some()).await;
    }

    /// One batch for each queue that is being regrouped. False if there is none.
    pub(super) async fn regroup_some(&self) -> Result<bool> {
        let unfinished = regroupings::unfinished(&mut *self.db.read().await?).await?;
        for &queue in &unfinished {
            let mut tx = queues::lock(&self.db, queue).await?;
            let Some(before) = regroupings::reached(&mut tx, queue).await? else {
                continue;
            };
            let messages =
                arrivals::newest_messages(&mut tx, queue, before, REGROUPING_BATCH).await?;
            if !messages.is_empty() {
                let reclassified =
                    reclassifying::reclassify(&mut tx, &self.keys, queue, &messages).await?;
                let done = &messages[..reclassified.messages];
                remasking::expired_keys(&mut tx, queue, done).await?;
                regroupings::advance(&mut tx, queue, done, reclassified.moved).await?;
            } else if !regroupings::add_pass_if_needed(&mut tx, queue).await? {
                outdated_titles::wipe_unconfirmed(&mut tx, queue).await?;
                successions::take_titles(&mut tx, queue).await?;
                remasking::rule_titles(&mut tx, queue).await?;
                regroupings::finish(&mut tx, queue).await?;
            }
            tx.commit().await?;
        }
        Ok(!unfinished.is_empty())
    }
}
