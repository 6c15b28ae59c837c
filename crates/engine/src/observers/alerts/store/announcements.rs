//! Which failing classes their owners have been told of. A class is failing while it is open and has messages waiting.

use nixie_domain::AlertKind;
use sqlx::{PgConnection, query, query_file, query_file_as};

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

/// The failing classes that no alert has announced yet, largest first.
pub async fn untold(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<FailingClass>> {
    let classes = query_file_as!(
        FailingClass,
        "src/observers/alerts/sql/announcements_untold.sql",
        queues,
    );
    Ok(classes.fetch_all(db).await?)
}

/// The kind of alert that announces new classes now. It is None for five minutes after the last one, so that a burst of
/// classes makes only one more alert. A drill does not wait.
pub async fn kind_due(db: &mut PgConnection, queue: QueueId) -> Result<Option<AlertKind>> {
    let row = query_file!(
        "src/observers/alerts/sql/announcements_kind_due.sql",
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

/// A `first_message` alert resolves when no class of its queue is failing, and a `new_class` alert when none of its own
/// is. While the queue goes on failing, a class is remembered for an hour after its last arrival, so that one which
/// comes and goes is not announced each time.
pub async fn resolve_quiet(db: &mut PgConnection, queues: &[i32]) -> Result<()> {
    query_file!(
        "src/observers/alerts/sql/announcements_resolve_quiet.sql",
        queues,
    )
    .execute(&mut *db)
    .await?;
    query_file!(
        "src/observers/alerts/sql/announcements_forget_quiet.sql",
        queues,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Forgets that the queue's empty classes were announced, so that their next message raises an alert.
pub async fn forget_quiet_classes(db: &mut PgConnection, queue: QueueId) -> Result<()> {
    query!(
        "DELETE FROM announced_classes USING classes c
         WHERE c.id = class_id AND queue_id = $1 AND open = 0",
        queue.0
    )
    .execute(db)
    .await?;
    Ok(())
}
