use nixie_domain::{Actor, Changed, ClassId, Deed, Problem, Selection, TaskKind};
use sqlx::PgConnection;

use super::{link_to_event, move_messages};
use crate::{Engine, Result, audit, queues, search::Picker, text};

impl Engine {
    /// Sets parked messages aside. Their bytes are kept.
    pub async fn discard(
        &self,
        actor: &Actor,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.shift(actor, TaskKind::Discard, selection, reason)
            .await
    }

    pub async fn restore(
        &self,
        actor: &Actor,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.shift(actor, TaskKind::Restore, selection, reason)
            .await
    }

    /// All of the selection in one transaction, or none of it.
    async fn shift(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.db.authorize(actor, kind.action(), "messages").await?;
        let (reason, [from, to]) = (reason_for(kind, reason)?, kind.states());
        let picked = Picker::pick(&mut *self.db.read().await?, selection, from).await?;
        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, picked.queue).await?;
        move_messages(&mut tx, &picked.ids, from, to).await?;
        record_shift(
            &mut tx,
            actor,
            kind,
            (picked.queue, selection.class),
            &picked.ids,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed {
            count: picked.ids.len() as i64,
        })
    }
}

pub fn reason_for(kind: TaskKind, typed: &str) -> Result<Option<String>, Problem> {
    match kind {
        TaskKind::Discard => text::required("reason", typed).map(Some),
        TaskKind::Restore => text::optional("reason", typed),
    }
}

/// One event, about the narrowest of the message, the class and the queue.
pub async fn record_shift(
    db: &mut PgConnection,
    actor: &Actor,
    kind: TaskKind,
    (queue, class): (i32, Option<ClassId>),
    ids: &[i64],
    reason: Option<&str>,
) -> Result<()> {
    let subject = match (ids, class) {
        ([only], _) => format!("message/{only}"),
        (_, Some(class)) => format!("class/{class}"),
        (_, None) => format!("queue/{}", queues::name_of(db, queue).await?),
    };
    let (messages, ids_digest) = (ids.len() as i64, audit::ids_digest(ids));
    let deed = match kind {
        TaskKind::Discard => Deed::Discard {
            messages,
            ids_digest,
        },
        TaskKind::Restore => Deed::Restore {
            messages,
            ids_digest,
        },
    };
    let event = audit::record(db, actor, deed, &subject, reason).await?;
    link_to_event(db, ids, event).await
}
