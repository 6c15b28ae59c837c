//! Letting go of payloads: when their time is up, or when someone asks to be forgotten. A message's row stays, so
//! counts still add up and SQS cannot bring it in again.

mod erasing;
mod extent;
mod key;
mod mentions;
mod store;
mod traces;

use std::{sync::Arc, time::Duration};

use nixie_domain::{Actor, AuditAction, MessageState, Removal};
use tokio_util::sync::CancellationToken;

pub use self::erasing::Erasures;
use crate::{
    Result,
    desk::discards,
    foundation::{
        database::Database,
        keys::Keyring,
        periodic,
        queues::{self, Queues},
    },
};

/// How many payloads expire in one transaction, which keeps intake waiting and makes one audit event.
const BATCH: i64 = 500;

/// Removes payloads once their queue's retention is over.
#[derive(Clone)]
pub struct Expiry {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
}

impl Expiry {
    pub async fn run(self, stop: CancellationToken) {
        periodic::repeat_every(Duration::from_secs(5), "let payloads expire", &stop, || {
            self.expire_some()
        })
        .await;
    }

    async fn expire_some(&self) -> Result<bool> {
        let mut worked = false;
        for queue in self.queues.configured() {
            let retention = queue.settings.retention;
            for (state, seconds) in [
                (MessageState::Replayed, retention.replayed_seconds),
                (MessageState::Discarded, retention.discarded_seconds),
            ] {
                let Some(seconds) = seconds else { continue };
                let mut tx = self.db.write().await?;
                if store::due(&mut tx, queue.id, state, seconds, 1)
                    .await?
                    .is_empty()
                {
                    continue;
                }
                let mut tx = queues::lock_each(tx, [queue.id]).await?;
                let due = store::due(&mut tx, queue.id, state, seconds, BATCH).await?;
                if !due.is_empty() {
                    traces::remove(&mut tx, &self.keys, queue.id, &due, Removal::Expired).await?;
                    store::remove_payloads(&mut tx, &due, Removal::Expired).await?;
                    let action = |messages, ids_digest| AuditAction::ExpirePayloads {
                        messages,
                        ids_digest,
                    };
                    discards::record_on(
                        &mut tx,
                        &Actor::worker(),
                        action,
                        (queue.id, None),
                        &due,
                        None,
                    )
                    .await?;
                    tx.commit().await?;
                    worked = true;
                }
            }
        }
        Ok(worked)
    }
}
