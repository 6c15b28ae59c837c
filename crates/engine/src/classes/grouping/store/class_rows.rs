use std::collections::{BTreeMap, HashMap};

use nixie_letters::FINGERPRINT_VERSION;
use sqlx::{query, query_file};
use time::OffsetDateTime;

use crate::{
    Result,
    classes::grouping::classifier::Cause,
    foundation::{
        database::column,
        keys::SealedText,
        queues::{LockedQueue, QueueId},
    },
};

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_class")]
struct NewClass {
    queue_id: i32,
    fingerprint: String,
    title: SealedText,
    format: String,
    has_error: bool,
    permanent: Option<bool>,
    looks_like: Option<String>,
    rule_id: Option<i64>,
    seen_at: OffsetDateTime,
}

/// Finds or makes the class of each cause, ignoring merges. A cause comes with its queue and when it was seen.
pub async fn class_ids(
    db: &mut LockedQueue,
    causes: &[Option<(QueueId, &Cause, OffsetDateTime)>],
) -> Result<Vec<Option<i64>>> {
    let distinct: BTreeMap<_, _> = causes
        .iter()
        .flatten()
        .map(|wanted @ (queue, cause, _)| ((queue, &cause.fingerprint), wanted))
        .collect();
    let wanted = distinct
        .into_values()
        .map(|&(queue, cause, seen_at)| NewClass {
            queue_id: queue.0,
            fingerprint: cause.fingerprint.clone(),
            title: SealedText(cause.title.clone()),
            format: cause.format.into(),
            has_error: cause.has_error,
            permanent: cause.nature.map(|nature| nature.permanent),
            looks_like: cause.nature.map(|nature| nature.reason.into()),
            rule_id: cause.rule.map(|rule| rule.0),
            seen_at,
        });
    let rows = query_file!(
        "src/classes/grouping/sql/classes_find_or_make.sql",
        FINGERPRINT_VERSION,
        Vec::from_iter(wanted) as _
    )
    .fetch_all(&mut **db)
    .await?;
    let ids: HashMap<_, _> = rows
        .iter()
        .map(|row| ((row.queue_id, &row.fingerprint), row.id))
        .collect();
    Ok(column(causes, |wanted| {
        wanted.map(|(queue, cause, _)| ids[&(queue.0, &cause.fingerprint)])
    }))
}

/// A title that no message has confirmed since the masking changed may hold what is now a secret.
pub async fn wipe_outdated_titles(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE classes SET title = 'Class ' || id || ', from before a regrouping'
         WHERE queue_id = $1 AND rule_id IS NULL AND edition < (SELECT edition FROM queues WHERE id = $1)",
        queue.0,
    ).execute(&mut **db).await?;
    Ok(())
}
