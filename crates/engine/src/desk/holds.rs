//! Keeping a class from being replayed or discarded.

use nixie_domain::{Action, Actor, AuditAction, Class, ClassId, Problem, Subject};

use crate::{
    Result,
    classes::{
        grouping,
        triage::{self, store::classes},
    },
    foundation::{accounts, audit, database::Database, text},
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
        if !classes::set_hold(&mut tx, id, Some((accounts::id_of(actor)?, &reason))).await? {
            return Err(Problem::Conflict("This class is already on hold.".into()).into());
        }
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

    pub async fn release(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = Subject::Class(id);
        let scope = self
            .db
            .authorize(actor, Action::Release { own: true }, &subject)
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        let hold = classes::find(&mut tx, &scope, id).await?.hold;
        let hold = hold.ok_or_else(|| Problem::Conflict("This class is not on hold.".into()))?;
        let (mut tx, _) = self
            .db
            .authorize_on(tx, actor, hold.release_by(actor), &subject)
            .await?;
        classes::set_hold(&mut tx, id, None).await?;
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
