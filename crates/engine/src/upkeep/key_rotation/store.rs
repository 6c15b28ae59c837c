use nixie_domain::{SealingKey, Timestamp};
use sqlx::{PgConnection, query_file, query_scalar};

use crate::{
    Result,
    foundation::{
        database::column,
        keys::{Sealed, SealedTable},
    },
};

/// The most of records' bytes that one batch holds, unless its first alone is larger.
pub const BATCH_BYTES: i64 = 8 << 20;

/// Gives the key that was current before.
pub async fn choose(db: &mut PgConnection, id: i16) -> Result<Option<i16>> {
    let before = query_scalar!(
        "WITH chosen AS (UPDATE secret_keys SET chosen_at = clock_timestamp() WHERE id = $1)
         SELECT current_key()",
        id
    );
    Ok(before.fetch_one(db).await?)
}

pub async fn list(db: &mut PgConnection) -> Result<Vec<SealingKey>> {
    let rows = query_file!("src/upkeep/key_rotation/sql/list.sql");
    let keys = rows.map(|row| SealingKey {
        id: row.id,
        public_key: row.public_key,
        added_at: Timestamp(row.added_at),
        current: row.current,
        records: row.records,
    });
    let mut keys = keys.fetch_all(&mut *db).await?;
    for table in SealedTable::all(db).await? {
        for (id, texts) in table.count_by_key(db).await? {
            if let Some(key) = keys.iter_mut().find(|key| key.id == id) {
                key.records += texts;
            }
        }
    }
    Ok(keys)
}

pub async fn current_key(db: &mut PgConnection) -> Result<Option<i16>> {
    Ok(query_scalar!("SELECT current_key()").fetch_one(db).await?)
}

/// A table's name, and an id in it.
pub type RecordAddress = (String, i64);

/// Locks a batch of records under the `others` keys, if `current` is the database's current key. It skips locked rows,
/// so that it holds nobody up for long.
pub async fn lock_stale(
    db: &mut PgConnection,
    current: i16,
    others: &[i16],
    except: &[String],
) -> Result<Vec<(RecordAddress, Sealed)>> {
    let rows = query_file!(
        "src/upkeep/key_rotation/sql/lock_stale.sql",
        current,
        others,
        except,
        BATCH_BYTES,
    );
    let stale = rows.map(|row| {
        (
            (row.kind, row.id),
            Sealed {
                key_id: row.key_id,
                name: row.name,
                bytes: row.sealed,
            },
        )
    });
    Ok(stale.fetch_all(db).await?)
}

pub async fn replace(
    db: &mut PgConnection,
    key: i16,
    fresh: &[(RecordAddress, Sealed)],
) -> Result<()> {
    query_file!(
        "src/upkeep/key_rotation/sql/replace.sql",
        key,
        &column(fresh, |((kind, _), _)| kind.as_str()) as _,
        &column(fresh, |((_, id), _)| *id),
        &column(fresh, |(_, sealed)| sealed.bytes.as_slice()) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
