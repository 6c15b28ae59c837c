//! Plans that were given up while they were being prepared.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query_file, query_scalar};

use super::edits;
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

/// Drops a part that was never written, with the edits that were made for it. False if none is left.
pub async fn drop_part(db: &mut LockedQueue, id: ReplayId) -> Result<bool> {
    let dropped = query_scalar!(
        r#"DELETE FROM plan_parts WHERE id = (SELECT id FROM plan_parts WHERE replay_id = $1 ORDER BY id LIMIT 1)
           RETURNING array_remove(edits, NULL) AS "edits!""#,
        id.0
    );
    let Some(made) = dropped.fetch_optional(&mut **db).await? else {
        return Ok(false);
    };
    edits::drop_unused(db, &made).await?;
    Ok(true)
}
