use std::collections::HashMap;

use sqlx::{PgConnection, query, query_scalar};

use crate::Result;

/// Key ids by fingerprint. The lock keeps two first starts with different keys from both winning.
pub async fn lock_all(db: &mut PgConnection) -> Result<HashMap<Vec<u8>, i16>> {
    query!("LOCK TABLE secret_keys IN EXCLUSIVE MODE")
        .execute(&mut *db)
        .await?;
    let rows = query!("SELECT id, fingerprint FROM secret_keys")
        .fetch_all(db)
        .await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.fingerprint, row.id))
        .collect())
}

pub async fn add(db: &mut PgConnection, fingerprint: &[u8]) -> Result<i16> {
    Ok(query_scalar!(
        "INSERT INTO secret_keys (fingerprint) VALUES ($1) RETURNING id",
        fingerprint
    )
    .fetch_one(db)
    .await?)
}
