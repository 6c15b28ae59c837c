//! Pausing every running replay at once. Each is then resumed on its own.

use nixie_domain::{Action, Actor, Changed, Deed};
use sqlx::PgConnection;

use super::{store::runs, subject};
use crate::{Database, Engine, Result, audit, queues, text};

const RESTORED: &str = "The database was restored from a backup, and this replay may have sent more since then. \
                        Resuming would send those messages again.";

impl Engine {
    /// The emergency brake, for the actor's queues.
    pub async fn pause_all_replays(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        self.db.authorize(actor, Action::Pause, "replays").await?;
        let reason = text::optional("reason", reason)?;
        let why = reason
            .as_ref()
            .map_or(".".into(), |reason| format!(": {reason}"));
        let status = format!("Paused with every other replay by {}{why}", actor.name);
        let mut tx = self.db.write().await?;
        let scope = queues::scope(&mut tx, actor, Action::Pause).await?;
        let count = pause(&mut tx, actor, scope.as_deref(), &status, reason.as_deref()).await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}

impl Database {
    /// For the command line alone, before any worker starts. Says how many replays it paused.
    pub async fn after_restore(&self) -> Result<i64> {
        let mut tx = self.write().await?;
        runs::skip_ids(&mut tx).await?;
        let count = pause(&mut tx, &Actor::operator(), None, RESTORED, Some(RESTORED)).await?;
        tx.commit().await?;
        Ok(count)
    }
}

async fn pause(
    db: &mut PgConnection,
    actor: &Actor,
    scope: Option<&[i32]>,
    status: &str,
    reason: Option<&str>,
) -> Result<i64> {
    let replays = runs::pause_all(db, scope, status).await?;
    let count = replays.len() as i64;
    for &id in &replays {
        audit::record(db, actor, Deed::Pause {}, &subject(id), reason).await?;
    }
    audit::record(db, actor, Deed::PauseAll { replays }, "replays", reason).await?;
    Ok(count)
}
