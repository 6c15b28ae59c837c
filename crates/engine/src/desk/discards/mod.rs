//! Discarding messages, confirming that and restoring them. A discard keeps the bytes.

mod bulk_tasks;
mod left_alone;
mod store;

use nixie_domain::{
    Actor, AuditAction, Changed, ClassId, MessageId, Problem, Selection, Subject, TaskKind,
};
use sqlx::PgConnection;

use self::{left_alone::LeftAlone, store::states};
use crate::{
    Result,
    foundation::{
        audit,
        database::Database,
        queues::{self, LockedQueue, QueueId},
        text,
    },
    messages::search::Search,
};

/// Changes a selection at once, or as a task of any size.
#[derive(Clone)]
pub struct Discards {
    pub(crate) db: Database,
    pub(crate) search: Search,
}

impl Discards {
    /// Discards, restores or confirms all of the selection in one transaction, or none of it, but passes over held
    /// messages that it does not name. A discard keeps the bytes.
    pub async fn change(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.db
            .authorize(actor, kind.action(), &Subject::Messages)
            .await?;
        let reason = reason_for(kind, reason)?;
        let selected = self
            .search
            .select(actor, kind.action(), selection, kind.states()[0])
            .await?;
        let mut tx = queues::lock(&self.db, selected.queue).await?;
        let mut left_alone = LeftAlone::default();
        let ids = left_alone
            .take_from(&mut tx, actor, kind, &selected.ids)
            .await?;
        let passes_over = selection.messages.is_none() && left_alone.is_only_held();
        if ids.is_empty() || ids != selected.ids && !passes_over {
            let why = format!(
                "Nothing was changed, because of {}.",
                left_alone.words().join(" and ")
            );
            return Err(Problem::Conflict(why).into());
        }
        let changed = change_state(
            &mut tx,
            actor,
            kind,
            (selected.queue, selection.class),
            &ids,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count: changed })
    }
}

/// The messages that holds allow this change to. A hold stops whatever would let a message go for good.
async fn unless_held(db: &mut LockedQueue, kind: TaskKind, ids: &[i64]) -> Result<Vec<i64>> {
    match kind {
        TaskKind::Restore => Ok(ids.into()),
        TaskKind::Discard | TaskKind::ConfirmDiscard => states::not_held(db, ids).await,
    }
}

fn reason_for(kind: TaskKind, typed: &str) -> Result<Option<String>, Problem> {
    match kind {
        TaskKind::Discard => text::required("reason", typed).map(Some),
        TaskKind::Restore | TaskKind::ConfirmDiscard => text::optional("reason", typed),
    }
}

/// Changes those of the messages that it can, and gives how many that was.
pub async fn change_state(
    db: &mut LockedQueue,
    actor: &Actor,
    kind: TaskKind,
    within: (QueueId, Option<ClassId>),
    ids: &[i64],
    reason: Option<&str>,
) -> Result<i64> {
    let changed = states::set_state(db, actor, kind, ids).await?;
    let action = |messages, ids_digest| match kind {
        TaskKind::Discard => AuditAction::Discard {
            messages,
            ids_digest,
        },
        TaskKind::Restore => AuditAction::Restore {
            messages,
            ids_digest,
        },
        TaskKind::ConfirmDiscard => AuditAction::ConfirmDiscard {
            messages,
            ids_digest,
        },
    };
    if !changed.is_empty() {
        record_on(db, actor, action, within, &changed, reason).await?;
    }
    Ok(changed.len() as i64)
}

/// Records one event about these messages. Its subject is the narrowest of the message, the class and the queue.
/// `action` is given their count and digest.
pub async fn record_on(
    db: &mut PgConnection,
    actor: &Actor,
    action: impl FnOnce(i64, String) -> AuditAction,
    (queue, class): (QueueId, Option<ClassId>),
    ascending: &[i64],
    reason: Option<&str>,
) -> Result<()> {
    let subject = match (ascending, class) {
        ([only], _) => Subject::Message(MessageId(*only)),
        (_, Some(class)) => Subject::Class(class),
        (_, None) => Subject::Queue(queues::name_of(db, queue).await?),
    };
    let event = audit::record(
        db,
        actor,
        action(ascending.len() as i64, audit::ids_digest(ascending)),
        &subject,
        reason,
    )
    .await?;
    audit::link_to_event(db, ascending, event).await
}
