//! What follows the end of a replay or a stage, and grows with its size. A small one's is done with the change of state.
//! A worker does a large one's, so that the queue's lock is never held for long.

use std::time::Duration;

use nixie_domain::{REHEARSAL, SendState, Verdict};

use crate::{
    Result,
    foundation::{audit, database::Database, queues::LockedQueue},
    replays::{
        sends::{self, SendEvent},
        store::{
            leases::{self, Lease},
            runs::{self, Run},
            unfinished_plans,
            unrecorded::{self, EndedStage},
        },
    },
};

/// The most messages that one transaction reserves or releases.
pub const CHUNK: usize = 2000;
/// Postgres gives a row's lock to whoever asks first once it is free, so those who wait need a head start.
pub const BETWEEN_CHUNKS: Duration = Duration::from_millis(5);
/// The largest stage whose outcomes are listed under the lock. That costs far less than changing them.
const LISTED_AT_ONCE: i64 = 10_000;

impl Run {
    /// Releases a chunk of what a replay that is over has not sent, and says whether there may be more.
    /// A revision that was never finished gives its messages back to the request that it took them from.
    pub async fn release_chunk(&self, db: &mut LockedQueue) -> Result<bool> {
        let released = sends::release_waiting(db, self.id, CHUNK).await?;
        let has_more = released.len() == CHUNK;
        if self.digest.is_empty() {
            if let Some(old) = unfinished_plans::standing_request(db, self.id).await? {
                let parked: Vec<_> = released
                    .iter()
                    .filter(|send| send.stage != REHEARSAL && send.state == SendState::Released)
                    .map(|send| send.message_id)
                    .collect();
                sends::transition_those_of(db, old, &parked, SendEvent::GivenBack).await?;
            }
            if !has_more {
                unfinished_plans::close(db, self.id).await?;
                return unfinished_plans::drop_part(db, self.id).await;
            }
        }
        Ok(has_more)
    }

    /// Puts the current stage in the audit trail, or leaves that to [`record_large_stage`].
    pub async fn record_stage(
        &mut self,
        db: &mut LockedQueue,
        verdict: Option<Verdict>,
    ) -> Result<()> {
        let stage = self.stage;
        if runs::stage(db, self).await?.counts.total <= LISTED_AT_ONCE {
            return audit::record_stage(db, self.id, stage, verdict).await;
        }
        self.has_unrecorded_stage = true;
        unrecorded::add(db, self.id, EndedStage { stage, verdict }).await
    }
}

/// A worker's step, which lets go of the queue's lock while it lists the outcomes.
pub async fn record_large_stage(db: &Database, locked: LockedQueue, lease: Lease) -> Result<()> {
    locked.commit().await?;
    let mut tx = db.write().await?;
    if let Some(ended) = unrecorded::take_oldest(&mut tx, lease.replay).await? {
        audit::record_stage(&mut tx, lease.replay, ended.stage, ended.verdict).await?;
    }
    tx.commit().await?;
    let (mut tx, _) = runs::lock(db, lease.replay).await?;
    leases::release(&mut tx, lease, Some(Duration::ZERO)).await?;
    tx.commit().await
}
