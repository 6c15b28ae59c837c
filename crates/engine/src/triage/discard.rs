use nixie_domain::{Action, Actor, Changed, ClassId, Deed, Problem, Selection, TaskKind, count};
use sqlx::PgConnection;

use super::{link_to_event, store::messages};
use crate::{
    Engine, Result, audit, queues,
    search::{Picked, Picker},
    text,
};

impl Engine {
    /// Discards, restores or confirms all of the selection in one transaction, or none of it, but passes over held
    /// messages that it does not name. A discard keeps the bytes.
    pub async fn shift(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.db.authorize(actor, kind.action(), "messages").await?;
        let reason = reason_for(kind, reason)?;
        let picked = Picker::pick(
            &mut *self.db.read().await?,
            actor,
            selection,
            kind.states()[0],
        )
        .await?;
        self.authorize_in(actor, kind.action(), &picked).await?;
        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, picked.queue).await?;
        let ids = unless_held(&mut tx, kind, &picked.ids).await?;
        if ids.is_empty() || selection.messages.is_some() && ids != picked.ids {
            let held = count((picked.ids.len() - ids.len()) as i64, "message");
            let why = format!(
                "Nothing was changed, because the class of {held} is on hold. Release it first."
            );
            return Err(Problem::Conflict(why).into());
        }
        let changed = shift(
            &mut tx,
            actor,
            kind,
            (picked.queue, selection.class),
            &ids,
            reason.as_deref(),
        )
        .await?;
        if let left @ 1.. = ids.len() as i64 - changed {
            return Err(Problem::Conflict(format!(
                "Nothing was changed, because for {} {}.",
                count(left, "message"),
                kind.why_skipped()
            ))
            .into());
        }
        tx.commit().await?;
        Ok(Changed { count: changed })
    }

    /// Which queue a selection is in shows only once it is picked.
    pub(crate) async fn authorize_in(
        &self,
        actor: &Actor,
        action: Action,
        picked: &Picked,
    ) -> Result<()> {
        let queue = queues::name_of(&mut *self.db.read().await?, picked.queue).await?;
        self.db
            .authorize(actor, action, &format!("queue/{queue}"))
            .await
    }
}

/// A hold stops whatever would let a message go for good. The queue must be locked.
pub async fn unless_held(db: &mut PgConnection, kind: TaskKind, ids: &[i64]) -> Result<Vec<i64>> {
    match kind {
        TaskKind::Restore => Ok(ids.into()),
        TaskKind::Discard | TaskKind::ConfirmDiscard => messages::not_held(db, ids).await,
    }
}

pub fn reason_for(kind: TaskKind, typed: &str) -> Result<Option<String>, Problem> {
    match kind {
        TaskKind::Discard => text::required("reason", typed).map(Some),
        TaskKind::Restore | TaskKind::ConfirmDiscard => text::optional("reason", typed),
    }
}

/// Changes those of the messages that it can, in a locked queue, and gives how many that was.
pub async fn shift(
    db: &mut PgConnection,
    actor: &Actor,
    kind: TaskKind,
    place: (i32, Option<ClassId>),
    ids: &[i64],
    reason: Option<&str>,
) -> Result<i64> {
    let changed = messages::shift(db, actor, kind, ids).await?;
    let deed = |messages, ids_digest| match kind {
        TaskKind::Discard => Deed::Discard {
            messages,
            ids_digest,
        },
        TaskKind::Restore => Deed::Restore {
            messages,
            ids_digest,
        },
        TaskKind::ConfirmDiscard => Deed::ConfirmDiscard {
            messages,
            ids_digest,
        },
    };
    if !changed.is_empty() {
        record_on(db, actor, deed, place, &changed, reason).await?;
    }
    Ok(changed.len() as i64)
}

/// One event, about the narrowest of the message, the class and the queue. `deed` takes their count and digest.
pub async fn record_on(
    db: &mut PgConnection,
    actor: &Actor,
    deed: impl FnOnce(i64, String) -> Deed,
    (queue, class): (i32, Option<ClassId>),
    ascending: &[i64],
    reason: Option<&str>,
) -> Result<()> {
    let subject = match (ascending, class) {
        ([only], _) => format!("message/{only}"),
        (_, Some(class)) => format!("class/{class}"),
        (_, None) => format!("queue/{}", queues::name_of(db, queue).await?),
    };
    let event = audit::record(
        db,
        actor,
        deed(ascending.len() as i64, audit::ids_digest(ascending)),
        &subject,
        reason,
    )
    .await?;
    link_to_event(db, ascending, event).await
}
