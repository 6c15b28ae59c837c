use futures::TryStreamExt;
use nixie_domain::{MessageState, Removal};
use sqlx::{PgConnection, query, query_file, query_file_scalar, query_scalar};

use super::key::Key;
use crate::{
    Result,
    classes::grouping::Classification,
    foundation::{
        database::column,
        keys::{Keyring, SealedText},
        queues::{LockedQueue, QueueId},
    },
    messages::{business_keys, index},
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

pub struct ArrivalNames {
    pub id: i64,
    pub message: i64,
    pub sqs_message_id: String,
    pub keys: Vec<String>,
}

pub async fn names_of_arrivals(
    db: &mut PgConnection,
    messages: &[i64],
) -> Result<Vec<ArrivalNames>> {
    let rows = query!(
        "SELECT id, message_id, sqs_message_id, business_keys FROM arrivals WHERE message_id = ANY($1) ORDER BY id",
        messages
    );
    let names = rows.map(|row| ArrivalNames {
        id: row.id,
        message: row.message_id,
        sqs_message_id: row.sqs_message_id,
        keys: business_keys::values(row.business_keys.as_deref()),
    });
    Ok(names.fetch_all(db).await?)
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

/// With no payload digest left, a message that comes back after all is stored as a new one, with its own bytes.
pub async fn remove_payloads(
    db: &mut LockedQueue,
    messages: &[i64],
    removal: Removal,
) -> Result<()> {
    query_file!(
        "src/upkeep/removal/sql/remove_payloads.sql",
        messages,
        removal as _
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

#[derive(PartialEq)]
pub struct KeyedMessage {
    pub id: i64,
    pub queue: QueueId,
    pub state: MessageState,
    pub replay_under_way: Option<i64>,
}

/// The first messages with this business key, ascending. One that is stored raw does not say under which field.
pub async fn messages_with_key(
    db: &mut PgConnection,
    key: &Key,
    queues: Option<&[i32]>,
    most: usize,
) -> Result<Vec<KeyedMessage>> {
    let term = index::term_set(&[index::key_term(&key.value)]);
    let mut rows =
        query_file!("src/upkeep/removal/sql/messages_with_key.sql", term, queues).fetch(db);
    let mut messages = Vec::<KeyedMessage>::new();
    while messages.len() < most
        && let Some(row) = rows.try_next().await?
    {
        let keys = business_keys::open(row.business_keys.as_deref());
        let has_it = key.field.is_none()
            || row.format == Classification::RAW
            || keys.iter().any(|own| key.is(&own.pointer, &own.value));
        if has_it && messages.last().is_none_or(|last| last.id != row.id) {
            messages.push(KeyedMessage {
                id: row.id,
                queue: QueueId(row.queue_id),
                state: row.state,
                replay_under_way: row.replay_under_way,
            });
        }
    }
    Ok(messages)
}

/// What goes with some messages, by ascending ids.
#[derive(PartialEq)]
pub struct Owned {
    pub notes: Vec<i64>,
    /// Each is its event's `seq`.
    pub reasons: Vec<i64>,
    /// Each is its class.
    pub titles: Vec<i64>,
    pub failures: Vec<i64>,
}

pub async fn owned_by(db: &mut PgConnection, messages: &[KeyedMessage]) -> Result<Owned> {
    let ids = column(messages, |message| message.id);
    let queues = column(messages, |message| message.queue.0);
    let row = query_file!("src/upkeep/removal/sql/owned.sql", &ids, &queues);
    let row = row.fetch_one(&mut *db).await?;
    Ok(Owned {
        notes: row.notes,
        reasons: row.reasons,
        titles: row.titles,
        failures: failures_of(db, &ids).await?,
    })
}

/// How many other messages have all the words of the key.
pub async fn count_others(
    db: &mut PgConnection,
    key: &Key,
    queues: Option<&[i32]>,
    except: &[i64],
) -> Result<i64> {
    let words = index::word_terms(&key.value);
    if words.is_empty() {
        return Ok(0);
    }
    let count = query_scalar!(
        r#"SELECT count(DISTINCT id) AS "count!" FROM messages_with(ARRAY[$1::text], NULL, $2, NULL)
           WHERE id <> ALL($3)"#,
        index::term_set(&words),
        queues,
        except,
    );
    Ok(count.fetch_one(db).await?)
}

/// The entries of key lists that are this key: each one's list, and its place there. Also gives how
/// many cannot be opened.
pub async fn listed_keys(
    db: &mut PgConnection,
    keys: &Keyring,
    key: &Key,
    queues: Option<&[i32]>,
) -> Result<(Vec<(i64, i64)>, i64)> {
    let mut rows = query!(
        r#"SELECT k.list_id, k.position, k.key::bytea AS "key!"
           FROM listed_keys k JOIN key_lists l ON l.id = k.list_id
           WHERE is_within(l.queue_id, $1) AND ($2::bigint IS NULL OR l.pointer_digest = $2)"#,
        queues,
        (key.field.as_deref()).map(|field| business_keys::pointer_digest(keys, field)),
    )
    .fetch(db);
    let (mut entries, mut damaged) = (vec![], 0);
    while let Some(row) = rows.try_next().await? {
        match SealedText::open(&row.key) {
            Ok(value) if key.has_value(&value) => entries.push((row.list_id, row.position)),
            Ok(_) => {}
            Err(_) => damaged += 1,
        }
    }
    entries.sort_unstable();
    Ok((entries, damaged))
}

pub async fn remove_listed_keys(db: &mut PgConnection, entries: &[(i64, i64)]) -> Result<()> {
    query!(
        "DELETE FROM listed_keys WHERE (list_id, position) IN (SELECT * FROM unnest($1::bigint[], $2::bigint[]))",
        &column(entries, |(list, _)| *list),
        &column(entries, |(_, place)| *place),
    )
    .execute(db)
    .await?;
    Ok(())
}
