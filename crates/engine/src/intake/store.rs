use sqlx::{PgConnection, query, query_scalar};
use time::OffsetDateTime;

use super::Arrival;
use crate::{
    Result,
    database::column,
    grouping::{self, Filing},
    queues::STALLED_AFTER,
    replays::Return,
};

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
    filings: &[&Filing],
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
    let classes = classes(db, queue, filings, returns).await?;

    // One message can come back twice in a batch, and then its last arrival with an error gives its class.
    query!(
        "INSERT INTO messages AS m (id, queue_id, class_id, group_digest, returns)
         SELECT DISTINCT ON (new.id) new.id, $1, (SELECT coalesce(root_id, id) FROM classes WHERE id = class), grouped,
             count(*) OVER (PARTITION BY new.id) - 1
         FROM unnest($2::bigint[], $3::bigint[], $4::bytea[], $5::bool[]) WITH ORDINALITY AS new (id, class, grouped, has_error, place)
         ORDER BY new.id, has_error DESC, place DESC
         ON CONFLICT (id) DO UPDATE SET class_id = excluded.class_id, returns = m.returns + excluded.returns + 1, arrived_at = now()",
        queue,
        &messages,
        &classes,
        &column(arrivals, |arrival| arrival.group_digest.as_deref()) as _,
        &column(filings, |filing| filing.cause.has_error),
    )
    .execute(&mut *db)
    .await?;

    let failing = arrivals.iter().zip(returns);
    let failing = failing.map(|(arrival, back)| {
        arrival
            .clues
            .failing_since
            .or(back.map(|back| back.sent_at))
    });
    query!(
        "INSERT INTO arrivals (queue_id, terms, id, message_id, class_id, sqs_message_id, key_id, sealed, source_arn,
             group_digest, verbatim_digest, verbatim_size, original_digest, original_size, preview, has_error, format,
             claimed_destination, sent_at, payload_digest, failing_since, was_watched, aliases, remarks, business_keys, facets, hidden_keys)
         SELECT $1, terms::bigint[], id, message, class, sqs_id, key_id, sealed, source, grouped, digest, size, original_digest,
             original_size, preview, has_error, format, claimed, sent_at, payload, failing_since, coalesce(failing_since >= (
                 SELECT date_trunc('second', watching_since) FROM intake_health
                 WHERE queue_id = $1 AND problem IS NULL AND checked_at > now() - make_interval(secs => $23)
             ), false), l.*
         FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[], $7::smallint[], $8::bytea[], $9::text[],
                 $10::bytea[], $11::bytea[], $12::int[], $13::bytea[], $14::int[], $15::text[], $16::bool[], $17::text[], $18::text[],
                 $19::timestamptz[], $20::bytea[], $21::jsonb[], $22::timestamptz[])
             AS new (terms, id, message, class, sqs_id, key_id, sealed, source, grouped, digest, size, original_digest,
                 original_size, preview, has_error, format, claimed, sent_at, payload, lists, failing_since),
             jsonb_to_record(lists) AS l (aliases text[], remarks text[], business_keys jsonb, facets text[], hidden_keys jsonb)",
        queue,
        &column(filings, |filing| filing.terms()),
        &ids,
        &messages,
        &classes,
        &column(arrivals, |arrival| arrival.id()) as _,
        &column(arrivals, |arrival| arrival.sealed.key_id),
        &column(arrivals, |arrival| arrival.sealed.bytes.as_slice()) as _,
        &column(arrivals, |arrival| arrival.source_arn.as_deref()) as _,
        &column(arrivals, |arrival| arrival.group_digest.as_deref()) as _,
        &column(arrivals, |arrival| arrival.verbatim.digest.as_slice()) as _,
        &column(arrivals, |arrival| arrival.verbatim.size),
        &column(filings, |filing| filing.original.as_ref().map(|content| content.digest.as_slice())) as _,
        &column(filings, |filing| filing.original.as_ref().map(|content| content.size)) as _,
        &column(filings, |filing| filing.reading.preview.as_str()) as _,
        &column(filings, |filing| filing.cause.has_error),
        &column(filings, |filing| filing.reading.format) as _,
        &column(filings, |filing| filing.reading.claimed_destination.as_deref()) as _,
        &column(arrivals, |arrival| arrival.clues.sent_at) as _,
        &column(arrivals, |arrival| arrival.clues.body_digest()) as _,
        &column(filings, |filing| filing.lists()),
        &Vec::from_iter(failing) as _,
        STALLED_AFTER.as_seconds_f64(),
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
    filings: &[&Filing],
    returns: &[Option<Return>],
) -> Result<Vec<i64>> {
    let now = OffsetDateTime::now_utc();
    let causes = filings.iter().zip(returns).map(|(filing, back)| {
        let cause = &filing.cause;
        (back.is_none() || cause.has_error)
            .then(|| (back.map_or(queue, |back| back.queue), cause, now))
    });
    let own = grouping::class_ids(db, &causes.collect::<Vec<_>>()).await?;
    let class = |(own, back): (Option<i64>, &Option<Return>)| {
        own.or(back.map(|back| back.class))
            .expect("one or the other")
    };
    Ok(own.into_iter().zip(returns).map(class).collect())
}
