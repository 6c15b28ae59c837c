//! The rows outside the chain that pages and evidence take their facts from.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query_scalar};

use crate::Result;

pub async fn plan_digest(db: &mut PgConnection, replay: ReplayId) -> Result<String> {
    let digest = query_scalar!(
        r#"SELECT plan_digest(plan) AS "digest!" FROM replays WHERE id = $1"#,
        replay.0
    );
    Ok(digest.fetch_one(db).await?)
}

/// Whether the replay has this requester and these digests, and the approvers that its events name.
pub async fn is_as_recorded(
    db: &mut PgConnection,
    replay: ReplayId,
    requester: &str,
    digest: &str,
    plan_digest: &str,
) -> Result<bool> {
    let same = query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM replays r JOIN accounts a ON a.id = requester_id WHERE r.id = $1 AND (name, digest, plan_digest(plan)) = ($2, $3, $4)
           ) AND ARRAY(SELECT name FROM approvals JOIN accounts ON id = approver_id WHERE replay_id = $1 ORDER BY name) = ARRAY(
               SELECT actor FROM audit_events WHERE subject = 'replay/' || $1 AND action IN ('replay.approve', 'replay.break_glass') ORDER BY actor
           ) AS "same!""#,
        replay.0,
        requester,
        digest,
        plan_digest,
    );
    Ok(same.fetch_one(db).await?)
}

/// Ascending.
pub async fn messages_of(db: &mut PgConnection, seq: i64) -> Result<Vec<i64>> {
    Ok(query_scalar!(
        "SELECT message_id FROM message_events WHERE seq = $1 ORDER BY message_id",
        seq
    )
    .fetch_all(db)
    .await?)
}
