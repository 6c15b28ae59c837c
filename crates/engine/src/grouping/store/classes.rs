use std::collections::{BTreeMap, HashMap};

use nixie_letters::FINGERPRINT_VERSION;
use sqlx::{PgConnection, query};
use time::OffsetDateTime;

use crate::{Result, database::column, grouping::filing::Cause};

/// For each cause, with its queue and when it was seen, the class that it has without merges. New ones are made.
pub async fn class_ids(
    db: &mut PgConnection,
    causes: &[Option<(i32, &Cause, OffsetDateTime)>],
) -> Result<Vec<Option<i64>>> {
    let distinct: BTreeMap<_, _> = causes
        .iter()
        .flatten()
        .map(|wanted @ (queue, cause, _)| ((queue, &cause.fingerprint), wanted))
        .collect();
    let wanted = Vec::from_iter(distinct.into_values());
    let rows = query!(
        r#"WITH wanted AS (
               SELECT wanted.*, (SELECT edition FROM queues WHERE id = queue_id)
               FROM unnest($2::int[], $3::text[], $4::text[], $5::text[], $6::bool[], $7::bool[], $8::text[], $9::bigint[],
                   $10::timestamptz[], $10) AS wanted (queue_id, fingerprint, title, format, has_error, permanent, looks_like, rule_id,
                   first_seen, last_seen)
           ), known AS (
               SELECT c.id, queue_id, fingerprint FROM wanted JOIN classes c USING (queue_id, fingerprint, edition)
           ), made AS (
               INSERT INTO classes (fingerprint_version, queue_id, fingerprint, title, format, has_error, permanent, looks_like,
                   rule_id, first_seen, last_seen, edition)
               SELECT $1, wanted.* FROM wanted LEFT JOIN known USING (queue_id, fingerprint) WHERE known.id IS NULL
               ON CONFLICT (queue_id, fingerprint) DO UPDATE SET fingerprint_version = $1, edition = excluded.edition,
                   title = excluded.title, permanent = excluded.permanent, looks_like = excluded.looks_like
               RETURNING id, queue_id, fingerprint
           )
           SELECT id AS "id!", queue_id AS "queue_id!", fingerprint AS "fingerprint!" FROM known
           UNION ALL TABLE made"#,
        FINGERPRINT_VERSION,
        &column(&wanted, |(queue, ..)| *queue),
        &column(&wanted, |(_, cause, _)| cause.fingerprint.as_str()) as _,
        &column(&wanted, |(_, cause, _)| cause.title.as_str()) as _,
        &column(&wanted, |(_, cause, _)| cause.format) as _,
        &column(&wanted, |(_, cause, _)| cause.has_error),
        &column(&wanted, |(_, cause, _)| cause.nature.map(|nature| nature.permanent)) as _,
        &column(&wanted, |(_, cause, _)| cause.nature.map(|nature| nature.reason)) as _,
        &column(&wanted, |(_, cause, _)| cause.rule.map(|rule| rule.0)) as _,
        &column(&wanted, |(.., seen)| *seen),
    )
    .fetch_all(db)
    .await?;
    let ids: HashMap<_, _> = rows
        .iter()
        .map(|row| ((row.queue_id, &row.fingerprint), row.id))
        .collect();
    Ok(column(causes, |wanted| {
        wanted.map(|(queue, cause, _)| ids[&(queue, &cause.fingerprint)])
    }))
}

/// A title that no message has confirmed since the masking changed may hold what is now a secret.
pub async fn wipe_outdated_titles(db: &mut PgConnection, queue: i32) -> Result<()> {
    query!(
        "UPDATE classes SET title = 'Class ' || id || ', from before a regrouping'
         WHERE queue_id = $1 AND rule_id IS NULL AND edition < (SELECT edition FROM queues WHERE id = $1)",
        queue,
    ).execute(db).await?;
    Ok(())
}
