//! Letting go of payloads: when their time is up, or when someone asks to be forgotten. A message's row stays, so
//! counts still add up and SQS cannot bring it in again.

mod erasing;
mod mentions;
mod store;

use std::time::Duration;

use nixie_domain::{Actor, AuditAction, MessageState, Removal};
use tokio_util::sync::CancellationToken;

pub use self::erasing::Erasures;
use crate::{
    Result,
    classes::failures,
    desk::discards,
    foundation::{
        database::Database,
        periodic,
        queues::{self, LockedQueue, Queues},
    },
    messages::search::{key_term, term_hashes},
};

/// How many payloads expire in one transaction, which keeps intake waiting and makes one audit event.
const BATCH: i64 = 500;

/// Removes payloads once their queue's retention is over.
#[derive(Clone)]
pub struct Expiry {
    pub(crate) db: Database,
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
                    remove(&mut tx, &due, Removal::Expired).await?;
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

/// Removes the messages' bytes, masked text, search terms, edits and reported failures.
async fn remove(db: &mut LockedQueue, messages: &[i64], removal: Removal) -> Result<()> {
    failures::keep_reports_out(db).await?;
    let terms_left = |(id, sqs_message_id, keys): (i64, String, Vec<String>)| {
        let keys = keys.iter().filter(|_| removal == Removal::Expired);
        let terms = keys.flat_map(|key| {
            nixie_letters::query_terms(key)
                .into_iter()
                .chain([key_term(key)])
        });
        (
            id,
            term_hashes(&Vec::from_iter(
                terms.chain(nixie_letters::query_terms(&sqs_message_id)),
            )),
        )
    };
    let arrivals = Vec::from_iter(
        store::names_of_arrivals(db, messages)
            .await?
            .into_iter()
            .map(terms_left),
    );
    let reported = store::failures_of(db, messages).await?;
    store::remove_failures(db, &reported).await?;
    store::remove_payloads(db, messages, &arrivals, removal).await
}
