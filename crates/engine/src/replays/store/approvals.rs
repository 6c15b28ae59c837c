use nixie_domain::{AccountId, ReplayId};
use sqlx::{PgConnection, query, query_scalar};

use crate::Result;

/// How many approvals the replay has now.
pub async fn add(
    db: &mut PgConnection,
    id: ReplayId,
    approver: AccountId,
    digest: &str,
) -> Result<i64> {
    let given = query_scalar!(
        r#"WITH added AS (INSERT INTO approvals (replay_id, approver_id, digest) VALUES ($1, $2, $3))
           SELECT count(*) + 1 AS "given!" FROM approvals WHERE replay_id = $1"#,
        id.0,
        approver.0,
        digest,
    );
    Ok(given.fetch_one(db).await?)
}

pub async fn break_glass(db: &mut PgConnection, id: ReplayId, reason: &str) -> Result<()> {
    query!(
        "UPDATE replays SET break_glass_reason = $2 WHERE id = $1",
        id.0,
        reason
    )
    .execute(db)
    .await?;
    Ok(())
}

/// False unless it was waiting for one.
pub async fn review(db: &mut PgConnection, id: ReplayId, reviewer: AccountId) -> Result<bool> {
    let reviewed = query!(
        "UPDATE replays SET reviewer_id = $2 WHERE id = $1 AND break_glass_reason IS NOT NULL AND reviewer_id IS NULL",
        id.0,
        reviewer.0,
    );
    Ok(reviewed.execute(db).await?.rows_affected() == 1)
}
