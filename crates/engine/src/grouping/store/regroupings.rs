use nixie_domain::{Regrouping, Timestamp};
use sqlx::{PgConnection, query, query_scalar};

use crate::Result;

/// How many messages a queue has, in any state.
pub async fn size_of(db: &mut PgConnection, queue: i32) -> Result<i64> {
    let size = query_scalar!(
        r#"SELECT parked + reserved + replayed + in_doubt + discarded AS "size!" FROM queues WHERE id = $1"#,
        queue
    );
    Ok(size.fetch_one(db).await?)
}

/// The queue must be locked.
pub async fn start(db: &mut PgConnection, queue: i32) -> Result<Regrouping> {
    let total = size_of(db, queue).await?;
    query!(
        "INSERT INTO regroupings (queue_id, total, reached) VALUES ($1, $2, (SELECT coalesce(max(id), 0) + 1 FROM messages))
         ON CONFLICT (queue_id) DO UPDATE SET total = $2, reached = excluded.reached, done = 0, moved = 0, finished_at = NULL,
             may_mask_more = true",
        queue, total,
    ).execute(db).await?;
    Ok(Regrouping {
        total,
        done: 0,
        moved: 0,
        finished_at: None,
    })
}

pub async fn latest(db: &mut PgConnection, queue: i32) -> Result<Option<Regrouping>> {
    let row = query!(
        "SELECT total, done, moved, finished_at FROM regroupings WHERE queue_id = $1",
        queue
    );
    let regrouping = row.map(|row| Regrouping {
        total: row.total,
        done: row.done,
        moved: row.moved,
        finished_at: row.finished_at.map(Timestamp),
    });
    Ok(regrouping.fetch_optional(db).await?)
}

pub async fn unfinished(db: &mut PgConnection) -> Result<Vec<i32>> {
    Ok(query_scalar!(
        "SELECT queue_id FROM regroupings WHERE finished_at IS NULL ORDER BY queue_id"
    )
    .fetch_all(db)
    .await?)
}

/// None once it has finished.
pub async fn reached(db: &mut PgConnection, queue: i32) -> Result<Option<i64>> {
    Ok(query_scalar!(
        "SELECT reached FROM regroupings WHERE queue_id = $1 AND finished_at IS NULL",
        queue
    )
    .fetch_optional(db)
    .await?)
}

pub async fn advance(db: &mut PgConnection, queue: i32, read: &[i64], moved: i64) -> Result<()> {
    query!(
        "UPDATE regroupings SET reached = $2, done = done + $3, moved = moved + $4 WHERE queue_id = $1",
        queue, read.last(), read.len() as i64, moved,
    ).execute(db).await?;
    Ok(())
}

/// Gives whether it may have hidden what was on show before.
pub async fn finish(db: &mut PgConnection, queue: i32) -> Result<bool> {
    let finished = query_scalar!(
        "UPDATE regroupings SET finished_at = now() WHERE queue_id = $1 RETURNING may_mask_more",
        queue
    );
    Ok(finished.fetch_one(db).await?)
}
