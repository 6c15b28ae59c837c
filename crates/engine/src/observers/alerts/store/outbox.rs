//! The deliveries of alerts to routes, and their retries.

use std::{collections::HashMap, time::Duration};

use nixie_domain::{Alert, AlertKind};
use sqlx::{PgConnection, query, query_file};

use super::reports;
use crate::{Result, foundation::database::column};

/// Adds a delivery for each pair of an alert and a route, unless it exists already.
pub async fn post(db: &mut PgConnection, deliveries: &[(i64, &str)]) -> Result<()> {
    query!(
        "INSERT INTO deliveries (alert_id, route) SELECT * FROM unnest($1::bigint[], $2::text[])
         ON CONFLICT DO NOTHING",
        &column(deliveries, |(alert, _)| *alert),
        &column(deliveries, |(_, route)| *route) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub struct DueDelivery {
    pub alert: Alert,
    pub told_firing: bool,
    pub failures: i32,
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
        failures: row.failures,
    }))
}

/// Records a delivery. A checkpoint's is then complete, since its resolution is never sent.
pub async fn note_delivered(db: &mut PgConnection, route: &str, due: &DueDelivery) -> Result<()> {
    query!(
        "UPDATE deliveries
         SET told_firing = true, told_resolved = $4,
         due_at = CASE WHEN NOT $4 THEN now() END, failures = 0, problem = NULL
         WHERE (alert_id, route, told_firing) = ($1, $2, $3)",
        due.alert.id.0,
        route,
        due.told_firing,
        due.told_firing || due.alert.kind == AlertKind::Checkpoint,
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
         SET failures = failures + 1, problem = $4, due_at = now() + make_interval(secs => $5)
         WHERE (alert_id, route, told_firing) = ($1, $2, $3) AND due_at IS NOT NULL",
        due.alert.id.0,
        route,
        due.told_firing,
        problem,
        wait.as_secs_f64(),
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

/// For each route with any: how many deliveries are failing, and why the newest did.
pub async fn failures(db: &mut PgConnection) -> Result<HashMap<String, (i64, String)>> {
    let rows = query!(
        r#"SELECT route, count(*) AS "failing!", (array_agg(problem ORDER BY alert_id DESC))[1] AS "problem!"
           FROM deliveries WHERE due_at IS NOT NULL AND failures > 0 GROUP BY route"#
    );
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| (row.route, (row.failing, row.problem)))
        .collect())
}
