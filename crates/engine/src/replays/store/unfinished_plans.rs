//! Plans that were given up while they were being prepared.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query_file, query_scalar};

use crate::{Result, foundation::queues::LockedQueue};

/// The request that this plan was to replace, if that still waits for approval.
pub async fn standing_request(db: &mut PgConnection, id: ReplayId) -> Result<Option<ReplayId>> {
    let old = query_scalar!(
        "SELECT id FROM replays WHERE id = (SELECT revises FROM replays WHERE id = $1) AND state = 'pending'",
        id.0
    );
    Ok(old.fetch_optional(db).await?.map(ReplayId))
}

/// For when none of its sends waits any more.
pub async fn close(db: &mut LockedQueue, id: ReplayId) -> Result<()> {
    query_file!("src/replays/store/sql/unfinished_plans_close.sql", id.0)
        .execute(&mut **db)
        .await?;
    Ok(())
}
