//! The sealed bytes behind a send: an edit, or else the message's first arrival.

use futures::{TryStreamExt, stream::BoxStream};
use nixie_domain::{ReplayId, SendMode};
use nixie_letters::Letter;
use sqlx::{PgConnection, query, query_file, query_file_scalar};

use crate::{
    Result,
    foundation::keys::{Keyring, Sealed},
};

pub struct SealedContent {
    pub sealed: Sealed,
    pub is_edit: bool,
}

pub struct NewEdit {
    message: i64,
    sealed: Sealed,
    digest: Vec<u8>,
    size: i32,
}

impl SealedContent {
    /// An edit has its form already.
    pub fn goes_whole(&self, send: SendMode) -> bool {
        self.is_edit || send == SendMode::Verbatim
    }
}

impl NewEdit {
    pub fn new(keys: &Keyring, message: i64, letter: &Letter) -> Self {
        let sealed = keys.seal(&format!("edit/{message}"), letter);
        Self {
            message,
            sealed,
            digest: keys.digest_key().content_digest(letter),
            size: letter.size() as i32,
        }
    }
}

/// The sealed bytes for each pair of a message and its edit, in the same order.
pub async fn stored(
    db: &mut PgConnection,
    wanted: &[(i64, Option<i64>)],
) -> Result<Vec<SealedContent>> {
    Ok(each_stored(db, wanted).try_collect().await?)
}

/// The same, one at a time.
pub fn each_stored<'a>(
    db: &'a mut PgConnection,
    wanted: &[(i64, Option<i64>)],
) -> BoxStream<'a, sqlx::Result<SealedContent>> {
    let (messages, edits): (Vec<_>, Vec<_>) = wanted.iter().copied().unzip();
    let rows = query_file!(
        "src/replays/store/sql/edits_stored.sql",
        &messages,
        &edits as _,
    );
    let stored = rows.map(|row| SealedContent {
        is_edit: row.is_edit,
        sealed: Sealed {
            key_id: row.key_id,
            name: row.name,
            bytes: row.sealed,
        },
    });
    stored.fetch(db)
}

/// The new ids, in the same order as the ascending messages.
pub async fn insert(db: &mut PgConnection, edits: &[NewEdit]) -> Result<Vec<i64>> {
    let ids = query_file_scalar!(
        "src/replays/store/sql/edits_insert.sql",
        &edits.iter().map(|edit| edit.message).collect::<Vec<_>>(),
        &edits
            .iter()
            .map(|edit| edit.sealed.key_id)
            .collect::<Vec<_>>(),
        &edits
            .iter()
            .map(|edit| edit.sealed.bytes.as_slice())
            .collect::<Vec<_>>() as _,
        &edits
            .iter()
            .map(|edit| edit.digest.as_slice())
            .collect::<Vec<_>>() as _,
        &edits.iter().map(|edit| edit.size).collect::<Vec<_>>(),
    );
    Ok(ids.fetch_all(db).await?)
}

pub async fn drop_unused(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    query!(
        "DELETE FROM edits e WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM sends
         WHERE edit_id = e.id)",
        ids
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A replay's edited messages with their edits, ascending, as far as those are still stored.
pub async fn of_replay(
    db: &mut PgConnection,
    id: ReplayId,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, Option<i64>)>> {
    let rows = query!(
        "SELECT message_id, edit_id FROM sends WHERE replay_id = $1 AND message_id > $2 AND stage > 0
         AND edit_id IS NOT NULL AND (SELECT key_id <> 0 FROM edits WHERE id = edit_id)
         ORDER BY message_id LIMIT $3",
        id.0,
        after.unwrap_or(0),
        rows,
    );
    Ok(rows
        .map(|row| (row.message_id, row.edit_id))
        .fetch_all(db)
        .await?)
}

/// A message's replays, oldest first, each with the edit that it had there.
pub async fn of_message(
    db: &mut PgConnection,
    message: i64,
) -> Result<Vec<(ReplayId, Option<i64>)>> {
    let rows = query!(
        "SELECT replay_id, edit_id FROM sends WHERE message_id = $1 AND stage > 0 ORDER BY replay_id",
        message
    );
    Ok(rows
        .map(|row| (ReplayId(row.replay_id), row.edit_id))
        .fetch_all(db)
        .await?)
}
