//! Counting password attempts, to slow guessing down.

use sqlx::{PgConnection, query, query_file};

use crate::Result;

/// Counts an attempt, or gives false if it must wait. Five are free, then the wait doubles from 30 s to 16 minutes.
pub async fn count(db: &mut PgConnection, name_digest: &[u8]) -> Result<bool> {
    let counted = query_file!("src/desk/people/sql/attempts_count.sql", name_digest,);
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
