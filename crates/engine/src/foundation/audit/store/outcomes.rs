//! The outcomes that a stage's event covers. A send can change later, so each event keeps its own snapshot.

use futures::TryStreamExt;
use nixie_domain::ReplayId;
use sqlx::{PgConnection, query_as, query_file_scalar};

use crate::{
    Result,
    foundation::audit::chain::{Digester, StageOutcome},
};

pub async fn keep(db: &mut PgConnection, replay: ReplayId, stage: i32) -> Result<i64> {
    let list = query_file_scalar!(
        "src/foundation/audit/sql/outcomes_keep.sql",
        replay.0,
        stage,
    );
    Ok(list.fetch_one(db).await?)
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
