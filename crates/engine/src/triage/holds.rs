use nixie_domain::{Action, Actor, Class, ClassId, Deed, Problem};

use super::store::classes;
use crate::{Engine, Result, accounts, audit, replays, text};

impl Engine {
    /// Keeps a class out of new plans, and pauses the replays that are sending it.
    pub async fn hold(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        self.db
            .authorize(actor, Action::Hold, &format!("class/{id}"))
            .await?;
        self.set_hold(actor, id, true, Some(text::required("reason", reason)?))
            .await
    }

    pub async fn release_hold(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        self.db
            .authorize(actor, Action::Hold, &format!("class/{id}"))
            .await?;
        self.set_hold(actor, id, false, text::optional("reason", reason)?)
            .await
    }

    async fn set_hold(
        &self,
        actor: &Actor,
        id: ClassId,
        held: bool,
        reason: Option<String>,
    ) -> Result<Class> {
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        let hold = Some(accounts::id_of(actor)?)
            .zip(reason.as_deref())
            .filter(|_| held);
        if !classes::set_hold(&mut tx, id, hold).await? {
            return Err(Problem::Conflict(format!(
                "This class is {} on hold.",
                if held { "already" } else { "not" }
            ))
            .into());
        }
        if held {
            replays::pause_those_of_class(
                &mut tx,
                id,
                &format!("{} put one of its classes on hold.", actor.name),
            )
            .await?;
        }
        audit::record(
            &mut tx,
            actor,
            if held {
                Deed::Hold {}
            } else {
                Deed::Release {}
            },
            &format!("class/{id}"),
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }
}
