//! Moving every record to the current key. Each batch commits on its own, so a restart goes on with what is left.

mod store;

use std::{sync::Arc, time::Duration};

use nixie_domain::{Action, Actor, AuditAction, SealingKey, Subject};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Result,
    foundation::{audit, database::Database, keys::Keyring, periodic},
};

/// Makes this process's key the current one.
pub async fn choose_key(db: &Database, keys: &Keyring) -> Result<()> {
    let (id, mut tx) = (keys.current_id(), db.write().await?);
    if store::choose(&mut tx, id)
        .await?
        .is_some_and(|before| before != id)
    {
        let action = AuditAction::RotateKey {
            public_key: keys.current().public_key(),
        };
        audit::record(
            &mut tx,
            &Actor::worker(),
            action,
            &Subject::SecretKey(id),
            None,
        )
        .await?;
    }
    Ok(tx.commit().await?)
}

/// Oldest first.
pub async fn sealing_keys(db: &Database, actor: &Actor) -> Result<Vec<SealingKey>> {
    db.authorize(actor, Action::ManageAccounts, &Subject::Keys)
        .await?;
    store::list(&mut *db.read().await?).await
}

/// Seals under the current key what older ones have sealed.
#[derive(Clone)]
pub struct KeyRotation {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl KeyRotation {
    pub async fn run(self, stop: CancellationToken) {
        if self.keys.other_ids().is_empty() {
            return stop.cancelled().await;
        }
        let damaged = Mutex::default();
        let step = || self.rewrap_some(&damaged);
        periodic::repeat_every(
            Duration::from_secs(5),
            "move records to the current key",
            &stop,
            step,
        )
        .await;
    }

    /// A damaged record is left as it is, and named once.
    async fn rewrap_some(&self, damaged: &Mutex<Vec<String>>) -> Result<bool> {
        let (mut damaged, mut tx) = (damaged.lock().await, self.db.write().await?);
        let (current, others) = (self.keys.current_id(), self.keys.other_ids());
        let stale = store::lock_stale(&mut tx, current, &others, &damaged).await?;
        let (found, mut fresh) = (stale.len(), vec![]);
        for (address, sealed) in stale {
            let name = sealed.name.clone();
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
