//! How far each queue's regrouping has come.

use nixie_domain::{Regrouping, Timestamp};
use sqlx::{PgConnection, query, query_file, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::queues::{LockedQueue, QueueId},
};

/// How many messages a queue has, in any state.
pub async fn size_of(db: &mut PgConnection, queue: QueueId) -> Result<i64> {
    let size = query_scalar!(
        r#"SELECT parked + reserved + replayed + in_doubt + discarded AS "size!" FROM queues WHERE id = $1"#,
        queue.0
    );
    Ok(size.fetch_one(db).await?)
}

pub async fn start(db: &mut LockedQueue, queue: QueueId) -> Result<Regrouping> {
    let total = size_of(db, queue).await?;
    query_file!(
        "src/classes/grouping/sql/regroupings_start.sql",
        queue.0,
        total,
    )
    .execute(&mut **db)
    .await?;
    Ok(Regrouping {
        total,
        done: 0,
        moved: 0,
        finished_at: None,
    })
}

pub async fn latest(db: &mut PgConnection, queue: QueueId) -> Result<Option<Regrouping>> {
    let row = query!(
        "SELECT total, done, moved, finished_at FROM regroupings WHERE queue_id = $1",
        queue.0
    );
    let regrouping = row.map(|row| Regrouping {
        total: row.total,
        done: row.done,
        moved: row.moved,
        finished_at: row.finished_at.map(Timestamp),
    });
    Ok(regrouping.fetch_optional(db).await?)
}

pub async fn unfinished(db: &mut PgConnection) -> Result<Vec<QueueId>> {
    Ok(query_scalar!(
        "SELECT queue_id FROM regroupings WHERE finished_at IS NULL ORDER BY queue_id"
    )
    .fetch_all(db)
    .await?
    .into_iter()
    .map(QueueId)
    .collect())
}

/// The message id that the regrouping has worked down to, or None once it has finished.
pub async fn reached(db: &mut PgConnection, queue: QueueId) -> Result<Option<i64>> {
    Ok(query_scalar!(
        "SELECT reached FROM regroupings WHERE queue_id = $1 AND finished_at IS NULL",
        queue.0
    )
    .fetch_optional(db)
    .await?)
}

pub async fn advance(db: &mut LockedQueue, queue: QueueId, read: &[i64], moved: i64) -> Result<()> {
    query!(
        "UPDATE regroupings SET reached = $2, done = done + $3, moved = moved + $4 WHERE queue_id = $1",
        queue.0, read.last(), read.len() as i64, moved,
    ).execute(&mut **db).await?;
    Ok(())
}

/// Since when some of the queue's messages are as an earlier edition read them, if any are.
pub async fn outdated_since(
    db: &mut PgConnection,
    queue: QueueId,
) -> Result<Option<OffsetDateTime>> {
    let since = query_scalar!(
        "SELECT outdated_since FROM regroupings WHERE queue_id = $1",
        queue.0
    );
    Ok(since.fetch_optional(db).await?.flatten())
}

pub async fn ask_for_another_pass(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE regroupings SET needs_another_pass = TRUE WHERE queue_id = $1",
        queue.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Gives whether it needed one.
pub async fn add_pass_if_needed(db: &mut LockedQueue, queue: QueueId) -> Result<bool> {
    let size = size_of(db, queue).await?;
    let added = query_file!(
        "src/classes/grouping/sql/regroupings_add_pass.sql",
        queue.0,
        size,
    );
    Ok(added.execute(&mut **db).await?.rows_affected() == 1)
}

pub async fn finish(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE regroupings SET finished_at = now(), outdated_since = NULL, needs_another_pass = FALSE
         WHERE queue_id = $1",
        queue.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
