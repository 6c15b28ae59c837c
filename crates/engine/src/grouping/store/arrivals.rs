use sqlx::{PgConnection, query, query_scalar};
use time::OffsetDateTime;

use crate::{Result, database::column, grouping::Filing, keys::Sealed};

/// The most of messages' bytes that one batch holds, unless its first message alone is larger.
const BATCH_BYTES: i64 = 16 << 20;

/// A stored arrival.
pub struct Kept {
    pub id: i64,
    pub message: i64,
    /// The queue that it arrived in, which for a return need not be its message's.
    pub queue: i32,
    pub aliases: Vec<String>,
    pub arrived_at: OffsetDateTime,
    /// Its message's class, and whether it is the arrival that decides this.
    pub class: i64,
    pub is_telling: bool,
    pub is_raw: bool,
}

/// Descending.
pub async fn newest_messages(
    db: &mut PgConnection,
    queue: i32,
    before: i64,
    rows: i64,
) -> Result<Vec<i64>> {
    let ids = query_scalar!(
        "SELECT m.id FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
             SELECT id FROM messages WHERE queue_id = $1 AND state >= wanted.state AND (state, id) < (wanted.state, $2::bigint)
             ORDER BY state DESC, id DESC LIMIT $3
         ) m ORDER BY m.id DESC LIMIT $3",
        queue, before, rows,
    );
    Ok(ids.fetch_all(db).await?)
}

/// The arrivals of as many of the messages as fit into a batch, in their order, and each one's first arrival first.
pub async fn of_messages(db: &mut PgConnection, messages: &[i64]) -> Result<Vec<(Kept, Sealed)>> {
    let rows = query!(
        r#"WITH sized AS (
               SELECT message, place, sum(size) OVER (ORDER BY place) - size AS bytes_before
               FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (message, place),
                   LATERAL (SELECT sum(verbatim_size) AS size FROM arrivals WHERE message_id = message) s
           )
           SELECT a.id, a.message_id, a.queue_id, a.aliases, a.arrived_at, a.key_id, a.sqs_message_id, a.sealed, a.format,
               (SELECT class_id FROM messages WHERE id = message) AS "class!", a.id = telling_arrival(message) AS "is_telling!"
           FROM sized, LATERAL (SELECT * FROM arrivals WHERE message_id = message ORDER BY id) a
           WHERE bytes_before < $2::bigint ORDER BY place, a.id"#,
        messages,
        BATCH_BYTES,
    );
    let kept = rows.map(|row| {
        (
            Kept {
                id: row.id,
                message: row.message_id,
                queue: row.queue_id,
                aliases: row.aliases,
                arrived_at: row.arrived_at,
                class: row.class,
                is_telling: row.is_telling,
                is_raw: row.format == Filing::RAW,
            },
            Sealed {
                key_id: row.key_id,
                sqs_message_id: row.sqs_message_id,
                bytes: row.sealed,
            },
        )
    });
    Ok(kept.fetch_all(db).await?)
}

/// Writes only the rows that have changed. An arrival with no class of its own keeps the one it has.
pub async fn update(
    db: &mut PgConnection,
    filed: &[(Kept, Filing)],
    classes: &[Option<i64>],
) -> Result<()> {
    let filings = column(filed, |(_, filing)| filing);
    query!(
        "UPDATE arrivals a SET class_id = coalesce(new.class, class_id), terms = new.terms::bigint[], preview = new.preview,
             has_error = new.has_error, format = new.format, claimed_destination = new.claimed, original_digest = new.digest,
             original_size = new.size, aliases = l.aliases, remarks = l.remarks, business_keys = l.business_keys, facets = l.facets,
             hidden_keys = l.hidden_keys
         FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[], $5::bool[], $6::text[], $7::text[], $8::bytea[], $9::int[],
                 $10::jsonb[]) AS new (id, class, terms, preview, has_error, format, claimed, digest, size, lists),
             jsonb_to_record(lists) AS l (aliases text[], remarks text[], business_keys jsonb, facets text[], hidden_keys jsonb)
         WHERE a.id = new.id AND a.id = ANY($1)
           AND (class_id, a.terms, a.preview, a.has_error, a.format, claimed_destination, original_digest, a.aliases, a.remarks,
                a.business_keys, a.facets, a.hidden_keys)
               IS DISTINCT FROM (coalesce(new.class, class_id), new.terms::bigint[], new.preview, new.has_error, new.format,
                new.claimed, new.digest, l.aliases, l.remarks, l.business_keys, l.facets, l.hidden_keys)",
        &column(filed, |(kept, _)| kept.id),
        classes as _,
        &column(&filings, |filing| filing.terms()),
        &column(&filings, |filing| filing.reading.preview.as_str()) as _,
        &column(&filings, |filing| filing.cause.has_error),
        &column(&filings, |filing| filing.reading.format) as _,
        &column(&filings, |filing| filing.reading.claimed_destination.as_deref()) as _,
        &column(&filings, |filing| filing.original.as_ref().map(|content| content.digest.as_slice())) as _,
        &column(&filings, |filing| filing.original.as_ref().map(|content| content.size)) as _,
        &column(&filings, |filing| filing.lists()),
    )
    .execute(db)
    .await?;
    Ok(())
}
