//! Keeping a class from being replayed or discarded.

use nixie_domain::{Action, Actor, AuditAction, Class, ClassId, Problem, Subject};

use crate::{
    Result,
    classes::{
        grouping,
        triage::{
            self,
            store::{classes, holds},
        },
    },
    foundation::{
        accounts, audit,
        database::{Database, column},
        text,
    },
    replays::{store::runs, transitions},
};

/// Puts classes on hold, and releases them.
#[derive(Clone)]
pub struct Holds {
    pub(crate) db: Database,
}

impl Holds {
    /// Keeps a class out of new plans and discards, and pauses the replays that are sending it.
    pub async fn hold(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db.authorize(actor, Action::Hold, &subject).await?;
        let reason = text::required("reason", reason)?;
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        holds::add(&mut tx, id, accounts::id_of(actor)?, &reason)
            .await
            .map_err(|error| {
                error.on_constraint("class_is_held_once", || {
                    Problem::Conflict("This class is already on hold.".into())
                })
            })?;
        let status = format!("{} put one of its classes on hold.", actor.name);
        let paused = runs::pause_those_of_class(&mut tx, id, &status).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Hold {},
            &subject,
            Some(&reason),
        )
        .await?;
        transitions::record_pauses(&mut tx, actor, &paused, Some(&status)).await?;
        tx.commit().await?;
        triage::class_for(&self.db, actor, id).await
    }

    /// Releases the actor's own holds on the class if they have any, and else all of them.
    pub async fn release(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = Subject::Class(id);
        let scope = self
            .db
            .authorize(actor, Action::Release { own: true }, &subject)
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        let class = classes::find(&mut tx, &scope, id).await?;
        let released = class.holds_released_by(actor);
        let first = released
            .first()
            .ok_or_else(|| Problem::Conflict("This class is not on hold.".into()))?;
        let (mut tx, _) = self
            .db
            .authorize_on(tx, actor, first.release_by(actor), &subject)
            .await?;
        holds::release(&mut tx, id, &column(&released, |hold| hold.id)).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Release {},
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        triage::class_for(&self.db, actor, id).await
    }
}
