use futures::{Stream, TryStreamExt};
use nixie_domain::{MessageId, MessageState, Tally};
use sqlx::{PgConnection, query, query_file, query_scalar};

use super::message_filter::MessageFilter;
use crate::{
    Result,
    foundation::{access::Scope, database::counts, queues::QueueId},
};

/// The column `business_keys`.
type SealedKeys = Option<Vec<u8>>;

/// The ids of the matching messages, each with its queue's.
pub fn matching<'a>(
    db: &'a mut PgConnection,
    filter: &MessageFilter,
    newest_first: bool,
    after: Option<i64>,
    rows: i64,
) -> impl Stream<Item = Result<(i64, QueueId)>> + Unpin + use<'a> {
    // One short index scan for each state, merged, so that a page costs the same in any class.
    // Given `state =`, Postgres would read a large class by id, and all of it for a state that it lacks.
    let rows = query_file!(
        "src/messages/search/sql/matching.sql",
        filter as _,
        filter
            .state
            .as_ref()
            .map_or(MessageState::ALL, std::slice::from_ref) as _,
        newest_first,
        after.unwrap_or(if newest_first { i64::MAX } else { 0 }),
        rows,
    );
    rows.map(|row| (row.id, QueueId(row.queue_id)))
        .fetch(db)
        .err_into()
}

/// Like [`matching`], among the ids between `above` and `below`.
pub async fn matching_between(
    db: &mut PgConnection,
    filter: &MessageFilter,
    newest_first: bool,
    above: i64,
    below: i64,
    rows: i64,
) -> Result<Vec<(i64, QueueId)>> {
    let rows = query!(
        r#"SELECT id AS "id!", queue_id AS "queue_id!" FROM selected($1) WHERE id > $2 AND id < $3
           ORDER BY CASE WHEN $4 THEN id END DESC, CASE WHEN NOT $4 THEN id END LIMIT $5"#,
        filter as _,
        above,
        below,
        newest_first,
        rows,
    );
    Ok(rows
        .map(|row| (row.id, QueueId(row.queue_id)))
        .fetch_all(db)
        .await?)
}

pub async fn tally(
    db: &mut PgConnection,
    filter: &MessageFilter,
    after: Option<i64>,
    at_most: Option<i64>,
) -> Result<Vec<Tally>> {
    let rows = query_file!(
        "src/messages/search/sql/tally.sql",
        filter as _,
        at_most,
        after,
    );
    Ok(rows
        .map(|row| Tally {
            counts: counts!(row),
            queue: row.queue,
        })
        .fetch_all(db)
        .await?)
}

pub async fn reaches_lookup_limit(db: &mut PgConnection, filter: &MessageFilter) -> Result<bool> {
    let reaches = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM messages_with(ARRAY[$1, $2], NULL, NULL, $3)
           GROUP BY place HAVING count(*) >= $3) AS "reaches!""#,
        filter.words,
        filter.facets,
        filter.lookup_limit,
    );
    Ok(reaches.fetch_one(db).await?)
}

/// Each id with its message's state, or with none if there is no such message.
pub async fn states(
    db: &mut PgConnection,
    scope: &Scope,
    ids: &[i64],
) -> Result<Vec<(MessageId, Option<MessageState>)>> {
    let rows = query!(
        r#"SELECT wanted AS "id!", state AS "state?: MessageState"
           FROM unnest($1::bigint[]) AS wanted LEFT JOIN messages ON id = wanted AND is_within(queue_id, $2)"#,
        ids,
        scope.ids(),
    );
    Ok(rows
        .map(|row| (MessageId(row.id), row.state))
        .fetch_all(db)
        .await?)
}

pub async fn newest(db: &mut PgConnection) -> Result<MessageId> {
    Ok(MessageId(
        query_scalar!("SELECT max(id) FROM messages")
            .fetch_one(db)
            .await?
            .unwrap_or(0),
    ))
}

/// The places, from 0, at which a message of the scope has the set of terms or the SQS id.
pub async fn places_found(
    db: &mut PgConnection,
    scope: &Scope,
    term_sets: &[String],
    sqs_ids: &[Option<i64>],
) -> Result<Vec<usize>> {
    let places = query_scalar!(
        r#"SELECT place - 1 AS "place!" FROM messages_with($1, $2, $3, 1)"#,
        term_sets,
        sqs_ids as _,
        scope.ids(),
    );
    let places = places.fetch_all(db).await?;
    Ok(places.into_iter().map(|place| place as usize).collect())
}

/// The newest arrivals of the largest classes, each with its sealed business keys.
pub async fn recent_arrivals(
    db: &mut PgConnection,
    scope: &Scope,
) -> Result<Vec<(i64, SealedKeys)>> {
    let rows = query_file!("src/messages/search/sql/recent_arrivals.sql", scope.ids());
    let rows = rows.map(|row| (row.id, row.business_keys));
    Ok(rows.fetch_all(db).await?)
}

/// A few of each queue's newest arrivals, each with the queue's name.
pub async fn recent_by_queue(db: &mut PgConnection, scope: &Scope) -> Result<Vec<(String, i64)>> {
    let rows = query_file!("src/messages/search/sql/recent_by_queue.sql", scope.ids());
    Ok(rows.map(|row| (row.name, row.id)).fetch_all(db).await?)
}

/// The state and the sealed business keys of each matching message.
pub fn business_keys<'a>(
    db: &'a mut PgConnection,
    filter: &MessageFilter,
) -> impl Stream<Item = Result<(MessageState, SealedKeys)>> + Unpin + use<'a> {
    let rows = query!(
        r#"SELECT state AS "state!: MessageState", (SELECT business_keys FROM arrivals WHERE id = m.id) AS "keys?"
           FROM selected($1) m"#,
        filter as _,
    );
    rows.map(|row| (row.state, row.keys)).fetch(db).err_into()
}
