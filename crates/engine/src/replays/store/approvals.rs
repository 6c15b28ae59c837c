use nixie_domain::{AccountId, ReplayId};
use sqlx::{PgConnection, query, query_file_as, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use super::runs::Run;
use crate::{
    Result,
    foundation::{keys::SealedText, queues::LockedQueue},
};

/// Adds an approval, and gives how many the replay has now.
pub async fn add(
    db: &mut LockedQueue,
    id: ReplayId,
    approver: AccountId,
    digest: &str,
    flag: Option<&str>,
) -> Result<i64> {
    let given = query_scalar!(
        r#"WITH added AS (INSERT INTO approvals (replay_id, approver_id, digest, flag) VALUES ($1, $2, $3, $4))
           SELECT count(*) + 1 AS "given!" FROM approvals WHERE replay_id = $1 AND state <> 'void'"#,
        id.0,
        approver.0,
        digest,
        flag,
    );
    Ok(given.fetch_one(&mut **db).await?)
}

/// Voids an account's approvals of replays that have not started, except in the queues where it may still approve. None
/// stands for all queues. Gives the ids of those replays.
pub async fn make_void(
    db: &mut PgConnection,
    approver: AccountId,
    still_in: Option<Vec<String>>,
) -> Result<Vec<i64>> {
    let replays = query_file_scalar!(
        "src/replays/store/sql/approvals_make_void.sql",
        approver.0,
        still_in.as_deref(),
    );
    Ok(replays.fetch_all(db).await?)
}

/// Uses the approvals, so that they can no longer become void. False, and none is used, if too few are left.
pub async fn use_up(db: &mut LockedQueue, run: &Run) -> Result<bool> {
    let enough = query_file_scalar!(
        "src/replays/store/sql/approvals_use_up.sql",
        run.id.0,
        i64::from(run.plan.approvers),
        &run.authors,
    );
    Ok(enough.fetch_one(&mut **db).await?)
}

pub async fn break_glass(db: &mut LockedQueue, id: ReplayId, reason: &str) -> Result<()> {
    query!(
        "UPDATE replays SET break_glass_reason = $2 WHERE id = $1",
        id.0,
        SealedText::from(reason) as _
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Records the review, and gives false if the replay was not waiting for one.
pub async fn review(db: &mut LockedQueue, id: ReplayId, reviewer: AccountId) -> Result<bool> {
    let reviewed = query!(
        "UPDATE replays SET reviewer_id = $2 WHERE id = $1 AND break_glass_reason IS NOT NULL
         AND reviewer_id IS NULL",
        id.0,
        reviewer.0,
    );
    Ok(reviewed.execute(&mut **db).await?.rows_affected() == 1)
}

pub struct AccountChange {
    pub at: OffsetDateTime,
    pub action: String,
    pub detail: String,
}

/// The latest event by which `actor` let the account in, or set its roles or password.
pub async fn last_change_to_account(
    db: &mut PgConnection,
    actor: &str,
    subject: &str,
) -> Result<Option<AccountChange>> {
    let change = query_file_as!(
        AccountChange,
        "src/replays/store/sql/approvals_last_change_to_account.sql",
        actor,
        subject
    );
    Ok(change.fetch_optional(db).await?)
}
