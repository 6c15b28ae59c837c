use std::collections::{BTreeMap, HashMap};

use nixie_letters::FINGERPRINT_VERSION;
use sqlx::{PgConnection, query, query_file, query_file_as};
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
    title_from: i64,
}

/// Stands for the message of a title that was stored before classes recorded theirs.
pub const UNKNOWN_MESSAGE: i64 = 0;

/// A cause, and the message that had it.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub queue: QueueId,
    pub cause: &'a Cause,
    pub message: i64,
    pub at: OffsetDateTime,
}

/// Finds or makes the class of each cause, ignoring merges. One that has no message's title takes this one's.
pub async fn class_ids(
    db: &mut LockedQueue,
    sightings: &[Option<Sighting<'_>>],
) -> Result<Vec<Option<i64>>> {
    let distinct: BTreeMap<_, _> = sightings
        .iter()
        .flatten()
        .map(|seen| ((seen.queue, &seen.cause.fingerprint), seen))
        .collect();
    let wanted = Vec::from_iter(distinct.into_values().map(
        |&Sighting {
             queue,
             cause,
             message,
             at,
         }| NewClass {
            queue_id: queue.0,
            fingerprint: cause.fingerprint.clone(),
            title: SealedText(cause.title.clone()),
            format: cause.format.into(),
            has_error: cause.has_error,
            permanent: cause.nature.map(|nature| nature.permanent),
            looks_like: cause.nature.map(|nature| nature.reason.into()),
            rule_id: cause.rule.map(|rule| rule.0),
            seen_at: at,
            title_from: message,
        },
    ));
    let rows = query_file!(
        "src/classes/grouping/sql/classes_find_or_make.sql",
        FINGERPRINT_VERSION,
        wanted as _
    )
    .fetch_all(&mut **db)
    .await?;
    let ids: HashMap<_, _> = rows
        .iter()
        .map(|row| ((row.queue_id, &row.fingerprint), row.id))
        .collect();
    Ok(column(sightings, |seen| {
        seen.map(|seen| ids[&(seen.queue.0, &seen.cause.fingerprint)])
    }))
}

pub struct TitledClass {
    pub id: i64,
    pub fingerprint: String,
    /// Another of its messages, whose letter is still stored.
    pub heir: Option<i64>,
}

/// The classes that have their titles from these messages, whether or not those are still in them.
pub async fn with_titles_from(
    db: &mut PgConnection,
    queue: QueueId,
    messages: &[i64],
) -> Result<Vec<TitledClass>> {
    let classes = query_file_as!(
        TitledClass,
        "src/classes/grouping/sql/classes_with_titles_from.sql",
        queue.0,
        messages,
    );
    Ok(classes.fetch_all(db).await?)
}

/// Each lasts until a message is next read into its class.
pub async fn give_neutral_titles(db: &mut LockedQueue, classes: &[i64]) -> Result<()> {
    let titles = column(classes, |id| {
        SealedText(format!("Class {id}, whose messages are gone"))
    });
    query!(
        "UPDATE classes c SET title = new.title, title_from = NULL
         FROM unnest($1::bigint[], $2::bytea[]) AS new (id, title) WHERE c.id = new.id",
        classes,
        titles as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
