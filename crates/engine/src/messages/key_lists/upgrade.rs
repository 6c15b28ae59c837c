//! Gives the lists from before sealing their digests.

use sqlx::{query, query_file};

use super::entries::Entry;
use crate::{
    Result,
    foundation::{
        database::{Database, column},
        keys::{self, SealedText},
    },
    messages::business_keys::pointer_digest,
};

const BATCH: i64 = 2000;

/// Converts one batch, and says whether there was any.
pub async fn upgrade_some(db: &Database) -> Result<bool> {
    let (keys, mut tx) = (keys::unlocked()?, db.write().await?);
    let lists = query!(
        r#"SELECT id, pointer AS "pointer!", report AS "report: SealedText" FROM key_lists WHERE pointer_digest IS NULL
           ORDER BY id LIMIT $1 FOR NO KEY UPDATE"#,
        BATCH,
    );
    let lists = lists.fetch_all(&mut *tx).await?;
    for list in &lists {
        query!(
            "UPDATE key_lists SET pointer_digest = $2, report = $3 WHERE id = $1",
            list.id,
            pointer_digest(keys, &list.pointer),
            list.report.clone() as _,
        )
        .execute(&mut *tx)
        .await?;
    }

    let rows = query!(
        r#"SELECT list_id, position, key AS "key: SealedText" FROM listed_keys WHERE folded IS NULL
           ORDER BY list_id, position LIMIT $1 FOR NO KEY UPDATE"#,
        BATCH,
    );
    let rows = rows.fetch_all(&mut *tx).await?;
    let entries = column(&rows, |row| Entry::new(keys, &row.key.0, false));
    query_file!(
        "src/messages/key_lists/sql/upgrade_keys.sql",
        &column(&rows, |row| row.list_id),
        &column(&rows, |row| row.position),
        &column(&entries, |entry| entry.sealed.as_slice()) as _,
        &column(&entries, |entry| entry.digest),
        &column(&entries, |entry| entry.folded),
    )
    .execute(&mut *tx)
    .await?;
    tx.commit().await?;
    Ok(!lists.is_empty() || !rows.is_empty())
}
