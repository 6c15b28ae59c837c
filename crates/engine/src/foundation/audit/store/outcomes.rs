//! The outcomes that a stage's event covers. A send can change later, so each event keeps its own snapshot.

use futures::TryStreamExt;
use nixie_domain::{AuditAction, ReplayId, Verdict};
use sqlx::{PgConnection, query_as, query_file, query_scalar};

use crate::{
    Result,
    foundation::audit::chain::{Digester, StageOutcome},
};

const ROWS_IN_A_STATEMENT: i64 = 50_000;

/// Stores a snapshot of a stage's outcomes, and gives the action that covers it.
pub async fn keep(
    db: &mut PgConnection,
    replay: ReplayId,
    stage: i32,
    verdict: Option<Verdict>,
) -> Result<AuditAction> {
    let list = query_scalar!(r#"SELECT nextval('outcome_lists') AS "id!""#)
        .fetch_one(&mut *db)
        .await?;
    let (mut sent, mut returned, mut in_doubt, mut more_after) = (0, 0, 0, Some(0_i64));
    while let Some(after) = more_after {
        let kept = query_file!(
            "src/foundation/audit/sql/outcomes_keep.sql",
            list,
            replay.0,
            stage,
            after,
            ROWS_IN_A_STATEMENT,
        );
        let kept = kept.fetch_one(&mut *db).await?;
        sent += kept.sent;
        returned += kept.returned;
        in_doubt += kept.in_doubt;
        more_after = kept.more_after;
    }
    Ok(AuditAction::Stage {
        stage,
        verdict,
        sent,
        returned,
        in_doubt,
        outcomes: list,
        outcomes_digest: digest(db, list).await?,
    })
}

pub async fn digest(db: &mut PgConnection, list: i64) -> Result<String> {
    let mut outcomes = query_as!(
        StageOutcome,
        "SELECT message_id AS message, state, sqs_message_id, content_digest FROM stage_outcomes
         WHERE list = $1 ORDER BY message_id",
        list
    )
    .fetch(db);
    let mut digester = Digester::new();
    while let Some(outcome) = outcomes.try_next().await? {
        outcome.add_to(&mut digester);
    }
    Ok(hex::encode(digester.finish()))
}
