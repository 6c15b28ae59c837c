//! Alerts with their deliveries, as people see them.

use nixie_domain::{
    Alert, AlertDelivery, AlertFilter, AlertId, AlertKind, AlertReport, AlertUpdate, Timestamp,
    Urgency,
};
use sqlx::{PgConnection, query, query_file, query_file_scalar, query_scalar, types::Json};

use super::{causes::Causes, trackers};
use crate::{
    Result,
    foundation::{access::Scope, keys::SealedText, queues::QueueId},
    messages::secrets::Secrets,
    observers::alerts::tracker::INCIDENT_KINDS,
};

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
    let rows = query_file!("src/observers/alerts/sql/reports_load.sql", ids);
    let rows = rows.fetch_all(&mut *db).await?;
    let (mut secrets, mut reports) = (Secrets::default(), vec![]);
    for row in rows {
        let mut detail = row.detail.map(String::from);
        if let Some(causes) = row.causes {
            detail = causes.0.in_words(db).await?;
        } else if let Some(queue) = row.queue_id {
            let texts = Vec::from_iter(detail.as_mut());
            secrets.hide(db, Some(QueueId(queue)), &[], texts).await?;
        }
        let alert = Alert {
            id: AlertId(row.id),
            key: row.key,
            kind: row.kind,
            queue: row.queue,
            summary: row.summary.0,
            detail,
            path: row.path,
            fired_at: Timestamp(row.fired_at),
            resolved_at: row.resolved_at.map(Timestamp),
            ending: row.ending.map(String::from),
            updates: updates(db, row.id).await?,
        };
        reports.push(AlertReport {
            alert,
            deliveries: row.deliveries.0,
        });
    }
    Ok(reports)
}

async fn updates(db: &mut PgConnection, alert: i64) -> Result<Vec<AlertUpdate>> {
    let rows = query!(
        r#"SELECT number, at, kinds AS "kinds: Vec<AlertKind>", urgency AS "urgency: Urgency",
           summary AS "summary: SealedText" FROM alert_updates WHERE alert_id = $1 ORDER BY number"#,
        alert,
    );
    let updates = rows.map(|row| AlertUpdate {
        number: row.number,
        at: Timestamp(row.at),
        kinds: row.kinds,
        urgency: row.urgency,
        summary: row.summary.0,
    });
    Ok(updates.fetch_all(db).await?)
}
