//! The deliveries of alerts to routes, and their retries.

use std::{collections::HashMap, time::Duration};

use nixie_domain::{Alert, AlertKind, Urgency};
use sqlx::{PgConnection, query, query_file, query_file_as};

use super::reports;
use crate::{
    Result,
    foundation::{
        access::Scope,
        database::column,
        keys::{MaybeSealed, SealedText},
        queues::QueueId,
    },
};

pub struct LatestUpdate {
    pub alert: i64,
    pub queue: QueueId,
    pub kind: AlertKind,
    pub urgency: Urgency,
    pub number: i32,
}

pub async fn latest_updates(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<LatestUpdate>> {
    let updates = query_file_as!(
        LatestUpdate,
        "src/observers/alerts/sql/outbox_latest_updates.sql",
        queues,
    );
    Ok(updates.fetch_all(db).await?)
}

/// Takes alerts, each with a route and the number of an update that it is to hear, unless it has already.
pub async fn post(db: &mut PgConnection, deliveries: &[(i64, &str, i32)]) -> Result<()> {
    query_file!(
        "src/observers/alerts/sql/outbox_post.sql",
        &column(deliveries, |(alert, ..)| *alert),
        &column(deliveries, |(_, route, _)| *route) as _,
        &column(deliveries, |(.., number)| *number),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub struct DueDelivery {
    pub alert: Alert,
    /// Whether all that is left to tell is that it resolved.
    pub told_firing: bool,
    pub told_update: i32,
    pub failures: i32,
    /// Which of an e-mail route's addresses have had which notice.
    pub receipts: Vec<String>,
}

/// Claims the route's next delivery. If this process dies, another tries 30 seconds later.
pub async fn claim(db: &mut PgConnection, route: &str) -> Result<Option<DueDelivery>> {
    let claimed = query_file!("src/observers/alerts/sql/outbox_claim.sql", route,);
    let Some(row) = claimed.fetch_optional(&mut *db).await? else {
        return Ok(None);
    };
    let alert = reports::load(db, &[row.alert_id]).await?.remove(0).alert;
    Ok(Some(DueDelivery {
        alert,
        told_firing: row.told_firing,
        told_update: row.told_update,
        failures: row.failures,
        receipts: row.receipts,
    }))
}

/// Records a delivery. A checkpoint's is then complete, since its resolution is never sent.
pub async fn note_delivered(db: &mut PgConnection, route: &str, due: &DueDelivery) -> Result<()> {
    query!(
        "UPDATE deliveries
         SET told_update = greatest(told_update, $3), told_resolved = $4,
         due_at = CASE WHEN NOT $4 THEN now() END, failures = 0, problem = NULL,
         receipts = CASE WHEN $4 THEN '{}' ELSE $5::text[] END
         WHERE (alert_id, route) = ($1, $2) AND NOT told_resolved",
        due.alert.id.0,
        route,
        due.alert.latest().number,
        due.told_firing || due.alert.kind == AlertKind::Checkpoint,
        &due.receipts,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn note_failure(
    db: &mut PgConnection,
    route: &str,
    due: &DueDelivery,
    problem: &str,
    wait: Duration,
) -> Result<()> {
    query!(
        "UPDATE deliveries
         SET failures = failures + 1, problem = $4::bytea, due_at = now() + make_interval(secs => $5),
         receipts = $6
         WHERE (alert_id, route, told_update) = ($1, $2, $3) AND due_at IS NOT NULL",
        due.alert.id.0,
        route,
        due.told_update,
        SealedText::from(problem) as _,
        wait.as_secs_f64(),
        &due.receipts,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Stops retrying the deliveries of alerts that resolved over a day ago.
pub async fn give_up_on_old(db: &mut PgConnection) -> Result<()> {
    query!(
        "UPDATE deliveries SET due_at = NULL WHERE due_at IS NOT NULL
         AND (SELECT resolved_at < now() - interval '24 hours' FROM alerts WHERE id = alert_id)"
    )
    .execute(db)
    .await?;
    Ok(())
}

/// For each route with any in the scope: how many deliveries are failing, and why the newest did.
pub async fn failures(
    db: &mut PgConnection,
    scope: &Scope,
) -> Result<HashMap<String, (i64, String)>> {
    let rows = query_file!("src/observers/alerts/sql/outbox_failures.sql", scope.ids());
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| (row.route, (row.failing, row.problem.into())))
        .collect())
}
