use nixie_domain::{KeyList, KeyListId};
use nixie_letters::Columns;
use sqlx::{PgConnection, query, query_file, query_file_scalar, query_scalar};

use super::entries::{Entry, stand_in};
use crate::{
    Result,
    foundation::{
        database::column,
        keys::{SealedJson, SealedText},
        queues::QueueId,
    },
};

pub async fn add(db: &mut PgConnection, queue: QueueId, digest: i64) -> Result<KeyListId> {
    let id = query_scalar!(
        "INSERT INTO key_lists (queue_id, pointer_digest) VALUES ($1, $2) RETURNING id",
        queue.0,
        digest,
    );
    Ok(KeyListId(id.fetch_one(db).await?))
}

pub async fn add_keys(
    db: &mut PgConnection,
    id: KeyListId,
    before: i64,
    keys: &[Entry],
) -> Result<()> {
    query!(
        "INSERT INTO listed_keys (list_id, key, digest, folded, position) SELECT $1, key, digest, folded, $2 + place
         FROM unnest($3::bytea[], $4::bigint[], $5::bigint[]) WITH ORDINALITY AS listed (key, digest, folded, place)
         ON CONFLICT DO NOTHING",
        id.0,
        before,
        &column(keys, |entry| entry.sealed.as_slice()) as _,
        &column(keys, |entry| entry.digest),
        &column(keys, |entry| entry.folded),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn remove(db: &mut PgConnection, id: KeyListId) -> Result<()> {
    query!("DELETE FROM key_lists WHERE id = $1", id.0)
        .execute(db)
        .await?;
    Ok(())
}

/// Goes through the queue's messages once, and keeps what it found as the list's report.
pub async fn match_and_finish(
    db: &mut PgConnection,
    id: KeyListId,
    pointer: String,
    columns: Columns,
) -> Result<KeyList> {
    let row = query_file!("src/messages/key_lists/sql/match_keys.sql", id.0,)
        .fetch_one(&mut *db)
        .await?;
    // Only now is it known which entries match nothing.
    let unchecked_parked =
        query_file_scalar!("src/messages/key_lists/sql/count_unchecked.sql", id.0,)
            .fetch_one(&mut *db)
            .await?;
    let list = KeyList {
        id,
        queue: row.name,
        key: pointer,
        column: columns.chosen,
        columns: columns.all,
        keys: row.keys,
        unmatched: row.keys - row.matched,
        matching_parked: row.matching_parked,
        unchecked_parked,
    };
    query!(
        "UPDATE key_lists SET report = $2 WHERE id = $1",
        id.0,
        SealedJson(&list) as _
    )
    .execute(db)
    .await?;
    Ok(list)
}

/// A finished list, with its queue's id.
pub async fn find(db: &mut PgConnection, id: KeyListId) -> Result<(QueueId, KeyList)> {
    let row = query!(
        r#"SELECT queue_id, report AS "report!: SealedJson<KeyList>" FROM key_lists WHERE id = $1
           AND report IS NOT NULL"#,
        id.0
    );
    Ok(row
        .map(|row| (QueueId(row.queue_id), row.report.0))
        .fetch_optional(db)
        .await?
        .ok_or_else(|| id.not_found())?)
}

/// A list's field can have become secret since its keys were stored.
pub async fn unmatched(
    db: &mut PgConnection,
    id: KeyListId,
    is_secret: bool,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, String)>> {
    let rows = query!(
        r#"SELECT position, coalesce(digest, 0) AS "digest!", key AS "key: SealedText" FROM listed_keys
           WHERE list_id = $1 AND NOT matched AND position > $2 ORDER BY position LIMIT $3"#,
        id.0,
        after.unwrap_or(0),
        rows,
    );
    Ok(rows
        .map(|row| match is_secret {
            true => (row.position, stand_in(row.digest)),
            false => (row.position, row.key.0),
        })
        .fetch_all(db)
        .await?)
}
