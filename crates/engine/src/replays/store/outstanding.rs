//! Sends that may yet come back. They are the ones that still have a payload digest.

use sqlx::{PgConnection, query, query_as};
use time::OffsetDateTime;

use crate::{
    Result,
    replays::{Clues, Return},
};

pub struct Outstanding {
    pub replay_id: i64,
    pub message_id: i64,
    pub queue_id: i32,
    pub class_id: i64,
    pub sqs_message_id: Option<String>,
    pub marked: bool,
    /// A person has said that it was not sent.
    pub denied: bool,
    pub payload_digest: Vec<u8>,
    pub destination_arn: String,
    pub first_tried_at: OffsetDateTime,
    pub now: OffsetDateTime,
}

/// Every send that one of these arrivals might be a return of, latest first. A payload counts for
/// as long as SQS could have kept the send.
pub async fn find(
    db: &mut PgConnection,
    queue: i32,
    arrivals: &[&Clues],
    rehearsal: bool,
) -> Result<Vec<Outstanding>> {
    let ids = arrivals
        .iter()
        .flat_map(|clues| [Some(&clues.sqs_message_id), clues.claimed_id.as_ref()]);
    let ids: Vec<_> = ids.flatten().map(String::as_str).collect();
    let (replays, messages): (Vec<_>, Vec<_>) =
        arrivals.iter().filter_map(|clues| clues.marker).unzip();
    let payloads: Vec<_> = arrivals
        .iter()
        .flat_map(|clues| &clues.payloads)
        .map(Vec::as_slice)
        .collect();
    let found = query_as!(
        Outstanding,
        r#"WITH found AS (
               SELECT * FROM sends WHERE sqs_message_id = ANY($2)
               UNION
               SELECT s.* FROM unnest($3::bigint[], $4::bigint[]) AS marker (replay, message),
                   LATERAL (SELECT * FROM sends WHERE replay_id = replay AND message_id = message LIMIT 2) s
               UNION
               SELECT s.* FROM (SELECT DISTINCT unnest($5::bytea[])) AS payload (digest), LATERAL (
                   SELECT * FROM sends
                   WHERE payload_digest = digest AND (stage = 0) = $6 AND tried_at > now() - interval '14 days'
                     AND (SELECT queue_id FROM replays WHERE id = replay_id) = $1
                   ORDER BY tried_at DESC LIMIT cardinality($2)
               ) s
           )
           SELECT replay_id AS "replay_id!", message_id AS "message_id!", sqs_message_id, marked AS "marked!",
               state = 'refused' AS "denied!",
               payload_digest AS "payload_digest!", coalesce(unsure_since, tried_at) AS "first_tried_at!",
               clock_timestamp() AS "now!", m.queue_id, m.class_id,
               (SELECT CASE WHEN $6 THEN plan #> '{rehearsal,destination}' ELSE plan -> 'destinations' -> destination END ->> 'arn'
                FROM replays WHERE id = replay_id) AS "destination_arn!"
           FROM found, LATERAL (SELECT queue_id, class_id FROM messages WHERE id = message_id LIMIT 1) m
           WHERE payload_digest IS NOT NULL AND (stage = 0) = $6
           ORDER BY tried_at DESC, message_id"#,
        queue,
        &ids as _,
        &replays,
        &messages,
        &payloads as _,
        rehearsal,
    );
    Ok(found.fetch_all(db).await?)
}

pub async fn mark_returned(
    db: &mut PgConnection,
    returns: impl Iterator<Item = &Return>,
    rehearsal: bool,
) -> Result<()> {
    let (replays, messages): (Vec<_>, Vec<_>) =
        returns.map(|back| (back.replay, back.message)).unzip();
    if !messages.is_empty() {
        query!(
            "UPDATE sends SET state = 'returned', payload_digest = NULL, detail = NULL
             WHERE message_id = ANY($2) AND (stage = 0) = $3
               AND (replay_id, message_id) IN (SELECT unnest($1::bigint[]), unnest($2::bigint[]))",
            &replays,
            &messages,
            rehearsal,
        )
        .execute(db)
        .await?;
    }
    Ok(())
}
