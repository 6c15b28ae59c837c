use nixie_domain::{MessageState, Removal};
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};

use crate::{
    Result,
    foundation::{
        database::column,
        queues::{LockedQueue, QueueId},
    },
};

/// Ascending. A replay that is under way must still know its messages if they come back.
pub async fn due(
    db: &mut PgConnection,
    queue: QueueId,
    state: MessageState,
    seconds: i64,
    rows: i64,
) -> Result<Vec<i64>> {
    let due = query_scalar!(
        "SELECT id FROM (
             SELECT id FROM messages m
             WHERE queue_id = $1 AND state = $2 AND settled_at < now() - make_interval(secs => $3) AND removed IS NULL AND replay_under_way(m.id) IS NULL
             ORDER BY settled_at LIMIT $4
         ) due ORDER BY id",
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
        r#"SELECT id, sqs_message_id, key_values(business_keys) AS "keys!: Json<Vec<String>>" FROM arrivals WHERE message_id = ANY($1)"#,
        messages
    );
    Ok(rows
        .map(|row| (row.id, row.sqs_message_id, row.keys.0))
        .fetch_all(db)
        .await?)
}

/// Those that name these messages, and no other that is still stored.
pub async fn failures_of(db: &mut PgConnection, messages: &[i64]) -> Result<Vec<i64>> {
    let failures = query_scalar!(
        "SELECT id FROM failures f WHERE message_id = ANY(ARRAY(
             SELECT unnest(aliases || sqs_message_id) FROM arrivals WHERE message_id = ANY($1)
             UNION ALL SELECT sqs_message_id FROM sends WHERE message_id = ANY($1)
         )) AND NOT EXISTS (
             SELECT FROM messages_named_by(f) AS named JOIN messages ON id = named WHERE removed IS NULL AND named <> ALL($1)
         ) ORDER BY id",
        messages
    );
    Ok(failures.fetch_all(db).await?)
}

pub async fn remove_failures(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    query!("DELETE FROM failures WHERE id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR UPDATE))", ids).execute(db).await?;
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
    query!(
        "WITH emptied AS (
             UPDATE arrivals a SET key_id = 0, sealed = '', preview = '', facets = '{}', aliases = '{}', remarks = '{}', claimed_destination = NULL,
                 payload_digest = '', group_digest = NULL, hidden_keys = NULL, verbatim_digest = '', original_digest = NULL,
                 terms = translate(new.terms::text, '[]', '{}')::bigint[], business_keys = CASE WHEN $4::removal = 'expired' THEN business_keys ELSE '[]' END
             FROM unnest($2::bigint[], $3::jsonb[]) AS new (id, terms) WHERE a.id = new.id AND a.id = ANY($2)
         ), unedited AS (
             UPDATE edits SET key_id = 0, sealed = '' WHERE message_id = ANY($1)
         ), unasked AS (
             -- A request can hold a new body for its one message, and an edit can name whoever is erased.
             UPDATE replays SET request_key_id = NULL, request = NULL
             WHERE id = ANY(ARRAY(SELECT replay_id FROM sends WHERE message_id = ANY($1))) AND request IS NOT NULL
               AND ($4::removal = 'erased' OR plan -> 'stages' = '[1]')
         )
         UPDATE messages SET removed = $4, group_digest = NULL WHERE id = ANY($1)",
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
    let messages = query_as!(
        KeyedMessage,
        r#"SELECT id, queue_id, state AS "state: MessageState", replay_under_way(id) FROM messages
           WHERE (queue_id = $3) IS NOT FALSE AND id = ANY(ARRAY(
               SELECT message_id FROM arrivals WHERE terms @> $1 AND ($4::text IS NULL OR format = 'raw' OR lower(key_at(business_keys, $4)) = lower($2))
           )) ORDER BY id"#,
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
        r#"SELECT count(DISTINCT message_id) AS "count!" FROM arrivals WHERE cardinality($1::bigint[]) > 0 AND terms @> $1 AND message_id <> ALL($2)"#,
        words,
        except,
    );
    Ok(count.fetch_one(db).await?)
}
