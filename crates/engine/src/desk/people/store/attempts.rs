//! Tries at a password.

use sqlx::{PgConnection, query};

use crate::Result;

/// False if the name must wait: five tries are free, then 30 seconds, doubling up to 16 minutes.
pub async fn count(db: &mut PgConnection, name_digest: &[u8]) -> Result<bool> {
    let counted = query!(
        "INSERT INTO sign_in_attempts AS a VALUES ($1, 1, now())
         ON CONFLICT (name_digest) DO UPDATE SET attempts = a.attempts + 1, last_at = now()
         WHERE a.attempts < 5 OR a.last_at < now() - interval '30 seconds' * 2 ^ least(a.attempts - 5, 5)",
        name_digest,
    );
    Ok(counted.execute(db).await?.rows_affected() == 1)
}

pub async fn forget(db: &mut PgConnection, name_digest: &[u8]) -> Result<()> {
    query!(
        "DELETE FROM sign_in_attempts WHERE name_digest = $1",
        name_digest
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn forget_old(db: &mut PgConnection) -> Result<()> {
    query!("DELETE FROM sign_in_attempts WHERE last_at < now() - interval '1 hour'")
        .execute(db)
        .await?;
    Ok(())
}
