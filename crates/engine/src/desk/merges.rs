//! Merging one class into another, and undoing that.

use nixie_domain::{Action, Actor, AuditAction, Class, ClassId, Problem, Subject};

use crate::{
    Result,
    classes::{
        grouping::{self, store::merges},
        triage::{
            self,
            store::{holds, statuses},
        },
    },
    desk::class_moves,
    foundation::{audit, database::Database, queues::LockedQueue, text},
};

const NOT_ITS_OWN: &str = "The failures that brought it back were another class's.";

/// Merges classes. Each merge can be undone on its own.
#[derive(Clone)]
pub struct Merges {
    pub(crate) db: Database,
}

impl Merges {
    /// Later arrivals of the class go to `into` as well. Answers with `into`.
    pub async fn merge(
        &self,
        actor: &Actor,
        id: ClassId,
        into: ClassId,
        reason: &str,
    ) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db.authorize(actor, Action::Merge, &subject).await?;
        self.db
            .authorize(actor, Action::Read, &Subject::Class(into))
            .await?;
        let reason = text::optional("reason", reason)?;
        let (mut tx, source) = grouping::lock_class(&self.db, id).await?;
        let target = merges::position(&mut tx, into).await?;
        if id == into || source.queue != target.queue {
            return Err(Problem::invalid(
                "A class can be merged only into another class of its own queue.",
            )
            .into());
        }
        for (class, position) in [(id, source), (into, target)] {
            if let Some(root) = position.root {
                return Err(Problem::Conflict(format!(
                    "Class {class} is already part of class {root}."
                ))
                .into());
            }
        }
        merges::set_parent(&mut tx, id, Some(into)).await?;
        let messages = move_out_of(&mut tx, id).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Merge { into, messages },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        triage::class_for(&self.db, actor, into).await
    }

    /// The class gets its messages back, those that arrived since the merge included.
    pub async fn unmerge(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db.authorize(actor, Action::Merge, &subject).await?;
        let reason = text::optional("reason", reason)?;
        let (mut tx, position) = grouping::lock_class(&self.db, id).await?;
        let Some(from) = position.root.map(ClassId) else {
            return Err(Problem::Conflict("This class is not merged into another.".into()).into());
        };
        holds::keep_those_given_while_merged(&mut tx, id).await?;
        merges::set_parent(&mut tx, id, None).await?;
        let messages = move_out_of(&mut tx, from).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Unmerge { from, messages },
            &subject,
            reason.as_deref(),
        )
        .await?;
        if statuses::resolve_without(&mut tx, from, id).await? {
            let resolved = AuditAction::Resolve { fixed_in: None };
            let (worker, whole) = (Actor::worker(), Subject::Class(from));
            audit::record(&mut tx, &worker, resolved, &whole, Some(NOT_ITS_OWN)).await?;
        }
        tx.commit().await?;
        triage::class_for(&self.db, actor, id).await
    }
}

/// Moves the messages that the tree of merges now puts elsewhere, and gives how many those were.
async fn move_out_of(db: &mut LockedQueue, class: ClassId) -> Result<i64> {
    let messages = merges::messages_in(db, class).await?;
    let moved = class_moves::follow_arrivals(db, &messages).await?;
    moved.record(db).await
}
