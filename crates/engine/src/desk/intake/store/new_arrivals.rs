use std::sync::Arc;

use sqlx::{Connection, PgConnection, query_file, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    classes::grouping::{self, Classification, Sighting},
    desk::intake::{arrival::Arrival, coverage::Coverage},
    foundation::queues::{LockedQueue, QueueId, STALLED_AFTER},
    messages::index,
    replays::returns::Return,
};

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_arrival")]
struct NewArrival {
    message_id: i64,
    sqs_message_id: String,
    key_id: i16,
    sealed: Arc<Vec<u8>>,
    source_arn: Option<String>,
    group_digest: Option<Vec<u8>>,
    payload_digest: Vec<u8>,
    verbatim_digest: Vec<u8>,
    verbatim_size: i32,
    sent_at: Option<OffsetDateTime>,
    failing_since: Option<OffsetDateTime>,
    failed_after: Option<OffsetDateTime>,
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_message")]
struct NewMessage {
    id: i64,
    class_id: i64,
    group_digest: Option<Vec<u8>>,
    sent_at: OffsetDateTime,
    failed_at: OffsetDateTime,
    is_dated: bool,
    ruled_out: Option<String>,
}

pub async fn known(db: &mut PgConnection, queue: QueueId, ids: &[String]) -> Result<Vec<String>> {
    let known = query_scalar!(
        "SELECT sqs_message_id FROM arrivals WHERE sqs_message_id = ANY($2) AND queue_id = $1",
        queue.0,
        ids,
    );
    Ok(known.fetch_all(db).await?)
}

/// Stores each arrival as a new message, or as a further arrival of the message that it is a return of.
pub async fn insert(
    db: &mut LockedQueue,
    queue: QueueId,
    arrivals: &[&Arrival],
    classifications: &[&Classification],
    returns: &[Option<Return>],
) -> Result<()> {
    let start = query_file!(
        "src/desk/intake/sql/ids_and_coverage.sql",
        queue.0,
        STALLED_AFTER.as_seconds_f64(),
        arrivals.len() as i32,
    )
    .fetch_one(&mut **db)
    .await?;
    let ids = start.ids;
    let coverage = Coverage {
        now: start.now,
        since: start.since,
        caught_up_at: start.caught_up_at,
    };
    let classes = classes(db, queue, &ids, classifications, returns).await?;

    let (mut messages, mut rows, mut readings) = (vec![], vec![], vec![]);
    for (index, arrival) in arrivals.iter().enumerate() {
        let (classification, back) = (classifications[index], returns[index]);
        let (id, class_id, sent_at) = (ids[index], classes[index], arrival.identity.sent_at);
        let message_id = back.map_or(id, |back| back.message);
        let failing_since = arrival
            .identity
            .failing_since
            .or(back.map(|back| back.sent_at));
        let failed_after = coverage.failed_after(sent_at);
        let failed_at = classification
            .failure_time(failing_since, coverage.now)
            .or(arrival
                .dead_lettered_at(coverage.now)
                .filter(|_| failed_after.is_none()));
        messages.push(NewMessage {
            id: message_id,
            class_id,
            group_digest: arrival.group_digest.clone(),
            sent_at: sent_at.unwrap_or(coverage.now).min(coverage.now),
            failed_at: failed_at.or(failed_after).unwrap_or(coverage.now),
            is_dated: failed_at.is_some() || failed_after.is_none(),
            ruled_out: classification.cause.ruled_out.clone(),
        });
        rows.push(NewArrival {
            message_id,
            sqs_message_id: arrival.id().into(),
            key_id: arrival.key_id,
            sealed: arrival.sealed.clone(),
            source_arn: arrival.source_arn.clone(),
            group_digest: arrival.group_digest.clone(),
            payload_digest: arrival.identity.body_digest().into(),
            verbatim_digest: arrival.verbatim.digest.clone(),
            verbatim_size: arrival.verbatim.size,
            sent_at,
            failing_since,
            failed_after,
        });
        readings.push(classification.row(id, Some(class_id), failed_at));
    }
    let entries = (0..ids.len()).map(|place| index::Entry {
        arrival: ids[place],
        message: messages[place].id,
        terms: &classifications[place].terms,
    });
    let blocks = index::add(db, &Vec::from_iter(entries)).await?;
    for (reading, block) in readings.iter_mut().zip(blocks) {
        reading.block = Some(block);
    }
    query_file!(
        "src/desk/intake/sql/upsert_messages.sql",
        queue.0,
        messages as _
    )
    .execute(&mut **db)
    .await?;
    query_file!(
        "src/desk/intake/sql/insert_arrivals.sql",
        queue.0,
        rows as _,
        readings as _,
        coverage.since
    )
    .execute(&mut **db)
    .await?;
    // Or each connection would keep room for the largest statement that it has sent.
    db.shrink_buffers();
    Ok(())
}

/// Each arrival's class, made if it is new. A message that came back stays in its own queue, and
/// in its own class unless it now tells of an error.
async fn classes(
    db: &mut LockedQueue,
    queue: QueueId,
    ids: &[i64],
    classifications: &[&Classification],
    returns: &[Option<Return>],
) -> Result<Vec<i64>> {
    let now = OffsetDateTime::now_utc();
    let causes =
        classifications
            .iter()
            .zip(returns)
            .zip(ids)
            .map(|((classification, back), &id)| {
                let cause = &classification.cause;
                (back.is_none() || cause.has_error).then(|| Sighting {
                    queue: back.map_or(queue, |back| back.queue),
                    cause,
                    message: back.map_or(id, |back| back.message),
                    at: now,
                })
            });
    let own = grouping::class_ids(db, &causes.collect::<Vec<_>>()).await?;
    let class = |(own, back): (Option<i64>, &Option<Return>)| {
        own.or(back.map(|back| back.class))
            .expect("one or the other")
    };
    Ok(own.into_iter().zip(returns).map(class).collect())
}
