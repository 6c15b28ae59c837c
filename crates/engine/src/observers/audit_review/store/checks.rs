//! Checkpoints, and the verifications that come before them.

use std::time::Duration;

use nixie_domain::{Checkpoint, Flaw, Timestamp};
use sqlx::{PgConnection, query, query_file_scalar, query_scalar, types::Json};

use crate::Result;

/// If this process dies, another tries ten minutes later.
pub async fn claim_if_due(db: &mut PgConnection, every: Duration) -> Result<bool> {
    let claim = query!(
        "UPDATE audit_check SET claimed_at = now() WHERE only_row
         AND waiting_since < now() - make_interval(secs => $1)
         AND claimed_at < now() - interval '10 minutes'",
        every.as_secs_f64(),
    );
    Ok(claim.execute(db).await?.rows_affected() == 1)
}

pub async fn note_verified(db: &mut PgConnection, flaw: Option<&Flaw>) -> Result<()> {
    query!(
        "UPDATE audit_check
         SET waiting_since = now(), claimed_at = '-infinity', verified_at = now(), flaw = $1
         WHERE only_row",
        flaw.map(Json) as _
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn verified_at(db: &mut PgConnection) -> Result<Option<Timestamp>> {
    Ok(
        query_scalar!("SELECT verified_at FROM audit_check WHERE only_row")
            .fetch_optional(db)
            .await?
            .flatten()
            .map(Timestamp),
    )
}

pub async fn flaw_found(db: &mut PgConnection) -> Result<Option<Flaw>> {
    let flaw =
        query_scalar!(r#"SELECT flaw AS "flaw: Json<Flaw>" FROM audit_check WHERE only_row"#);
    Ok(flaw.fetch_optional(db).await?.flatten().map(|flaw| flaw.0))
}

/// Follows [`note_verified`], whose lock makes ids rise in the order of commits.
pub async fn add(db: &mut PgConnection, checkpoint: &Checkpoint) -> Result<()> {
    query!(
        "INSERT INTO audit_checkpoints (checkpoint) VALUES ($1)",
        Json(checkpoint) as _
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Newest first, each with its id.
pub async fn list(
    db: &mut PgConnection,
    before: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, Checkpoint)>> {
    let rows = query!(
        r#"SELECT id, checkpoint AS "checkpoint: Json<Checkpoint>" FROM audit_checkpoints WHERE id < $1
           ORDER BY id DESC LIMIT $2"#,
        before.unwrap_or(i64::MAX),
        rows,
    );
    Ok(rows
        .map(|row| (row.id, row.checkpoint.0))
        .fetch_all(db)
        .await?)
}

pub async fn latest(db: &mut PgConnection) -> Result<Option<Checkpoint>> {
    Ok(list(db, None, 1)
        .await?
        .pop()
        .map(|(_, checkpoint)| checkpoint))
}

pub async fn take_unannounced(db: &mut PgConnection) -> Result<Option<Checkpoint>> {
    let next = query_file_scalar!("src/observers/audit_review/sql/checks_take_unannounced.sql");
    Ok(next
        .fetch_optional(db)
        .await?
        .map(|checkpoint| checkpoint.0))
}
