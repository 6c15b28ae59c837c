use nixie_domain::{MessageState, Removal};
use sqlx::{
    PgConnection, query, query_file, query_file_as, query_file_scalar, query_scalar, types::Json,
};

use crate::{
    Result,
    foundation::{
        database::column,
        queues::{LockedQueue, QueueId},
    },
};

/// The messages whose retention is over, ascending. A live replay's are left out, as it must know their returns.
pub async fn due(
    db: &mut PgConnection,
    queue: QueueId,
    state: MessageState,
    seconds: i64,
    rows: i64,
) -> Result<Vec<i64>> {
    let due = query_file_scalar!(
        "src/upkeep/removal/sql/due.sql",
        queue.0,
        state as _,
        seconds as f64,
        rows,
    );
    Ok(due.fetch_all(db).await?)
}

/// Each arrival's id, SQS id and business keys.
pub async fn names_of_arrivals(
    db: &mut PgConnection,
    messages: &[i64],
) -> Result<Vec<(i64, String, Vec<String>)>> {
    let rows = query!(
        r#"SELECT id, sqs_message_id, key_values(business_keys) AS "keys!: Json<Vec<String>>" FROM arrivals
           WHERE message_id = ANY($1)"#,
        messages
    );
    Ok(rows
        .map(|row| (row.id, row.sqs_message_id, row.keys.0))
        .fetch_all(db)
        .await?)
}

/// The failures that name these messages, and no other message that is still stored.
pub async fn failures_of(db: &mut PgConnection, messages: &[i64]) -> Result<Vec<i64>> {
    let failures = query_file_scalar!("src/upkeep/removal/sql/failures_of.sql", messages);
    Ok(failures.fetch_all(db).await?)
}

pub async fn remove_failures(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    query!(
        "DELETE FROM failures WHERE id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1)
         ORDER BY id FOR UPDATE))",
        ids
    )
    .execute(db)
    .await?;
    Ok(())
}

/// `arrivals` has the search terms that each keeps. With no payload digest left, a message that comes back after all
/// is stored as a new one, with its own bytes.
pub async fn remove_payloads(
    db: &mut LockedQueue,
    messages: &[i64],
    arrivals: &[(i64, Vec<i64>)],
    removal: Removal,
) -> Result<()> {
    query_file!(
        "src/upkeep/removal/sql/remove_payloads.sql",
        messages,
        &column(arrivals, |(id, _)| *id),
        &column(arrivals, |(_, terms)| serde_json::json!(terms)),
        removal as _,
    )
    .execute(&mut **db)
    .await?;
    query!(
        "UPDATE sends SET payload_digest = NULL, detail = NULL WHERE message_id = ANY($1)",
        messages
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub struct KeyedMessage {
    pub id: i64,
    pub queue_id: QueueId,
    pub state: MessageState,
    pub replay_under_way: Option<i64>,
}

/// The messages with this business key, ascending. `term` is the key's, in the index.
pub async fn messages_with_key(
    db: &mut PgConnection,
    term: &[i64],
    key: &str,
    queue: Option<QueueId>,
    field: Option<&str>,
) -> Result<Vec<KeyedMessage>> {
    let messages = query_file_as!(
        KeyedMessage,
        "src/upkeep/removal/sql/messages_with_key.sql",
        term,
        key,
        queue.map(|queue| queue.0),
        field,
    );
    Ok(messages.fetch_all(db).await?)
}

/// How many other messages have all of these words.
pub async fn count_others(db: &mut PgConnection, words: &[i64], except: &[i64]) -> Result<i64> {
    let count = query_scalar!(
        r#"SELECT count(DISTINCT message_id) AS "count!" FROM arrivals WHERE cardinality($1::bigint[]) > 0
           AND terms @> $1 AND message_id <> ALL($2)"#,
        words,
        except,
    );
    Ok(count.fetch_one(db).await?)
}
