//! The marks that a restore leaves on queues and sends.

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_scalar};
use time::OffsetDateTime;

use crate::Result;

/// Gives the time of the mark.
pub async fn mark_queues(db: &mut PgConnection) -> Result<OffsetDateTime> {
    let now = query_scalar!(
        r#"WITH marked AS (
               UPDATE queues SET restored_at = statement_timestamp(), restore_is_settled = false,
                   earlier_restores = CASE WHEN restored_at IS NULL THEN '{}' ELSE restored_at || earlier_restores END
           )
           SELECT statement_timestamp() AS "now!""#
    );
    Ok(now.fetch_one(db).await?)
}

/// Each gets what it takes to know it if it comes back.
pub async fn doubt_waiting(
    db: &mut PgConnection,
    id: ReplayId,
    restored_at: OffsetDateTime,
) -> Result<()> {
    query!(
        "UPDATE sends SET state = 'in_doubt', restored_at = $2,
             detail = 'It was waiting to be sent at the time of the backup that the database was restored from.',
             tried_at = coalesce(tried_at, (SELECT requested_at FROM replays WHERE id = $1)),
             payload_digest = coalesce(payload_digest, (SELECT payload_digest FROM arrivals WHERE id = sends.message_id))
         WHERE replay_id = $1 AND state = 'waiting' AND stage > 0",
        id.0,
        restored_at,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn has_left_doubt(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM sends WHERE replay_id = $1 AND state = 'in_doubt' AND restored_at IS NOT NULL) AS "any!""#,
        id.0,
    );
    Ok(any.fetch_one(db).await?)
}

/// Lifts the latest restore, and gives the names of the queues that it had marked. A send whose own try had no answer keeps that doubt.
pub async fn lift(db: &mut PgConnection, scope: Option<&[i32]>) -> Result<Vec<String>> {
    query!(
        "UPDATE sends s SET restored_at = NULL, detail = NULL,
             state = CASE
                 WHEN r.state IN ('pending', 'running', 'paused', 'halted') THEN 'waiting'
                 WHEN unsure_since IS NULL THEN 'released' ELSE 'in_doubt'
             END::send_state,
             tried_at = CASE WHEN unsure_since IS NOT NULL THEN tried_at END,
             payload_digest = CASE WHEN unsure_since IS NOT NULL THEN payload_digest END
         FROM replays r JOIN queues q ON q.id = r.queue_id
         WHERE r.id = s.replay_id AND s.state = 'in_doubt' AND s.restored_at = q.restored_at AND is_within(q.id, $1)",
        scope,
    )
    .execute(&mut *db)
    .await?;
    let names = query_scalar!(
        "WITH lifted AS (
             UPDATE queues SET restored_at = earlier_restores[1], earlier_restores = earlier_restores[2:], restore_is_settled = earlier_restores = '{}'
             WHERE restored_at IS NOT NULL AND is_within(id, $1) RETURNING name
         )
         SELECT name FROM lifted ORDER BY name",
        scope,
    );
    Ok(names.fetch_all(db).await?)
}

/// Passes over a queue that is locked, which may be getting a new mark.
pub async fn note_settled(db: &mut PgConnection) -> Result<()> {
    query!(
        "UPDATE queues SET restore_is_settled = true WHERE id = ANY(ARRAY(
             SELECT id FROM queues q WHERE NOT restore_is_settled AND unsettled_restore(q) IS NULL FOR NO KEY UPDATE SKIP LOCKED
         ))"
    )
    .execute(db)
    .await?;
    Ok(())
}
