use sqlx::{PgConnection, query, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    classes::grouping::classifier::{ArrivalReading, Classification},
    foundation::{
        keys::Sealed,
        queues::{LockedQueue, QueueId},
    },
};

/// The most of messages' bytes that one batch holds, unless its first message alone is larger.
const BATCH_BYTES: i64 = 16 << 20;

/// A stored arrival.
pub struct StoredArrival {
    pub id: i64,
    pub message: i64,
    /// The queue that it arrived in, which for a return need not be its message's.
    pub queue: QueueId,
    pub aliases: Vec<String>,
    pub arrived_at: OffsetDateTime,
    /// Its message's class, and whether it is the arrival that decides this.
    pub class: i64,
    pub is_deciding: bool,
    pub is_raw: bool,
}

/// Descending.
pub async fn newest_messages(
    db: &mut PgConnection,
    queue: QueueId,
    before: i64,
    rows: i64,
) -> Result<Vec<i64>> {
    let ids = query_scalar!(
        "SELECT m.id FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
             SELECT id FROM messages WHERE queue_id = $1 AND state >= wanted.state AND (state, id) < (wanted.state, $2::bigint)
             ORDER BY state DESC, id DESC LIMIT $3
         ) m ORDER BY m.id DESC LIMIT $3",
        queue.0, before, rows,
    );
    Ok(ids.fetch_all(db).await?)
}

/// The arrivals of as many of the messages as fit into a batch, in their order, and each one's first arrival first.
pub async fn of_messages(
    db: &mut PgConnection,
    messages: &[i64],
) -> Result<Vec<(StoredArrival, Sealed)>> {
    let rows = query!(
        r#"WITH sized AS (
               SELECT message, place, sum(size) OVER (ORDER BY place) - size AS bytes_before
               FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (message, place),
                   LATERAL (SELECT sum(verbatim_size) AS size FROM arrivals WHERE message_id = message) s
           )
           SELECT a.id, a.message_id, a.queue_id, a.aliases, a.arrived_at, a.key_id, a.sqs_message_id, a.sealed, a.format,
               (SELECT class_id FROM messages WHERE id = message) AS "class!", a.id = deciding_arrival(message) AS "is_deciding!"
           FROM sized, LATERAL (SELECT * FROM arrivals WHERE message_id = message ORDER BY id) a
           WHERE bytes_before < $2::bigint ORDER BY place, a.id"#,
        messages,
        BATCH_BYTES,
    );
    let arrival = rows.map(|row| {
        (
            StoredArrival {
                id: row.id,
                message: row.message_id,
                queue: QueueId(row.queue_id),
                aliases: row.aliases,
                arrived_at: row.arrived_at,
                class: row.class,
                is_deciding: row.is_deciding,
                is_raw: row.format == Classification::RAW,
            },
            Sealed {
                key_id: row.key_id,
                name: row.sqs_message_id,
                bytes: row.sealed,
            },
        )
    });
    Ok(arrival.fetch_all(db).await?)
}

/// Writes only the rows that have changed.
pub async fn update(db: &mut LockedQueue, readings: &[ArrivalReading]) -> Result<()> {
    query!("UPDATE arrivals a
         SET class_id = coalesce(new.class_id, a.class_id), has_error = new.has_error, format = new.format,
             preview = new.preview, claimed_destination = new.claimed_destination,
             original_digest = new.original_digest, original_size = new.original_size, aliases = new.aliases,
             remarks = new.remarks, business_keys = new.business_keys, hidden_keys = new.hidden_keys,
             facets = new.facets, terms = new.terms
         FROM unnest($1::arrival_reading[]) AS new
         WHERE a.id = new.id
           AND (a.class_id, a.has_error, a.format, a.preview, a.claimed_destination, a.original_digest,
                a.aliases, a.remarks, a.business_keys, a.hidden_keys, a.facets, a.terms)
               IS DISTINCT FROM
               (coalesce(new.class_id, a.class_id), new.has_error, new.format, new.preview, new.claimed_destination, new.original_digest,
                new.aliases, new.remarks, new.business_keys, new.hidden_keys, new.facets, new.terms)", readings as _).execute(&mut **db).await?;
    Ok(())
}
