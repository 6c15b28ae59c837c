//! Merging one class into another, and undoing that.

use nixie_domain::{Action, Actor, AuditAction, Class, ClassId, Problem, Subject};

use crate::{
    Result,
    classes::{
        grouping::{
            self,
            store::{
                merges,
                moves::{self, Move},
            },
        },
        triage,
    },
    desk::class_moves,
    foundation::{audit, database::Database, queues::LockedQueue, text},
};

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
        let messages = move_all(&mut tx, id, into).await?;
        merges::drop_hold(&mut tx, id, None).await?;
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
        merges::set_parent(&mut tx, id, None).await?;
        let messages = move_all(&mut tx, from, id).await?;
        merges::drop_hold(&mut tx, from, Some(id)).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Unmerge { from, messages },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        triage::class_for(&self.db, actor, id).await
    }
}

/// Moves the messages of `from` that the tree of merges now puts into `to`. A hold goes along even with none.
async fn move_all(db: &mut LockedQueue, from: ClassId, to: ClassId) -> Result<i64> {
    let candidates = merges::messages_in(db, from).await?;
    let messages = moves::to_their_classes(db, &candidates)
        .await?
        .iter()
        .map(|one| one.messages)
        .sum();
    let moves = [Move {
        from: from.0,
        to: to.0,
        messages,
    }];
    class_moves::carry_holds(db, &moves)
        .await?
        .record(db)
        .await?;
    Ok(messages)
}
