//! Moving every record to the current key. Each batch commits on its own, and what is left is its own bookmark.

use std::time::Duration;

use nixie_domain::{Action, Actor, Deed, SealingKey};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Keyring, store};
use crate::{Database, Engine, Error, Result, audit, chore};

/// Makes this process's key the current one.
pub async fn choose(db: &Database, keys: &Keyring) -> Result<()> {
    let (id, mut tx) = (keys.keys[0].0, db.write().await?);
    if store::choose(&mut tx, id)
        .await?
        .is_some_and(|before| before != id)
    {
        let deed = Deed::RotateKey {
            public_key: keys.current().public_key(),
        };
        audit::record(&mut tx, &Actor::worker(), deed, &format!("key/{id}"), None).await?;
    }
    Ok(tx.commit().await?)
}

pub async fn rewrap(engine: Engine, stop: CancellationToken) {
    if engine.keys.keys.len() == 1 {
        return stop.cancelled().await;
    }
    let damaged = Mutex::default();
    chore::repeat_every(
        Duration::from_secs(5),
        "move records to the current key",
        &stop,
        || engine.rewrap_some(&damaged),
    )
    .await;
}

impl Database {
    /// Oldest first.
    pub async fn sealing_keys(&self, actor: &Actor) -> Result<Vec<SealingKey>> {
        self.authorize(actor, Action::ManageAccounts, "keys")
            .await?;
        store::list(&mut *self.read().await?).await
    }
}

impl Engine {
    /// A damaged record is left as it is, and named once.
    async fn rewrap_some(&self, damaged: &Mutex<Vec<String>>) -> Result<bool> {
        let (mut damaged, mut tx) = (damaged.lock().await, self.db.write().await?);
        let current = self.keys.keys[0].0;
        let others = Vec::from_iter(
            self.keys
                .keys
                .iter()
                .map(|(id, _)| *id)
                .filter(|&id| id != current),
        );
        let stale = store::lock_stale(&mut tx, current, &others, &damaged).await?;
        let (found, mut fresh) = (stale.len(), vec![]);
        for (address, sealed) in stale {
            let name = sealed.sqs_message_id.clone();
            match self.keys.rewrap(sealed) {
                Ok(sealed) => fresh.push((address, sealed)),
                Err(Error::Damaged(why)) => {
                    tracing::error!(why, "a record stays under its old key");
                    damaged.push(name);
                }
                Err(error) => return Err(error),
            }
        }
        if !fresh.is_empty() {
            store::replace(&mut tx, current, &fresh).await?;
        }
        tx.commit().await?;
        Ok(found > 0)
    }
}
