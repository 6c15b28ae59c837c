use sqlx::{PgConnection, query, query_file_as};

use super::SealedTable;
use crate::Result;

pub struct StoredKey {
    pub id: i16,
    pub fingerprint: Vec<u8>,
    pub lasting_key: Vec<u8>,
    /// It has been found to seal no text, and no process has started with it since.
    pub is_retired: bool,
    /// It is the current key, or it still seals a letter.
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

/// Retires these keys and no others, or gives false if one of them is needed. The caller holds the lock. Finding that a
/// key seals no text reads every table that has some, so it is done once.
pub async fn retire(db: &mut PgConnection, keys: &[&StoredKey]) -> Result<bool> {
    if keys.iter().any(|key| key.is_needed) {
        return Ok(false);
    }
    let unchecked = Vec::from_iter(keys.iter().filter(|key| !key.is_retired).map(|key| key.id));
    if !unchecked.is_empty() {
        for table in SealedTable::all(db).await? {
            if table.has_text_under(db, &unchecked).await? {
                return Ok(false);
            }
        }
    }
    let ids = Vec::from_iter(keys.iter().map(|key| key.id));
    query!(
        "UPDATE secret_keys SET is_retired = NOT is_retired WHERE is_retired <> (id = ANY($1))",
        &ids
    )
    .execute(db)
    .await?;
    Ok(true)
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
