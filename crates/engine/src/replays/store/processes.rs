//! Which database this is, and the heartbeats of the processes that use it.

use std::collections::BTreeMap;

use sqlx::{PgConnection, query, query_file, query_file_scalar, types::Json};
use time::OffsetDateTime;

use crate::Result;

pub struct IdentityReading {
    pub identity: BTreeMap<String, String>,
    /// None until a process has looked for the first time.
    pub known: Option<BTreeMap<String, String>>,
    /// When a process last dealt with a restore.
    pub restored_at: Option<OffsetDateTime>,
    pub own_beat: Option<i64>,
    /// The last heartbeat, unless the processes that were running then stopped cleanly.
    pub vanished_at: Option<OffsetDateTime>,
    pub now: OffsetDateTime,
}

pub async fn look(db: &mut PgConnection, process: i64) -> Result<IdentityReading> {
    let row = query_file!(
        "src/replays/store/sql/processes_signs_of_restore.sql",
        process,
    )
    .fetch_one(db)
    .await?;
    Ok(IdentityReading {
        identity: row.identity.0,
        known: row.known.map(|known| known.0),
        restored_at: row.restored_at,
        own_beat: row.own_beat,
        vanished_at: row.vanished_at,
        now: row.now,
    })
}

pub async fn lock_identity(db: &mut PgConnection) -> Result<()> {
    query!("SELECT only_row FROM database_identity WHERE only_row FOR UPDATE")
        .fetch_one(db)
        .await?;
    Ok(())
}

pub async fn accept_identity(db: &mut PgConnection, is_restored: bool) -> Result<()> {
    query!(
        "UPDATE database_identity
         SET identity = identity_now(), restored_at = CASE WHEN $1 THEN clock_timestamp() ELSE restored_at END
         WHERE only_row",
        is_restored,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A row outlasts its process by a month, because one that was only frozen would take its loss for a restore.
pub async fn beat(db: &mut PgConnection, process: i64, number: i64) -> Result<OffsetDateTime> {
    let at = query_file_scalar!("src/replays/store/sql/processes_beat.sql", process, number,);
    Ok(at.fetch_one(db).await?)
}

pub async fn stop(db: &mut PgConnection, process: i64) -> Result<()> {
    query!(
        "UPDATE processes SET stopped = true, seen_at = now() WHERE id = $1",
        process
    )
    .execute(db)
    .await?;
    Ok(())
}
