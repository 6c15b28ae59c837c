//! Applying a new `mask` to what is neither read again from a letter nor masked as it is shown.

use std::collections::HashMap;

use sqlx::{PgConnection, query};

use crate::{
    Result,
    foundation::{
        keys::SealedText,
        queues::{self, LockedQueue, QueueId},
    },
    messages::{business_keys, index, key_lists, quotes, search::saved},
    replays::store::drafts,
};

/// These are short-lived and say nothing of where their text is from. Masking them by the index would let any
/// viewer test guesses in bulk.
pub async fn forget_searches_and_forms(db: &mut PgConnection) -> Result<()> {
    saved::forget_all(db).await?;
    drafts::forget(db, true).await?;
    Ok(())
}

/// Of these messages, the expired ones lose each business key that is now masked. Its digest stays, for key lists.
pub async fn expired_keys(db: &mut LockedQueue, queue: QueueId, messages: &[i64]) -> Result<()> {
    let pointers = queues::pointers_of(db, queue).await?;
    if pointers.masked.is_empty() {
        return Ok(());
    }
    let expired = query!(
        "SELECT id, message_id, sqs_message_id, business_keys, block FROM arrivals
         WHERE message_id = ANY($1) AND sealed = '' AND business_keys IS NOT NULL",
        messages
    );
    let (mut is_secret, mut ids, mut sealed, mut indexed) =
        (HashMap::new(), vec![], vec![], vec![]);
    for row in expired.fetch_all(&mut **db).await? {
        let mut keys = business_keys::open(row.business_keys.as_deref());
        let had = keys.len();
        keys.retain(|key| {
            let known = is_secret.entry(key.pointer.clone());
            !*known.or_insert_with(|| key_lists::is_secret_field(&key.pointer, &pointers))
        });
        if keys.len() < had {
            let kept = Vec::from_iter(keys.into_iter().map(|key| (key.pointer, key.value)));
            let values = kept.iter().map(|(_, value)| value.as_str());
            let terms = index::identifying_terms(&row.sqs_message_id, values);
            // The upgrade has yet to index one that is in no block.
            indexed.extend(row.block.map(|_| (row.id, row.message_id, terms)));
            ids.push(row.id);
            sealed.push(business_keys::seal(&kept));
        }
    }
    if ids.is_empty() {
        return Ok(());
    }
    query!(
        "UPDATE arrivals a SET business_keys = kept.keys
         FROM unnest($1::bigint[], $2::bytea[]) AS kept (id, keys) WHERE a.id = kept.id",
        &ids,
        &sealed as _,
    )
    .execute(&mut **db)
    .await?;
    let entries = Vec::from_iter(
        indexed
            .iter()
            .map(|(arrival, message, terms)| index::Entry {
                arrival: *arrival,
                message: *message,
                terms,
            }),
    );
    index::replace(db, &entries).await?;
    Ok(())
}

/// A rule's title is its class's, which is shown all over, so it is stored masked. The rule keeps it as it was typed,
/// because a value such as a surname can be among its words by chance. Needs the index to be complete.
pub async fn rule_titles(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    // A class outlives its rule.
    let rows = query!(
        r#"SELECT id AS "rule!", title::bytea AS "typed!", coalesce(shown_title, title)::bytea AS "shown!"
           FROM rules WHERE queue_id = $1
           UNION ALL SELECT rule_id, title, title FROM classes c
           WHERE queue_id = $1 AND rule_id IS NOT NULL AND NOT EXISTS (SELECT FROM rules WHERE id = c.rule_id)"#,
        queue.0
    );
    let mut titles = vec![];
    for row in rows.fetch_all(&mut **db).await? {
        if let Ok(typed) = SealedText::open(&row.typed) {
            titles.push((row.rule, typed, SealedText::open(&row.shown).ok()));
        }
    }
    let queues = [queue.0];
    let typed = Vec::from_iter(titles.iter_mut().map(|(_, title, _)| title));
    quotes::hide(db, Some(queues.as_slice()), typed).await?;
    for (rule, title, shown) in titles {
        if shown.as_ref() != Some(&title) {
            query!(
                "WITH rule AS (UPDATE rules SET shown_title = $3::bytea WHERE id = $2)
                 UPDATE classes SET title = $3::bytea WHERE queue_id = $1 AND rule_id = $2",
                queue.0,
                rule,
                SealedText(title) as _,
            )
            .execute(&mut **db)
            .await?;
        }
    }
    Ok(())
}
