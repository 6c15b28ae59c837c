//! Finding classes by their titles, which are sealed and so cannot be searched by Postgres.

use futures::TryStreamExt;
use nixie_domain::ClassFilter;
use sqlx::{PgConnection, query_file};

use crate::{
    Result,
    foundation::{access::Scope, keys::SealedText, queues::QueueId, text::storable},
};

/// The classes whose title has the filter's text, in any letter case. None if the filter has no such text.
pub async fn matching(
    db: &mut PgConnection,
    scope: &Scope,
    queue: Option<QueueId>,
    filter: &ClassFilter,
) -> Result<Option<Vec<i64>>> {
    let typed = filter.title.as_deref().unwrap_or_default().trim();
    if typed.is_empty() {
        return Ok(None);
    }
    let part = lower(&storable(typed));
    let mut classes = query_file!(
        "src/classes/triage/sql/classes_titles.sql",
        queue.map(|queue| queue.0),
        scope.ids(),
        filter.merged_into.map(|class| class.0),
    )
    .fetch(db);
    let mut ids = vec![];
    while let Some(class) = classes.try_next().await? {
        if lower(&class.title.0).contains(&part) {
            ids.push(class.id);
        }
    }
    Ok(Some(ids))
}

/// One letter for each letter. `str::to_lowercase` spells Σ by its place in the word, so a part could miss its whole.
fn lower(text: &str) -> String {
    text.chars()
        .filter_map(|letter| letter.to_lowercase().next())
        .collect()
}
