use std::collections::{BTreeMap, HashMap};

use nixie_letters::{FINGERPRINT_VERSION, Reading};
use sqlx::{PgConnection, query, query_scalar};

use super::Arrival;
use crate::{Result, replays::Return};

pub async fn known(db: &mut PgConnection, queue: i32, ids: &[String]) -> Result<Vec<String>> {
    let known = query_scalar!(
        "SELECT sqs_message_id FROM arrivals WHERE sqs_message_id = ANY($2) AND queue_id = $1",
        queue,
        ids,
    );
    Ok(known.fetch_all(db).await?)
}

/// Stores each arrival as a new message, or as the next chapter of the one it is a return of.
pub async fn insert(
    db: &mut PgConnection,
    queue: i32,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
) -> Result<()> {
    // Ids rise in the order of arrival, which is the order of a replay.
    let ids = query_scalar!(
        r#"SELECT nextval('arrivals_id_seq') AS "id!" FROM generate_series(1, $1::int) ORDER BY 1"#,
        arrivals.len() as i32,
    )
    .fetch_all(&mut *db)
    .await?;
    let messages: Vec<_> = ids
        .iter()
        .zip(returns)
        .map(|(&id, back)| back.map_or(id, |back| back.message))
        .collect();
    let classes = classes(db, queue, arrivals, returns).await?;

    query!(
        "INSERT INTO messages AS m (id, queue_id, class_id)
         SELECT id, $1, class_id FROM unnest($2::bigint[], $3::bigint[]) AS new (id, class_id)
         ON CONFLICT (id) DO UPDATE SET class_id = excluded.class_id, returns = m.returns + 1, arrived_at = now()",
        queue, &messages, &classes,
    )
    .execute(&mut *db)
    .await?;

    // An array of arrays must be rectangular, so the terms travel as array literals.
    let terms = column(arrivals, |arrival| {
        format!(
            "{{{}}}",
            arrival
                .terms
                .iter()
                .map(i64::to_string)
                .collect::<Vec<_>>()
                .join(",")
        )
    });
    query!(
        "INSERT INTO arrivals (queue_id, terms, id, message_id, class_id, sqs_message_id, key_id, sealed, source_arn,
             group_digest, verbatim_digest, verbatim_size, original_digest, original_size, preview, business_keys,
             has_error, format, origin, sent_at, payload_digest)
         SELECT $1, unnest($2::text[])::bigint[], unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::bigint[]),
             unnest($6::text[]), unnest($7::smallint[]), unnest($8::bytea[]), unnest($9::text[]), unnest($10::bytea[]),
             unnest($11::bytea[]), unnest($12::int[]), unnest($13::bytea[]), unnest($14::int[]), unnest($15::text[]),
             unnest($16::jsonb[]), unnest($17::bool[]), unnest($18::text[]), unnest($19::text[]),
             unnest($20::timestamptz[]), unnest($21::bytea[])",
        queue,
        &terms,
        &ids,
        &messages,
        &classes,
        &column(arrivals, |arrival| arrival.sealed.sqs_message_id.as_str()) as _,
        &column(arrivals, |arrival| arrival.sealed.key_id),
        &column(arrivals, |arrival| arrival.sealed.bytes.as_slice()) as _,
        &column(arrivals, |arrival| arrival.source_arn.as_deref()) as _,
        &column(arrivals, |arrival| arrival.group_digest.as_deref()) as _,
        &column(arrivals, |arrival| arrival.verbatim.digest.as_slice()) as _,
        &column(arrivals, |arrival| arrival.verbatim.size),
        &column(arrivals, |arrival| arrival.original.as_ref().map(|content| content.digest.as_slice())) as _,
        &column(arrivals, |arrival| arrival.original.as_ref().map(|content| content.size)) as _,
        &column(arrivals, |arrival| arrival.reading.preview.as_str()) as _,
        &column(arrivals, |arrival| arrival.business_keys()),
        &column(arrivals, |arrival| arrival.reading.has_error),
        &column(arrivals, |arrival| arrival.reading.format) as _,
        &column(arrivals, |arrival| arrival.reading.origin.as_deref()) as _,
        &column(arrivals, |arrival| arrival.clues.sent_at) as _,
        &column(arrivals, |arrival| arrival.clues.body_digest()) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Each arrival's class, made if it is new. A message that came back stays in its own queue, and
/// in its own class unless it now tells of an error.
async fn classes(
    db: &mut PgConnection,
    queue: i32,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
) -> Result<Vec<i64>> {
    let kept = |arrival: &Arrival, back: &Option<Return>| {
        back.filter(|_| !arrival.reading.has_error)
            .map(|back| back.class)
    };
    let key = |arrival: &Arrival, back: &Option<Return>| {
        (
            back.map_or(queue, |back| back.queue),
            arrival.reading.fingerprint.clone(),
        )
    };
    let pairs = || arrivals.iter().zip(returns);
    let wanted: BTreeMap<_, _> = pairs()
        .filter(|(arrival, back)| kept(arrival, back).is_none())
        .map(|(arrival, back)| (key(arrival, back), &arrival.reading))
        .collect();
    let (keys, readings): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
    let (queues, fingerprints): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
    let rows = query!(
        r#"WITH wanted AS (
               SELECT * FROM unnest($2::int[], $3::text[], $4::text[], $5::text[], $6::bool[], $7::bool[])
                   AS wanted (queue_id, fingerprint, title, format, has_error, permanent)
           ), known AS (
               SELECT c.id, queue_id, fingerprint FROM wanted JOIN classes c USING (queue_id, fingerprint)
               WHERE fingerprint_version = $1
           ), made AS (
               INSERT INTO classes (fingerprint_version, queue_id, fingerprint, title, format, has_error, permanent)
               SELECT $1, wanted.* FROM wanted LEFT JOIN known USING (queue_id, fingerprint) WHERE known.id IS NULL
               RETURNING id, queue_id, fingerprint
           )
           SELECT id AS "id!", queue_id AS "queue_id!", fingerprint AS "fingerprint!" FROM known
           UNION ALL TABLE made"#,
        FINGERPRINT_VERSION,
        &queues,
        &fingerprints,
        &column(&readings, |reading| reading.title.as_str()) as _,
        &column(&readings, |reading| reading.format) as _,
        &column(&readings, |reading| reading.has_error),
        &column(&readings, permanent) as _,
    )
    .fetch_all(db)
    .await?;
    let ids: HashMap<_, _> = rows
        .into_iter()
        .map(|row| ((row.queue_id, row.fingerprint), row.id))
        .collect();
    Ok(pairs()
        .map(|(arrival, back)| kept(arrival, back).unwrap_or_else(|| ids[&key(arrival, back)]))
        .collect())
}

fn column<'a, Row, Cell>(rows: &[&'a Row], cell: impl Fn(&'a Row) -> Cell) -> Vec<Cell> {
    rows.iter().copied().map(cell).collect()
}

fn permanent(reading: &Reading) -> Option<bool> {
    nixie_letters::nature(reading.error_type.as_deref(), reading.error_text.as_deref())
        .map(|nature| nature.permanent)
}
