//! Clearing away what has run out. Nothing depends on when that happens.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    desk::people::store::{attempts, sessions},
    foundation::{database::Database, periodic, submissions},
    messages::search::saved,
    replays::store::{drafts, restores},
};

pub async fn run(db: Database, stop: CancellationToken) {
    periodic::repeat_every(Duration::from_secs(10), "tidy up", &stop, || tidy(&db)).await;
}

async fn tidy(db: &Database) -> Result<bool> {
    let mut db = db.pool().acquire().await?;
    restores::note_settled(&mut db).await?;
    sessions::forget_old(&mut db).await?;
    attempts::forget_old(&mut db).await?;
    submissions::remove_old(&mut db).await?;
    drafts::forget(&mut db, false).await?;
    saved::forget_old(&mut db).await?;

    Ok(false)
}
