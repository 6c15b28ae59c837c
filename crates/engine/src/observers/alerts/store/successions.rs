//! The classes to which a new reading has moved messages, which makes them no news.

use sqlx::{PgConnection, query_file_as};

use crate::Result;

pub struct UntoldSuccession {
    pub queue: i32,
    pub class: i64,
    pub successor: i64,
    /// Whether the successor has that status.
    pub came_back: bool,
}

/// Comes after the look at these queues, so that it has every succession whose messages the look saw.
pub async fn take(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<UntoldSuccession>> {
    let taken = query_file_as!(
        UntoldSuccession,
        "src/observers/alerts/sql/trackers_take_successions.sql",
        queues,
    );
    Ok(taken.fetch_all(db).await?)
}
