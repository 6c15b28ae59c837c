//! The marks that a restore leaves on queues and sends.

use nixie_domain::{ReplayId, ReplayState};
use sqlx::{PgConnection, query, query_file, query_file_as, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{
        access::Scope,
        database::Database,
        queues::{LockedQueue, QueueId},
    },
};

/// Gives the time of the mark.
pub async fn mark_queues(db: &mut LockedQueue) -> Result<OffsetDateTime> {
    let now = query_file_scalar!("src/replays/store/sql/restores_mark_queues.sql");
    Ok(now.fetch_one(&mut **db).await?)
}

/// A dump holds no statistics, and a query that is planned without them can take minutes.
pub async fn update_statistics(db: &Database) -> Result<()> {
    query!("ANALYZE (SKIP_LOCKED)").execute(db.pool()).await?;
    Ok(())
}

/// The time of the queue's latest restore that has not been lifted.
pub async fn mark_of(db: &mut PgConnection, queue: QueueId) -> Result<Option<OffsetDateTime>> {
    let mark = query_scalar!("SELECT restored_at FROM queues WHERE id = $1", queue.0);
    Ok(mark.fetch_one(db).await?)
}

/// Gives each waiting send what it takes to know it, in case it was sent after the backup and comes back.
pub async fn expect_returns(db: &mut LockedQueue, id: ReplayId) -> Result<()> {
    query_file!("src/replays/store/sql/restores_expect_returns.sql", id.0,)
        .execute(&mut **db)
        .await?;
    Ok(())
}

pub async fn has_left_doubt(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM sends WHERE replay_id = $1 AND state = 'in_doubt'
           AND restored_at IS NOT NULL) AS "any!""#,
        id.0,
    );
    Ok(any.fetch_one(db).await?)
}

pub struct ReplayInDoubt {
    pub id: i64,
    pub state: ReplayState,
    pub restored_at: OffsetDateTime,
}

/// The replays in which their queue's latest restore has left sends in doubt.
pub async fn doubted_replays(db: &mut PgConnection, scope: &Scope) -> Result<Vec<ReplayInDoubt>> {
    let replays = query_file_as!(
        ReplayInDoubt,
        "src/replays/store/sql/restores_doubted_replays.sql",
        scope.ids()
    );
    Ok(replays.fetch_all(db).await?)
}

/// Takes the latest restore's mark off the queues, and gives their names.
pub async fn lift(db: &mut LockedQueue, scope: &Scope) -> Result<Vec<String>> {
    let names = query_file_scalar!("src/replays/store/sql/restores_lift.sql", scope.ids(),);
    Ok(names.fetch_all(&mut **db).await?)
}

/// Marks the queues whose restore has been settled. It skips a locked queue, which may be getting a new mark.
pub async fn note_settled(db: &mut PgConnection) -> Result<()> {
    query!(
        "UPDATE queues SET restore_is_settled = true WHERE id = ANY(ARRAY( SELECT id FROM queues q
         WHERE NOT restore_is_settled AND unsettled_restore(q) IS NULL FOR NO KEY UPDATE SKIP LOCKED ))"
    )
    .execute(db)
    .await?;
    Ok(())
}
