//! What a class takes from one whose messages a new reading has moved to it. Notes and the assignee follow the messages.

use sqlx::query_file;
use time::OffsetDateTime;

use crate::{
    Result,
    classes::grouping::store::successions::Succession,
    foundation::{database::column, queues::LockedQueue},
};

/// Passes on statuses and overruled natures, before any message moves. The reading changed at `since`.
pub async fn pass_on(
    db: &mut LockedQueue,
    successions: &[Succession],
    since: OffsetDateTime,
) -> Result<()> {
    if successions.is_empty() {
        return Ok(());
    }
    let classes = column(successions, |one| one.class.0);
    let successors = column(successions, |one| one.successor.0);
    let both = [&classes[..], &successors[..]].concat();
    query_file!(
        "src/classes/triage/sql/inheritance_discount_failures.sql",
        &both,
        since,
    )
    .execute(&mut **db)
    .await?;
    query_file!(
        "src/classes/triage/sql/inheritance_statuses.sql",
        &classes,
        &successors,
        since,
    )
    .execute(&mut **db)
    .await?;
    query_file!(
        "src/classes/triage/sql/inheritance_natures.sql",
        &classes,
        &successors,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
