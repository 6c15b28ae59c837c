//! The rows outside the chain that events speak of.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_file_scalar, query_scalar};

use crate::{Result, foundation::audit::StageOutcome, messages::business_keys};

/// Whether the replay has this requester and this digest, and the approvers that its events name.
pub async fn is_as_recorded(
    db: &mut PgConnection,
    replay: ReplayId,
    requester: &str,
    digest: &str,
) -> Result<bool> {
    let same = query_file_scalar!(
        "src/observers/audit_review/sql/records_is_as_recorded.sql",
        replay.0,
        requester,
        digest,
    );
    Ok(same.fetch_one(db).await?)
}

/// The ids of the messages that an event covers, ascending.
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
    let message = query_file_scalar!(
        "src/observers/audit_review/sql/records_first_contradicted.sql",
        list,
        replay.0,
        stage,
    );
    Ok(message.fetch_one(db).await?)
}

/// A page of a stage's outcomes in the order of their messages, each with its message's business keys.
pub async fn outcomes_page(
    db: &mut PgConnection,
    list: i64,
    after: i64,
    rows: i64,
) -> Result<Vec<(StageOutcome, Vec<String>)>> {
    let rows = query!(
        r#"SELECT o.*, (SELECT business_keys FROM arrivals
           WHERE id = o.message_id) AS "keys?" FROM stage_outcomes o WHERE list = $1
           AND message_id > $2 ORDER BY message_id LIMIT $3"#,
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
        (outcome, business_keys::values(row.keys.as_deref()))
    });
    Ok(outcomes.fetch_all(db).await?)
}
