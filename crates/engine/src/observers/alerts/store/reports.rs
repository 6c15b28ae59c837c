//! Alerts with their deliveries, as people see them.

use nixie_domain::{Alert, AlertDelivery, AlertId, AlertKind, AlertReport, Timestamp};
use sqlx::{PgConnection, query_file, query_scalar, types::Json};

use crate::{Result, foundation::access::Scope};

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    firing: Option<bool>,
    before: Option<i64>,
    rows: i64,
) -> Result<Vec<AlertReport>> {
    let ids = query_scalar!(
        "SELECT id FROM alerts WHERE id < $1 AND ($2::bool IS NULL OR $2 AND resolved_at IS NULL OR NOT $2
         AND resolved_at IS NOT NULL) AND is_within(queue_id, $4) ORDER BY id DESC LIMIT $3",
        before.unwrap_or(i64::MAX),
        firing,
        rows,
        scope.ids(),
    )
    .fetch_all(&mut *db)
    .await?;
    load(db, &ids).await
}

/// The alert that told of a class, or that it came back.
pub async fn of_class(db: &mut PgConnection, class: i64) -> Result<Option<AlertReport>> {
    let ids = query_scalar!(
        r#"SELECT alert_id AS "id!" FROM announced_classes WHERE class_id = $1
           UNION ALL SELECT id FROM alerts WHERE kind = 'came_back' AND subject = $1 AND resolved_at IS NULL"#,
        class,
    )
    .fetch_all(&mut *db)
    .await?;
    Ok(load(db, &ids).await?.into_iter().next())
}

/// Newest first.
pub async fn load(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<AlertReport>> {
    let rows = query_file!("src/observers/alerts/sql/reports_load.sql", ids,);
    let reports = rows.map(|row| AlertReport {
        alert: Alert {
            id: AlertId(row.id),
            key: row.key,
            kind: row.kind,
            queue: row.queue,
            summary: row.summary,
            detail: row.detail,
            path: row.path,
            fired_at: Timestamp(row.fired_at),
            resolved_at: row.resolved_at.map(Timestamp),
        },
        deliveries: row.deliveries.0,
    });
    Ok(reports.fetch_all(db).await?)
}
