//! Merging new search terms into the index in large batches. They are found before that too, only more slowly.

use std::time::Duration;

use sqlx::query;
use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    foundation::{database::Database, periodic},
};

/// Left to itself, Postgres merges them within a commit of intake, which then holds the queue's lock for a second.
pub async fn run(db: Database, stop: CancellationToken) {
    periodic::repeat_every(Duration::from_secs(1), "merge search terms", &stop, || {
        merge(&db)
    })
    .await;
}

async fn merge(db: &Database) -> Result<bool> {
    query!("SELECT FROM merge_new_terms()")
        .execute(db.pool())
        .await?;
    Ok(false)
}
