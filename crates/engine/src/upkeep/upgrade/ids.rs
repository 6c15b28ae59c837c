//! Keying the ids by which a reported failure finds its messages. An arrival's own id is keyed as it is indexed.
//! Each function does the batch after the given row, and gives the last row that it reached.

use sqlx::{PgConnection, query};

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

/// Its place is a replay and a message.
pub async fn key_sends(
    db: &mut LockedQueue,
    keys: &Keyring,
    after: (i64, i64),
) -> Result<Option<(i64, i64)>> {
    // A batch can end between a rehearsal's send and the real one, so the next starts at the same place.
    let rows = query!(
        r#"SELECT replay_id, message_id, stage, sqs_message_id AS "id!" FROM sends
           WHERE (replay_id, message_id) >= ($1, $2) AND sqs_message_id IS NOT NULL AND id_digest IS NULL
           ORDER BY replay_id, message_id LIMIT $3"#,
        after.0,
        after.1,
        BATCH,
    );
    let rows = rows.fetch_all(&mut **db).await?;
    query!(
        "UPDATE sends s SET id_digest = new.digest
         FROM unnest($1::bigint[], $2::bigint[], $3::int[], $4::bigint[]) AS new (replay, message, stage, digest)
         WHERE s.replay_id = new.replay AND s.message_id = new.message AND s.stage = new.stage AND s.message_id = ANY($2)",
        &column(&rows, |row| row.replay_id),
        &column(&rows, |row| row.message_id),
        &column(&rows, |row| row.stage),
        &column(&rows, |row| keys.id_digest(&row.id)),
    )
    .execute(&mut **db)
    .await?;
    Ok(rows.last().map(|row| (row.replay_id, row.message_id)))
}
