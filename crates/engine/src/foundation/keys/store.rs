use sqlx::{PgConnection, query, query_file_as};

use crate::Result;

pub struct StoredKey {
    pub id: i16,
    pub fingerprint: Vec<u8>,
    pub lasting_key: Vec<u8>,
    /// It is the current key, or it still seals something.
    pub is_needed: bool,
}

/// Every key, in the order of ids. The lock keeps two first starts with different keys from both winning.
pub async fn lock_all(db: &mut PgConnection) -> Result<Vec<StoredKey>> {
    query!("LOCK TABLE secret_keys IN EXCLUSIVE MODE")
        .execute(&mut *db)
        .await?;
    let known = query_file_as!(StoredKey, "src/foundation/keys/sql/keys_in_use.sql");
    Ok(known.fetch_all(db).await?)
}

pub async fn add(
    db: &mut PgConnection,
    fingerprint: &[u8],
    lasting_key: &[u8],
    public_key: &str,
    endorsement: &[u8],
) -> Result<()> {
    query!(
        "INSERT INTO secret_keys (fingerprint, lasting_key, public_key, endorsement) VALUES ($1, $2, $3, $4)",
        fingerprint,
        lasting_key,
        public_key,
        endorsement,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Each public key with its endorsement, which shows that a holder of the secret key added it.
pub async fn public_keys(db: &mut PgConnection) -> Result<Vec<(String, Vec<u8>)>> {
    Ok(query!("SELECT public_key, endorsement FROM secret_keys")
        .map(|row| (row.public_key, row.endorsement))
        .fetch_all(db)
        .await?)
}
