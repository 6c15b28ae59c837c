//! Keying the ids by which a reported failure finds its messages. An arrival's own id is keyed as it is indexed.
//! Each function does the batch after the given row, and gives the last row that it reached.

use sqlx::{PgConnection, query, query_scalar};

use super::store::{BATCH, listed};
use crate::{
    Result,
    foundation::{
        database::column,
        keys::{Keyring, SealedText},
        queues::LockedQueue,
    },
};

/// The table that [`key_aliases`] empties.
pub const UNKEYED_ALIASES: &str = "unkeyed_aliases";

pub async fn key_failures(
    db: &mut PgConnection,
    keys: &Keyring,
    after: i64,
) -> Result<Option<i64>> {
    let rows = query!(
        r#"SELECT id, message_id AS "message_id: SealedText" FROM failures
           WHERE id > $1 AND id_digest = id ORDER BY id LIMIT $2"#,
        after,
        BATCH,
    );
    let rows = rows.fetch_all(&mut *db).await?;
    query!(
        "UPDATE failures f SET id_digest = new.digest
         FROM unnest($1::bigint[], $2::bigint[]) AS new (id, digest) WHERE f.id = new.id AND f.id = ANY($1)",
        &column(&rows, |row| row.id),
        &column(&rows, |row| keys.id_digest(&row.message_id.0)),
    )
    .execute(db)
    .await?;
    Ok(rows.last().map(|row| row.id))
}

pub async fn key_aliases(db: &mut LockedQueue, keys: &Keyring, after: i64) -> Result<Option<i64>> {
    let rows = query!(
        r#"DELETE FROM unkeyed_aliases WHERE arrival_id = ANY(ARRAY(
               SELECT arrival_id FROM unkeyed_aliases WHERE arrival_id > $1 ORDER BY arrival_id LIMIT $2))
           RETURNING arrival_id AS "id!", aliases AS "aliases!""#,
        after,
        BATCH,
    );
    let rows = rows.fetch_all(&mut **db).await?;
    query!(
        "UPDATE arrivals a SET aliases = new.digests::bigint[]
         FROM unnest($1::bigint[], $2::text[]) AS new (id, digests) WHERE a.id = new.id AND a.id = ANY($1)",
        &column(&rows, |row| row.id),
        &column(&rows, |row| listed(&keys.id_digests(&row.aliases))),
    )
    .execute(&mut **db)
    .await?;
    Ok(rows.iter().map(|row| row.id).max())
}

pub async fn key_sends(
    db: &mut LockedQueue,
    keys: &Keyring,
    after: &str,
) -> Result<Option<String>> {
    let ids = query_scalar!(
        r#"SELECT sqs_message_id AS "id!" FROM sends
           WHERE sqs_message_id > $1 AND id_digest IS NULL ORDER BY sqs_message_id LIMIT $2"#,
        after,
        BATCH,
    );
    let ids: Vec<String> = ids.fetch_all(&mut **db).await?;
    query!(
        "UPDATE sends SET id_digest = new.digest FROM unnest($1::text[], $2::bigint[]) AS new (id, digest)
         WHERE sqs_message_id = new.id AND sqs_message_id = ANY($1)",
        &ids,
        &keys.id_digests(&ids),
    )
    .execute(&mut **db)
    .await?;
    Ok(ids.last().cloned())
}
