use sqlx::{PgConnection, query, query_as};

use crate::Result;

pub struct FirstSubmission {
    pub answer: Option<Vec<u8>>,
    pub key_id: i16,
    /// A repeat has waited long enough, and the first one's process may be dead.
    pub is_overdue: bool,
}

/// Whether this is the first with its digest.
pub async fn claim(db: &mut PgConnection, digest: &[u8]) -> Result<bool> {
    let added = query!(
        "INSERT INTO submissions (digest) VALUES ($1) ON CONFLICT DO NOTHING",
        digest
    );
    Ok(added.execute(db).await?.rows_affected() == 1)
}

pub async fn find(db: &mut PgConnection, digest: &[u8]) -> Result<Option<FirstSubmission>> {
    let stored = query_as!(
        FirstSubmission,
        r#"SELECT answer, key_id, began_at < now() - interval '1 minute' AS "is_overdue!"
           FROM submissions WHERE digest = $1"#,
        digest
    );
    Ok(stored.fetch_optional(db).await?)
}

pub async fn answer(
    db: &mut PgConnection,
    digest: &[u8],
    key_id: i16,
    sealed: &[u8],
) -> Result<()> {
    query!(
        "UPDATE submissions SET key_id = $2, answer = $3 WHERE digest = $1",
        digest,
        key_id,
        sealed
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn free(db: &mut PgConnection, digest: &[u8]) -> Result<()> {
    query!("DELETE FROM submissions WHERE digest = $1", digest)
        .execute(db)
        .await?;
    Ok(())
}

/// Drops every stored answer, since any may hold what is being erased. A repeated request still does not act.
pub async fn forget_answers(db: &mut PgConnection) -> Result<()> {
    query!("UPDATE submissions SET key_id = 0, answer = '' WHERE answer <> ''")
        .execute(db)
        .await?;
    Ok(())
}

pub async fn remove_old(db: &mut PgConnection) -> Result<()> {
    query!(
        "DELETE FROM submissions WHERE digest = ANY(ARRAY(
             SELECT digest FROM submissions WHERE began_at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED))"
    )
    .execute(db)
    .await?;
    Ok(())
}
