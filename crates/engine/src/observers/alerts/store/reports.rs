//! Alerts with their deliveries, as people see them.

use nixie_domain::{
    Alert, AlertDelivery, AlertFilter, AlertId, AlertKind, AlertReport, AlertUpdate, Timestamp,
};
use sqlx::{PgConnection, query_file, query_file_scalar, query_scalar, types::Json};

use super::trackers;
use crate::{Result, foundation::access::Scope, observers::alerts::tracker::INCIDENT_KINDS};

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    filter: &AlertFilter,
    before: Option<i64>,
    rows: i64,
) -> Result<Vec<AlertReport>> {
    let ids = query_file_scalar!(
        "src/observers/alerts/sql/reports_list.sql",
        before.unwrap_or(i64::MAX),
        filter.firing,
        filter.checkpoints,
        scope.ids(),
        rows,
    )
    .fetch_all(&mut *db)
    .await?;
    load(db, &ids).await
}

/// The alert that told of a class.
pub async fn of_class(db: &mut PgConnection, class: i64) -> Result<Option<AlertReport>> {
    let Some((queue, incident)) = trackers::incident_of(db, class).await? else {
        return Ok(None);
    };
    let ids = query_scalar!(
        "SELECT id FROM alerts WHERE queue_id = $1 AND subject = $2 AND kind = ANY($3)",
        queue.0,
        incident,
        &INCIDENT_KINDS[..] as _,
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
            ending: row.ending,
            updates: row.updates.0,
        },
        deliveries: row.deliveries.0,
    });
    Ok(reports.fetch_all(db).await?)
}
