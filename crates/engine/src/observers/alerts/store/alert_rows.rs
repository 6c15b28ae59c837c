use nixie_domain::{AlertKind, Urgency};
use sqlx::{PgConnection, query, query_as, query_file, query_scalar, types::Json};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::QueueId},
    observers::alerts::conditions::AlertCondition,
};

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

/// Fires an alert that has one thing to say.
pub async fn fire(db: &mut PgConnection, condition: &AlertCondition) -> Result<i64> {
    let id = open(db, condition).await?;
    add_update(db, id, &[condition.kind], Urgency::Urgent).await?;
    Ok(id)
}

/// The alert needs its first update before this commits.
pub async fn open(db: &mut PgConnection, condition: &AlertCondition) -> Result<i64> {
    let id = query_scalar!(
        "INSERT INTO alerts (queue_id, kind, subject, summary, detail, causes, path)
         VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
        condition.queue.map(|queue| queue.0),
        condition.kind as _,
        condition.subject,
        SealedText(condition.summary.clone()) as _,
        condition.detail.clone().map(SealedText) as _,
        condition.causes.as_ref().map(Json) as _,
        condition.path,
    );
    Ok(id.fetch_one(db).await?)
}

/// Words that name no cause leave the last ones, and their link.
pub async fn reword(db: &mut PgConnection, id: i64, condition: &AlertCondition) -> Result<()> {
    query!(
        "UPDATE alerts SET summary = $2, causes = coalesce($3::jsonb, causes),
         path = CASE WHEN $3::jsonb IS NULL THEN path ELSE $4::text END WHERE id = $1",
        id,
        SealedText(condition.summary.clone()) as _,
        condition.causes.as_ref().map(Json) as _,
        condition.path,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn add_update(
    db: &mut PgConnection,
    id: i64,
    kinds: &[AlertKind],
    urgency: Urgency,
) -> Result<()> {
    query_file!(
        "src/observers/alerts/sql/alert_rows_add_update.sql",
        id,
        kinds as _,
        urgency as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn end(db: &mut PgConnection, id: i64, ending: &str) -> Result<()> {
    query!(
        "UPDATE alerts SET resolved_at = now(), ending = $2 WHERE id = $1",
        id,
        SealedText::from(ending) as _,
    )
    .execute(db)
    .await?;
    Ok(())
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
