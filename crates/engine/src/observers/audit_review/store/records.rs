//! The rows outside the chain that events speak of.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_scalar, types::Json};

use crate::{Result, foundation::audit::StageOutcome};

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

/// The first message whose send is not what the list says, nor anything that could have followed from that.
pub async fn first_contradicted(
    db: &mut PgConnection,
    list: i64,
    replay: ReplayId,
    stage: i32,
) -> Result<Option<i64>> {
    let message = query_scalar!(
        "SELECT min(o.message_id) FROM stage_outcomes o LEFT JOIN sends s ON (s.replay_id, s.message_id, s.stage) = ($2, o.message_id, $3)
         WHERE list = $1 AND (s.content_digest = o.content_digest AND CASE o.state
             WHEN 'sent' THEN s.state IN ('sent', 'returned') AND s.sqs_message_id IS NOT DISTINCT FROM o.sqs_message_id
             WHEN 'returned' THEN s.state = 'returned' AND s.sqs_message_id IS NOT DISTINCT FROM o.sqs_message_id
             WHEN 'refused' THEN s.state IN ('refused', 'returned')
             WHEN 'released' THEN s.state = 'released'
             ELSE true
         END) IS NOT TRUE",
        list,
        replay.0,
        stage,
    );
    Ok(message.fetch_one(db).await?)
}

/// Ascending, each with its message's business keys.
pub async fn outcomes_page(
    db: &mut PgConnection,
    list: i64,
    after: i64,
    rows: i64,
) -> Result<Vec<(StageOutcome, Vec<String>)>> {
    let rows = query!(
        r#"SELECT o.*, (SELECT key_values(business_keys) FROM arrivals WHERE id = o.message_id) AS "keys: Json<Vec<String>>"
           FROM stage_outcomes o WHERE list = $1 AND message_id > $2 ORDER BY message_id LIMIT $3"#,
        list,
        after,
        rows,
    );
    let outcomes = rows.map(|row| {
        let outcome = StageOutcome {
            message: row.message_id,
            state: row.state,
            sqs_message_id: row.sqs_message_id,
            content_digest: row.content_digest,
        };
        (outcome, row.keys.unwrap_or_default().0)
    });
    Ok(outcomes.fetch_all(db).await?)
}
