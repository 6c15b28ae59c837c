use nixie_domain::{KeyList, KeyListId};
use sqlx::{PgConnection, query, query_scalar, types::Json};

use crate::{
    Result,
    foundation::{database::column, queues::QueueId},
};

pub async fn add(db: &mut PgConnection, queue: QueueId, pointer: &str) -> Result<KeyListId> {
    let id = query_scalar!(
        "INSERT INTO key_lists (queue_id, pointer) VALUES ($1, $2) RETURNING id",
        queue.0,
        pointer
    );
    Ok(KeyListId(id.fetch_one(db).await?))
}

pub async fn add_keys(
    db: &mut PgConnection,
    id: KeyListId,
    before: i64,
    keys: &[(String, String)],
) -> Result<()> {
    query!(
        "INSERT INTO listed_keys (list_id, key, digest, position)
         SELECT $1, key, digest, $2 + place FROM unnest($3::text[], $4::text[]) WITH ORDINALITY AS listed (key, digest, place)
         ON CONFLICT DO NOTHING",
        id.0,
        before,
        &column(keys, |(key, _)| key.as_str()) as _,
        &column(keys, |(_, digest)| digest.as_str()) as _,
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
    column: Option<String>,
) -> Result<KeyList> {
    let row = query!(
        r#"WITH list AS (
               SELECT l.*, q.name FROM key_lists l JOIN queues q ON q.id = l.queue_id WHERE l.id = $1
           ), known AS MATERIALIZED (
               SELECT m.state = 'parked' AS parked,
                   listed_as(a.business_keys, a.hidden_keys, l.id, l.pointer) AS listed
               FROM key_lists l JOIN messages m USING (queue_id) JOIN arrivals a ON a.id = m.id WHERE l.id = $1
           ), matched AS (
               UPDATE listed_keys SET matched = true WHERE list_id = $1 AND key = ANY(ARRAY(SELECT listed FROM known WHERE listed IS NOT NULL))
               RETURNING 1
           )
           SELECT name, pointer, (SELECT count(*) FROM listed_keys WHERE list_id = $1) AS "keys!",
               (SELECT count(*) FROM matched) AS "matched!",
               (SELECT count(listed) FROM known WHERE parked) AS "matching_parked!"
           FROM list"#,
        id.0,
    )
    .fetch_one(&mut *db)
    .await?;
    // Only now is it known which entries match nothing.
    let unchecked_parked = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM key_lists l JOIN messages m USING (queue_id) JOIN arrivals a ON a.id = m.id
           WHERE l.id = $1 AND m.state = 'parked' AND CASE
               WHEN can_be_checked(a.business_keys, a.hidden_keys, l) THEN false
               ELSE listed_as(a.business_keys, a.hidden_keys, l.id, l.pointer) IS NULL
           END"#,
        id.0,
    )
    .fetch_one(&mut *db)
    .await?;
    let list = KeyList {
        id,
        queue: row.name,
        key: row.pointer,
        column,
        keys: row.keys,
        unmatched: row.keys - row.matched,
        matching_parked: row.matching_parked,
        unchecked_parked,
    };
    query!(
        "UPDATE key_lists SET report = $2 WHERE id = $1",
        id.0,
        Json(&list) as _
    )
    .execute(db)
    .await?;
    Ok(list)
}

/// A finished list, with its queue's id.
pub async fn find(db: &mut PgConnection, id: KeyListId) -> Result<(QueueId, KeyList)> {
    let row = query!(
        r#"SELECT queue_id, report AS "report!: Json<KeyList>" FROM key_lists WHERE id = $1 AND report IS NOT NULL"#,
        id.0
    );
    Ok(row
        .map(|row| (QueueId(row.queue_id), row.report.0))
        .fetch_optional(db)
        .await?
        .ok_or_else(|| id.not_found())?)
}

pub async fn unmatched(
    db: &mut PgConnection,
    id: KeyListId,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, String)>> {
    let rows = query!(
        "SELECT position, key FROM listed_keys WHERE list_id = $1 AND NOT matched AND position > $2 ORDER BY position LIMIT $3",
        id.0,
        after.unwrap_or(0),
        rows,
    );
    Ok(rows
        .map(|row| (row.position, row.key))
        .fetch_all(db)
        .await?)
}
