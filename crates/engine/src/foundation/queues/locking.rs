//! The lock that serialises changes to a queue's messages, classes and replays.

use std::{
    collections::BTreeSet,
    ops::{Deref, DerefMut},
};

use sqlx::{PgConnection, query};

use super::QueueId;
use crate::{
    Result,
    foundation::{
        access::Scope,
        database::{Database, Tx},
    },
};

/// A transaction that holds the lock of a queue, or those of several. Every such change takes one.
pub struct LockedQueue {
    tx: Tx,
    held: BTreeSet<QueueId>,
}

pub async fn lock(db: &Database, queue: QueueId) -> Result<LockedQueue> {
    lock_each(db.write().await?, [queue]).await
}

/// Locks the queues in the order of their ids, so that two transactions cannot deadlock.
pub async fn lock_each(tx: Tx, queues: impl IntoIterator<Item = QueueId>) -> Result<LockedQueue> {
    let ids = Vec::from_iter(queues.into_iter().map(|queue| queue.0));
    LockedQueue::new(tx, Some(&ids)).await
}

pub async fn lock_all(tx: Tx, scope: &Scope) -> Result<LockedQueue> {
    LockedQueue::new(tx, scope.ids()).await
}

impl LockedQueue {
    async fn new(mut tx: Tx, queues: Option<&[i32]>) -> Result<Self> {
        // Postgres keeps the plans of these writes, and of their foreign keys and triggers. A plan that was made
        // while a table was small would read all of it for each row of a flood, until the table is next analysed.
        let held = query!(
            "SELECT id, set_config('enable_seqscan', 'off', true) FROM queues WHERE is_within(id, $1)
             ORDER BY id FOR NO KEY UPDATE",
            queues
        );
        let held = held.map(|row| QueueId(row.id)).fetch_all(&mut *tx).await?;
        Ok(Self {
            tx,
            held: held.into_iter().collect(),
        })
    }

    pub fn holds(&self, queue: QueueId) -> bool {
        self.held.contains(&queue)
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.tx.commit().await?)
    }

    pub async fn rollback(self) -> Result<()> {
        Ok(self.tx.rollback().await?)
    }
}

impl Deref for LockedQueue {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.tx
    }
}

impl DerefMut for LockedQueue {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.tx
    }
}
