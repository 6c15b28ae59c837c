use nixie_domain::{Action, Actor, Class, ClassId, Deed, Problem};

use super::store::classes;
use crate::{Engine, Result, accounts, audit, replays, text};

impl Engine {
    /// Keeps a class out of new plans and discards, and pauses the replays that are sending it.
    pub async fn hold(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db.authorize(actor, Action::Hold, &subject).await?;
        let reason = text::required("reason", reason)?;
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        if !classes::set_hold(&mut tx, id, Some((accounts::id_of(actor)?, &reason))).await? {
            return Err(Problem::Conflict("This class is already on hold.".into()).into());
        }
        let status = format!("{} put one of its classes on hold.", actor.name);
        let paused = replays::pause_those_of_class(&mut tx, id, &status).await?;
        audit::record(&mut tx, actor, Deed::Hold {}, &subject, Some(&reason)).await?;
        replays::record_pauses(&mut tx, actor, &paused, Some(&status)).await?;
        tx.commit().await?;
        self.class(actor, id).await
    }

    pub async fn release_hold(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db
            .authorize(actor, Action::Release { own: true }, &subject)
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        // Read under the queue's lock, so that it is the hold which is released.
        let hold = self.class(actor, id).await?.hold;
        let hold = hold.ok_or_else(|| Problem::Conflict("This class is not on hold.".into()))?;
        self.db
            .authorize(actor, hold.release_by(actor), &subject)
            .await?;
        classes::set_hold(&mut tx, id, None).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::Release {},
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }
}
