use nixie_domain::{SealingKey, Timestamp};
use sqlx::{PgConnection, query, query_scalar};

use crate::{
    Result,
    foundation::{database::column, keys::Sealed},
};

/// The most of records' bytes that one batch holds, unless its first alone is larger.
const BATCH_BYTES: i64 = 8 << 20;

/// Gives the key that was current before.
pub async fn choose(db: &mut PgConnection, id: i16) -> Result<Option<i16>> {
    let before = query_scalar!(
        "WITH chosen AS (UPDATE secret_keys SET chosen_at = clock_timestamp() WHERE id = $1) SELECT current_key()",
        id
    );
    Ok(before.fetch_one(db).await?)
}

pub async fn list(db: &mut PgConnection) -> Result<Vec<SealingKey>> {
    let rows = query!(
        r#"SELECT id, public_key, added_at, (id = current_key()) IS TRUE AS "current!",
               (SELECT count(*) FROM arrivals WHERE key_id = k.id) + (SELECT count(*) FROM edits WHERE key_id = k.id)
                   + (SELECT count(*) FROM replays WHERE request_key_id = k.id) AS "records!"
           FROM secret_keys k ORDER BY id"#
    );
    let keys = rows.map(|row| SealingKey {
        id: row.id,
        public_key: row.public_key,
        added_at: Timestamp(row.added_at),
        current: row.current,
        records: row.records,
    });
    Ok(keys.fetch_all(db).await?)
}

/// A table's name, and an id in it.
pub type RecordAddress = (String, i64);

/// Nothing unless `current` is the database's current key. It waits for no lock, so it holds nobody up for long.
pub async fn lock_stale(
    db: &mut PgConnection,
    current: i16,
    others: &[i16],
    except: &[String],
) -> Result<Vec<(RecordAddress, Sealed)>> {
    let rows = query!(
        r#"WITH a AS (
               SELECT 'arrivals' AS kind, id, key_id, sqs_message_id AS name, sealed FROM arrivals
               WHERE key_id = ANY($2) AND sqs_message_id <> ALL($3) ORDER BY key_id LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED
           ), e AS (
               SELECT 'edits', id, key_id, 'edit/' || message_id, sealed FROM edits
               WHERE key_id = ANY($2) AND 'edit/' || message_id <> ALL($3) ORDER BY key_id LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED
           ), r AS (
               SELECT 'replays', id, request_key_id, 'replay/' || id, request FROM replays
               WHERE request_key_id = ANY($2) AND 'replay/' || id <> ALL($3) LIMIT 10 FOR NO KEY UPDATE SKIP LOCKED
           )
           SELECT kind AS "kind!", id AS "id!", key_id AS "key_id!", name AS "name!", sealed AS "sealed!" FROM (
               SELECT *, sum(length(sealed)) OVER (ROWS UNBOUNDED PRECEDING) - length(sealed) AS bytes_before
               FROM (TABLE r UNION ALL TABLE e UNION ALL TABLE a) AS stale (kind, id, key_id, name, sealed)
           ) sized WHERE bytes_before < $4 AND current_key() = $1"#,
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
    query!(
        "WITH new AS (SELECT * FROM unnest($2::text[], $3::bigint[], $4::bytea[]) AS new (kind, id, sealed)),
             a AS (UPDATE arrivals a SET key_id = $1, sealed = new.sealed FROM new WHERE kind = 'arrivals' AND a.id = new.id AND a.id = ANY($3)),
             e AS (UPDATE edits e SET key_id = $1, sealed = new.sealed FROM new WHERE kind = 'edits' AND e.id = new.id AND e.id = ANY($3))
         UPDATE replays r SET request_key_id = $1, request = new.sealed FROM new WHERE kind = 'replays' AND r.id = new.id",
        key,
        &column(fresh, |((kind, _), _)| kind.as_str()) as _,
        &column(fresh, |((_, id), _)| *id),
        &column(fresh, |(_, sealed)| sealed.bytes.as_slice()) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
