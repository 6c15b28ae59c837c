//! Reserving a draft's messages in chunks, with the queue's lock free between them.
//!
//! A plan of one chunk never leaves its first transaction. A larger one is seen as `preparing` meanwhile. Its draft is
//! only in memory, so a plan that is interrupted is not continued: it is cancelled, which releases its messages.

use std::time::Duration;

use nixie_domain::{Problem, REHEARSAL, ReplayId, ReplayState, SendMode};
use sqlx::PgConnection;

use super::{
    Plans,
    draft::{Draft, PlanEntry},
    store::freezing,
};
use crate::{
    Error, Result,
    foundation::{database::column, queues::LockedQueue},
    replays::{
        aftermath::{BETWEEN_CHUNKS, CHUNK},
        sends::{self, SendEvent},
        store::{
            leases::{self, Lease},
            plans, redrives, runs,
        },
    },
};

/// A replay of this size updates the statistics. Otherwise Postgres expects one row, and reads all to find a send.
const SKEWS_STATISTICS: usize = 1000;

/// A replay that is preparing, as its lease's holder sees it.
pub struct Preparation<'a> {
    pub service: &'a Plans,
    pub draft: &'a Draft,
    pub lease: Lease,
    /// The pending request whose messages it takes over.
    pub revises: Option<ReplayId>,
}

impl Preparation<'_> {
    /// Writes every send. Gives the plan's digest, and the transaction that is to make the replay pending.
    pub async fn write(&self, mut tx: LockedQueue) -> Result<(LockedQueue, String)> {
        let (mut written, mut committed) = (0, 0);
        for (stage, entries) in self.parts() {
            if written - committed + entries.len() > CHUNK {
                self.commit(tx, written).await?;
                if committed == 0 {
                    // A plan that is undone never gets to `read_whole`.
                    let mut db = self.service.db.pool().acquire().await?;
                    freezing::update_statistics(&mut db).await?;
                }
                committed = written;
                tokio::time::sleep(BETWEEN_CHUNKS).await;
                tx = self.lock_again(written).await?;
            }
            if stage != REHEARSAL {
                self.reserve(&mut tx, entries).await?;
            }
            freezing::add_sends(&mut tx, self.lease.replay, self.draft, stage, entries).await?;
            written += entries.len();
        }
        if committed == 0 {
            let digest = self.read_whole(&mut tx).await?;
            return Ok((tx, digest));
        }
        self.commit(tx, written).await?;
        let mut db = self.service.db.pool().acquire().await?;
        let digest = self.read_whole(&mut db).await?;
        drop(db);
        Ok((self.lock_again(written).await?, digest))
    }

    /// Starts to undo what was committed. If that fails too, a worker does it once the lease has run out.
    pub async fn give_up(&self, cause: &Error) {
        let why = match cause {
            Error::Refused(Problem::Conflict(why)) => why.as_str(),
            _ => "Nixie met a fault. Request it again.",
        };
        let given_up = async {
            let leased = runs::lock_leased(&self.service.db, self.lease).await?;
            let Some((mut tx, mut run)) = leased else {
                return Ok(());
            };
            run.give_up_preparing(&mut tx, why).await?;
            leases::release(&mut tx, self.lease, Some(Duration::ZERO)).await?;
            tx.commit().await
        };
        match given_up.await {
            // There is no such replay if its first chunk failed.
            Ok(()) | Err(Error::Refused(Problem::NotFound(_))) => {}
            Err(error) => {
                tracing::warn!(replay = %self.lease.replay, %error, "cannot undo a plan yet");
            }
        }
    }

    /// The sends with their stages, in parts of at most a chunk. The rehearsal copies what is reserved, so it is last.
    fn parts(&self) -> Vec<(i32, &[PlanEntry])> {
        let (mut parts, mut rest) = (vec![], &self.draft.entries[..]);
        for (stage, &size) in (1..).zip(&self.draft.plan.stages) {
            let entries = rest.split_off(..size as usize).expect("the stages add up");
            parts.extend(entries.chunks(CHUNK).map(|part| (stage, part)));
        }
        parts.extend(
            self.draft
                .rehearsed
                .chunks(CHUNK)
                .map(|part| (REHEARSAL, part)),
        );
        parts
    }

    async fn reserve(&self, tx: &mut LockedQueue, entries: &[PlanEntry]) -> Result<()> {
        let (id, mut messages) = (self.lease.replay, column(entries, |entry| entry.message));
        if let Some(old) = self.revises {
            sends::transition_those_of(tx, old, &messages, SendEvent::Released(None)).await?;
        }
        freezing::reserve(tx, id, entries).await?;
        if self.draft.plan.send == SendMode::Edited {
            messages.retain(|message| self.draft.edits.contains_key(message));
            freezing::add_editors(tx, id, &messages).await?;
        }
        Ok(())
    }

    /// The steps that read every send. Gives the digest.
    async fn read_whole(&self, db: &mut PgConnection) -> Result<String> {
        let (draft, id) = (self.draft, self.lease.replay);
        if draft.entries.len() >= SKEWS_STATISTICS {
            freezing::update_statistics(db).await?;
        }
        if draft.plan.native
            && let Some(obstacle) = redrives::obstacle(db, draft.queue, id).await?
        {
            return Err(Problem::Conflict(obstacle).into());
        }
        plans::digest(db, id).await
    }

    async fn commit(&self, mut tx: LockedQueue, written: usize) -> Result<()> {
        freezing::set_prepared(&mut tx, self.lease.replay, written as i64).await?;
        tx.commit().await
    }

    /// Fails unless the plan is still wanted, and as it was left. A failover can lose the last chunks.
    async fn lock_again(&self, written: usize) -> Result<LockedQueue> {
        let id = self.lease.replay;
        let leased = runs::lock_leased(&self.service.db, self.lease).await?;
        let mut tx = match leased {
            Some((tx, run))
                if run.state == ReplayState::Preparing && run.prepared == written as i64 =>
            {
                tx
            }
            _ => {
                let why = format!("Replay {id} was cancelled while its plan was being prepared.");
                return Err(Problem::Conflict(why).into());
            }
        };
        if let Some(old) = self.revises
            && runs::lock_in(&mut tx, old).await?.state != ReplayState::Pending
        {
            let why = format!("Replay {old} has ended, and can no longer be revised.");
            return Err(Problem::Conflict(why).into());
        }
        Ok(tx)
    }
}
