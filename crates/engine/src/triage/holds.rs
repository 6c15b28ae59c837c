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
        let queue = self.class(actor, id).await?.queue;
        let may_release_any = actor
            .within(&queue)
            .may(Action::Release { own: false })
            .is_ok();
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        let own = classes::is_held_only_by(&mut tx, id, accounts::id_of(actor)?).await?;
        let own = own.ok_or_else(|| Problem::Conflict("This class is not on hold.".into()))?;
        if !own && !may_release_any {
            drop(tx);
            let refused = self
                .db
                .authorize(actor, Action::Release { own }, &subject)
                .await;
            return Err(refused.expect_err("the policy has refused it"));
        }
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
