//! Large stages that have ended, and are not in the audit trail yet.

use nixie_domain::{ReplayId, Verdict};
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{Result, foundation::queues::LockedQueue};

pub struct EndedStage {
    pub stage: i32,
    pub verdict: Option<Verdict>,
}

pub async fn add(db: &mut LockedQueue, id: ReplayId, ended: EndedStage) -> Result<()> {
    query!(
        "INSERT INTO unrecorded_stages (replay_id, stage, verdict) VALUES ($1, $2, $3)",
        id.0,
        ended.stage,
        ended.verdict as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn any(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM unrecorded_stages WHERE replay_id = $1) AS "any!""#,
        id.0,
    );
    Ok(any.fetch_one(db).await?)
}

/// Of two transactions that take the same one, only the first to commit gets it.
pub async fn take_oldest(db: &mut PgConnection, id: ReplayId) -> Result<Option<EndedStage>> {
    let ended = query_as!(
        EndedStage,
        r#"DELETE FROM unrecorded_stages WHERE id = (SELECT min(id) FROM unrecorded_stages WHERE replay_id = $1)
           RETURNING stage, verdict AS "verdict: Verdict""#,
        id.0,
    );
    Ok(ended.fetch_optional(db).await?)
}
