//! The lists behind stages' events. A send goes on changing, as by a late return, so each event keeps its own.

use futures::TryStreamExt;
use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};

use crate::{
    Result,
    audit::{Digester, chain::Outcome},
};

pub async fn keep(db: &mut PgConnection, replay: ReplayId, stage: i32) -> Result<i64> {
    let list = query_scalar!(
        r#"WITH list AS (SELECT nextval('outcome_lists') AS id), kept AS (
               INSERT INTO stage_outcomes SELECT (TABLE list), message_id, state, sqs_message_id, content_digest
               FROM sends WHERE replay_id = $1 AND stage = $2 AND tried_at IS NOT NULL
           )
           SELECT id AS "id!" FROM list"#,
        replay.0,
        stage,
    );
    Ok(list.fetch_one(db).await?)
}

pub async fn digest(db: &mut PgConnection, list: i64) -> Result<String> {
    let mut outcomes = query_as!(
        Outcome,
        "SELECT message_id AS message, state, sqs_message_id, content_digest FROM stage_outcomes WHERE list = $1 ORDER BY message_id",
        list
    )
    .fetch(db);
    let mut digester = Digester::new();
    while let Some(outcome) = outcomes.try_next().await? {
        outcome.add_to(&mut digester);
    }
    Ok(hex::encode(digester.finish()))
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
pub async fn page(
    db: &mut PgConnection,
    list: i64,
    after: i64,
    rows: i64,
) -> Result<Vec<(Outcome, Vec<String>)>> {
    let rows = query!(
        r#"SELECT o.*, (SELECT key_values(business_keys) FROM arrivals WHERE id = o.message_id) AS "keys: Json<Vec<String>>"
           FROM stage_outcomes o WHERE list = $1 AND message_id > $2 ORDER BY message_id LIMIT $3"#,
        list,
        after,
        rows,
    );
    let outcomes = rows.map(|row| {
        let outcome = Outcome {
            message: row.message_id,
            state: row.state,
            sqs_message_id: row.sqs_message_id,
            content_digest: row.content_digest,
        };
        (outcome, row.keys.unwrap_or_default().0)
    });
    Ok(outcomes.fetch_all(db).await?)
}
