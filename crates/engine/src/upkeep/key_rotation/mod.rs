//! Moving every record to the current key. Each batch commits on its own, so a restart goes on with what is left.

mod store;
mod text_pass;
mod unsealed;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use nixie_domain::{Action, Actor, AuditAction, SealingKey, Subject};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::text_pass::TextPass;
pub use self::unsealed::{seal_unsealed_text, tables_with_sealed_text};
use crate::{
    Error, Result,
    foundation::{
        audit,
        database::Database,
        keys::{Keyring, SealedTable},
        periodic,
    },
};

/// Another process may still write under an old key, so passes over text repeat. Each is followed by a rest that is
/// this many times as long as it took, up to [`LONGEST_REST`].
const REST_PER_PASS: u32 = 20;
const LONGEST_REST: Duration = Duration::from_mins(10);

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

enum TextWork {
    Resting { until: Instant },
    Passing { since: Instant, pass: TextPass },
}

impl KeyRotation {
    pub async fn run(self, stop: CancellationToken) {
        if self.keys.other_ids().is_empty() {
            return stop.cancelled().await;
        }
        let damaged = Mutex::default();
        let text = Mutex::new(TextWork::Resting {
            until: Instant::now(),
        });
        let step = || self.move_some(&damaged, &text);
        periodic::repeat_every(
            Duration::from_secs(5),
            "move records to the current key",
            &stop,
            step,
        )
        .await;
    }

    async fn move_some(
        &self,
        damaged: &Mutex<Vec<String>>,
        text: &Mutex<TextWork>,
    ) -> Result<bool> {
        let found_letters = self.rewrap_some(damaged).await?;
        let is_passing = self.reseal_some_text(&mut *text.lock().await).await?;
        Ok(found_letters || is_passing)
    }

    async fn reseal_some_text(&self, work: &mut TextWork) -> Result<bool> {
        let current = store::current_key(&mut *self.db.pool().acquire().await?).await?;
        if current != Some(self.keys.current_id()) {
            return Ok(false);
        }
        let now = Instant::now();
        match work {
            TextWork::Resting { until } if now < *until => return Ok(false),
            TextWork::Resting { .. } => {
                let tables = SealedTable::all(&mut *self.db.read().await?).await?;
                let pass = TextPass::new(tables, self.keys.other_ids());
                *work = TextWork::Passing { since: now, pass };
            }
            TextWork::Passing { pass, .. } if pass.position().is_some() => {
                pass.advance(&self.db).await?
            }
            TextWork::Passing { since, pass } => {
                if let Some(first) = pass.damaged.first() {
                    let rows = pass.damaged.len();
                    tracing::error!(rows, first, "damaged text stays under its old key");
                }
                let until = now + (since.elapsed() * REST_PER_PASS).min(LONGEST_REST);
                *work = TextWork::Resting { until };
                return Ok(false);
            }
        }
        Ok(true)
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
