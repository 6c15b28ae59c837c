//! The queues in which no replay starts. One advisory lock makes each start come wholly before or after a pause.

use sqlx::{PgConnection, query, query_scalar};

use crate::{
    Result,
    foundation::{
        access::Scope,
        queues::{LockedQueue, QueueId},
    },
};

pub async fn add(db: &mut PgConnection, scope: &Scope, by: &str) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock(hashtext('nixie.pause'))")
        .execute(&mut *db)
        .await?;
    query!(
        "INSERT INTO paused_queues SELECT id, $2 FROM queues WHERE is_within(id, $1) ON CONFLICT DO NOTHING",
        scope.ids(),
        by,
    )
    .execute(db)
    .await?;
    Ok(())
}

async fn keep_pauses_out(db: &mut PgConnection) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock_shared(hashtext('nixie.pause'))")
        .execute(db)
        .await?;
    Ok(())
}

pub async fn paused_by(db: &mut PgConnection, queue: QueueId) -> Result<Option<String>> {
    keep_pauses_out(db).await?;
    let name = query_scalar!(
        "SELECT paused_by FROM paused_queues WHERE queue_id = $1",
        queue.0
    );
    Ok(name.fetch_optional(db).await?)
}

/// Gives the names of the queues that were paused.
pub async fn lift(db: &mut LockedQueue, scope: &Scope) -> Result<Vec<String>> {
    keep_pauses_out(db).await?;
    let names = query_scalar!(
        "WITH lifted AS (DELETE FROM paused_queues WHERE is_within(queue_id, $1) RETURNING queue_id)
         SELECT name FROM queues JOIN lifted ON queue_id = id ORDER BY name",
        scope.ids(),
    );
    Ok(names.fetch_all(&mut **db).await?)
}
