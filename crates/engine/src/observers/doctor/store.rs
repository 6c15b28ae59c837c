use nixie_domain::{Checkup, Finding, Pair, Timestamp};
use sqlx::{PgConnection, query, query_file, types::Json};
use time::Duration;

use super::Diagnosis;
use crate::Result;

pub async fn want_if_older(db: &mut PgConnection, age: Duration) -> Result<()> {
    query!(
        "UPDATE checkup SET due_at = now()
         WHERE only_row AND due_at IS NULL
         AND (checked_at IS NULL OR checked_at < now() - make_interval(secs => $1))",
        age.as_seconds_f64(),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Claims a checkup that is due. If it outlasts the claim, another process starts one too, which does no harm.
pub async fn claim(db: &mut PgConnection) -> Result<bool> {
    let claim = query!(
        "UPDATE checkup SET due_at = now() + interval '2 minutes' WHERE only_row AND due_at <= now()"
    );
    Ok(claim.execute(db).await?.rows_affected() == 1)
}

pub async fn replace(db: &mut PgConnection, diagnosis: &Diagnosis) -> Result<()> {
    query!(
        "UPDATE checkup SET due_at = NULL, checked_at = now(), queues = $1, findings = $2, pairs = $3
         WHERE only_row",
        diagnosis.queues as i64,
        diagnosis.findings.len() as i64,
        Json(&diagnosis.pairs) as _,
    )
    .execute(&mut *db)
    .await?;
    query!("DELETE FROM findings").execute(&mut *db).await?;
    query!(
        "INSERT INTO findings SELECT ordinality, value FROM jsonb_array_elements($1) WITH ORDINALITY",
        Json(&diagnosis.findings) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn checkup(db: &mut PgConnection) -> Result<Checkup> {
    let row = query!(r#"SELECT due_at, checked_at, queues, findings, pairs AS "pairs: Json<Vec<Pair>>" FROM checkup
           WHERE only_row"#)
        .fetch_one(db)
        .await?;
    let (pairs, other_pairs): (Vec<Pair>, Vec<Pair>) = row
        .pairs
        .0
        .into_iter()
        .partition(|pair| pair.queue.is_some());
    Ok(Checkup {
        checked_at: row.checked_at.map(Timestamp),
        under_way: row.due_at.is_some(),
        queues: row.queues,
        findings: row.findings,
        pairs,
        other_pairs,
    })
}

/// The query says what `visible` and `pair` pick.
pub async fn findings(
    db: &mut PgConnection,
    visible: Option<&[String]>,
    pair: Option<&str>,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, Finding)>> {
    let rows = query_file!(
        "src/observers/doctor/sql/findings.sql",
        after.unwrap_or(0),
        rows,
        visible,
        pair,
    );
    Ok(rows
        .map(|row| (row.position, row.finding.0))
        .fetch_all(db)
        .await?)
}
