use nixie_domain::AlertKind;
use sqlx::{PgConnection, query, query_as, query_file, query_scalar};

use crate::{Result, foundation::queues::QueueId, observers::alerts::conditions::AlertCondition};

/// Takes the lock that lets one process at a time fire and resolve alerts. Gives false if another has it.
pub async fn try_lock(db: &mut PgConnection) -> Result<bool> {
    Ok(query_scalar!(
        r#"SELECT pg_try_advisory_xact_lock('alerts'::regclass::oid::bigint) AS "taken!""#
    )
    .fetch_one(db)
    .await?)
}

pub struct FiringAlert {
    pub id: i64,
    pub queue: QueueId,
    pub kind: AlertKind,
    pub subject: i64,
}

pub async fn firing(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<FiringAlert>> {
    let alerts = query_as!(
        FiringAlert,
        r#"SELECT id, queue_id AS "queue!", kind AS "kind: AlertKind", subject FROM alerts
           WHERE resolved_at IS NULL AND queue_id = ANY($1)"#,
        queues,
    );
    Ok(alerts.fetch_all(db).await?)
}

pub async fn fire(db: &mut PgConnection, condition: &AlertCondition) -> Result<i64> {
    let id = query_scalar!(
        "INSERT INTO alerts (queue_id, kind, subject, summary, detail, path)
         VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        condition.queue.map(|queue| queue.0),
        condition.kind as _,
        condition.subject,
        condition.summary,
        condition.detail,
        condition.path,
    );
    Ok(id.fetch_one(db).await?)
}

pub async fn note_held(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    query!(
        "UPDATE alerts SET held_at = now() WHERE id = ANY($1) AND kind IN ('depth', 'oldest_age')",
        ids
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A threshold alert waits 30 seconds before it resolves, unless its queue is empty, because a count can hover and two
/// processes' limits can differ.
pub async fn resolve(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    query_file!("src/observers/alerts/sql/alert_rows_resolve.sql", ids)
        .execute(db)
        .await?;
    Ok(())
}

/// Removes class titles from a queue's alerts, since a regrouping may have masked more of them.
pub async fn forget_titles(db: &mut PgConnection, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE alerts SET detail = NULL WHERE queue_id = $1
         AND kind IN ('first_message', 'new_class', 'came_back')",
        queue.0
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Resolves test alerts, and the alerts of queues that no process has in its config any more.
pub async fn resolve_leftovers(db: &mut PgConnection, configured: &[i32]) -> Result<()> {
    query_file!(
        "src/observers/alerts/sql/alert_rows_resolve_leftovers.sql",
        configured,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn of_changed_trail(db: &mut PgConnection) -> Result<Option<i64>> {
    Ok(
        query_scalar!("SELECT id FROM alerts WHERE resolved_at IS NULL AND kind = 'trail_changed'")
            .fetch_optional(db)
            .await?,
    )
}
