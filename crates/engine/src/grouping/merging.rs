use nixie_domain::{Action, Actor, Class, ClassId, Deed, Problem};
use sqlx::PgConnection;

use super::{
    moving,
    store::{
        merges::{self, MergePosition},
        moves::{self, Move},
    },
};
use crate::{Engine, Result, audit, queues, text};

impl Engine {
    /// Later arrivals of the class go to `into` as well. Answers with `into`.
    pub async fn merge(
        &self,
        actor: &Actor,
        id: ClassId,
        into: ClassId,
        reason: &str,
    ) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db.authorize(actor, Action::Merge, &subject).await?;
        self.db
            .authorize(actor, Action::Read, &format!("class/{into}"))
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = self.db.write().await?;
        let (source, target) = (
            lock_class(&mut tx, id).await?,
            merges::place(&mut tx, into).await?,
        );
        if id == into || source.queue != target.queue {
            return Err(Problem::invalid(
                "A class can be merged only into another class of its own queue.",
            )
            .into());
        }
        for (class, place) in [(id, source), (into, target)] {
            if let Some(root) = place.root {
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
            Deed::Merge { into, messages },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, into).await
    }

    /// The class gets its messages back, those that arrived since the merge included.
    pub async fn unmerge(&self, actor: &Actor, id: ClassId, reason: &str) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db.authorize(actor, Action::Merge, &subject).await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = self.db.write().await?;
        let Some(from) = lock_class(&mut tx, id).await?.root.map(ClassId) else {
            return Err(Problem::Conflict("This class is not merged into another.".into()).into());
        };
        merges::set_parent(&mut tx, id, None).await?;
        let messages = move_all(&mut tx, from, id).await?;
        merges::drop_hold(&mut tx, from, Some(id)).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::Unmerge { from, messages },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }
}

/// Locks its queue, and gives its place as it is under that lock.
pub async fn lock_class(db: &mut PgConnection, id: ClassId) -> Result<MergePosition> {
    let queue = merges::place(db, id).await?.queue;
    queues::lock(db, queue).await?;
    merges::place(db, id).await
}

/// Moves the messages of `from` that the tree of merges now puts into `to`. A hold goes along even with none.
async fn move_all(db: &mut PgConnection, from: ClassId, to: ClassId) -> Result<i64> {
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
    moving::carry_holds(db, &moves).await?.record(db).await?;
    Ok(messages)
}
