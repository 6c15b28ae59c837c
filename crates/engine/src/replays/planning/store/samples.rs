//! Samples of what a queue has held.

use nixie_letters::Remark;
use sqlx::{PgConnection, query_file_as, query_scalar};

use crate::{Result, foundation::queues::QueueId};

pub struct Sampled {
    pub id: i64,
    pub size: i32,
    /// Whether SQS moved it from its source.
    pub was_moved: bool,
    /// Whether its original differs from what was parked.
    pub is_wrapped: bool,
}

/// The classes with the most messages, in any state.
pub async fn largest_classes(db: &mut PgConnection, queue: QueueId, rows: i64) -> Result<Vec<i64>> {
    let classes = query_scalar!(
        "SELECT id FROM classes WHERE queue_id = $1 AND root_id IS NULL
         ORDER BY open + replayed + discarded DESC, id LIMIT $2",
        queue.0,
        rows,
    );
    Ok(classes.fetch_all(db).await?)
}

/// Any start of the result is spread over all of the classes.
pub async fn of_classes(db: &mut PgConnection, classes: &[i64], rows: i64) -> Result<Vec<Sampled>> {
    let sampled = query_file_as!(
        Sampled,
        "src/replays/planning/sql/samples_of_classes.sql",
        classes,
        rows,
        <&str>::from(Remark::OriginalInDoubt),
    );
    Ok(sampled.fetch_all(db).await?)
}
