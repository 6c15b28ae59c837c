//! Pausing every running replay at once. Each is then resumed on its own.

use nixie_domain::{Action, Actor, Changed, Deed};

use super::{decisions::done_by, store::runs, subject};
use crate::{Engine, Result, audit, queues, text};

impl Engine {
    /// The emergency brake, for the actor's queues.
    pub async fn pause_all_replays(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        self.db.authorize(actor, Action::Pause, "replays").await?;
        let reason = text::optional("reason", reason)?;
        let status = done_by("Paused with every other replay", actor, reason.as_deref());
        let mut tx = self.db.write().await?;
        let scope = queues::scope(&mut tx, actor, Action::Pause).await?;
        let replays = runs::pause_all(&mut tx, scope.as_deref(), &status).await?;
        let (count, reason) = (replays.len() as i64, reason.as_deref());
        for &id in &replays {
            audit::record(&mut tx, actor, Deed::Pause {}, &subject(id), reason).await?;
        }
        audit::record(
            &mut tx,
            actor,
            Deed::PauseAll { replays },
            "replays",
            reason,
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}
