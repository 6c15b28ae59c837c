//! Which failing classes their owners have been told of. A class is failing while it is open and has messages waiting.

use nixie_domain::AlertKind;
use sqlx::{PgConnection, query, query_as};

use crate::{
    Result,
    foundation::{database::column, queues::QueueId},
};

pub struct FailingClass {
    pub id: i64,
    pub queue: QueueId,
    pub open: i64,
    pub title: String,
}

/// Largest first.
pub async fn untold(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<FailingClass>> {
    let classes = query_as!(
        FailingClass,
        "SELECT id, queue_id AS queue, open, title FROM classes c
         WHERE queue_id = ANY($1) AND open > 0 AND status = 'open' AND NOT EXISTS (SELECT FROM announced_classes WHERE class_id = c.id)
         ORDER BY open DESC, id",
        queues,
    );
    Ok(classes.fetch_all(db).await?)
}

/// None for five minutes after the last, so that a burst of new classes makes one more alert. A drill does not wait.
pub async fn kind_due(db: &mut PgConnection, queue: QueueId) -> Result<Option<AlertKind>> {
    let row = query!(
        r#"SELECT EXISTS (SELECT FROM alerts WHERE queue_id = $1 AND kind = 'first_message' AND resolved_at IS NULL) AS "is_known!",
               EXISTS (
                   SELECT FROM alerts WHERE queue_id = $1 AND kind IN ('first_message', 'new_class') AND fired_at > now() - interval '5 minutes'
               ) AND NOT EXISTS (SELECT FROM drills WHERE queue_id = $1 AND due_at IS NOT NULL) AS "is_too_soon!""#,
        queue.0,
    )
    .fetch_one(db)
    .await?;
    Ok(match (row.is_known, row.is_too_soon) {
        (false, _) => Some(AlertKind::FirstMessage),
        (true, false) => Some(AlertKind::NewClass),
        (true, true) => None,
    })
}

pub async fn record(db: &mut PgConnection, alert: i64, classes: &[FailingClass]) -> Result<()> {
    query!(
        "INSERT INTO announced_classes SELECT unnest($2::bigint[]), $1",
        alert,
        &column(classes, |class| class.id)
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A first message resolves when no class of its queue is failing, and a new class when none of its own is. While the
/// queue goes on failing, a class is remembered for an hour after its last arrival, or one that comes and goes would nag.
pub async fn resolve_quiet(db: &mut PgConnection, queues: &[i32]) -> Result<()> {
    query!(
        "UPDATE alerts a SET resolved_at = now() WHERE resolved_at IS NULL AND queue_id = ANY($1) AND CASE kind
             WHEN 'first_message' THEN NOT EXISTS (SELECT FROM classes WHERE queue_id = a.queue_id AND open > 0 AND status = 'open')
             WHEN 'new_class' THEN NOT EXISTS (
                 SELECT FROM announced_classes JOIN classes c ON c.id = class_id WHERE alert_id = a.id AND open > 0 AND status = 'open'
             )
         END",
        queues,
    )
    .execute(&mut *db)
    .await?;
    query!(
        "DELETE FROM announced_classes USING classes c WHERE c.id = class_id AND queue_id = ANY($1) AND (
             NOT EXISTS (SELECT FROM alerts WHERE queue_id = c.queue_id AND kind = 'first_message' AND resolved_at IS NULL)
             OR status <> 'open' OR open = 0 AND last_seen < now() - interval '1 hour'
         )",
        queues,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// So that the next message of any class that has none waiting is news.
pub async fn forget_quiet_classes(db: &mut PgConnection, queue: QueueId) -> Result<()> {
    query!("DELETE FROM announced_classes USING classes c WHERE c.id = class_id AND queue_id = $1 AND open = 0", queue.0).execute(db).await?;
    Ok(())
}
