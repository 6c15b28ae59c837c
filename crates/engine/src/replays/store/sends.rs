//! Each message's part in a replay. A trigger moves the message's state along with it.
//!
//! ```text
//! waiting ──▶ sending ──▶ sent ──▶ returned
//!   │  ▲        │ │ └───▶ in_doubt ──▶ returned, or by a person's word sent | refused
//!   │  └─retry──┘ └─────▶ refused
//!   └──▶ released, or in_doubt after a FIFO try whose outcome is unknown
//! ```
//!
//! A wave finds its sends by message, whatever the statistics say: `coalesce` hides the other conditions from the
//! indexes, and keeps the planner from guessing that they leave one row.

use nixie_domain::{REHEARSAL, ReplayId, SendState};
use sqlx::{PgConnection, query, query_as, query_scalar};

use super::Run;
use crate::{Result, replays::Return};

pub struct Waiting {
    pub message_id: i64,
    pub destination: i32,
    pub group_digest: Option<Vec<u8>>,
    pub edit_id: Option<i64>,
    pub content_digest: Vec<u8>,
    pub size: i32,
    /// An earlier try may have got through.
    pub unsure: bool,
    pub group_failed: bool,
    /// An earlier message of its group is parked, in doubt, or waits in another replay.
    pub overtakes: bool,
    /// Its SQS copy has gone since the plan was made.
    pub vanished: bool,
}

pub struct Intent {
    pub message: i64,
    pub marked: bool,
    pub payload_digest: Option<Vec<u8>>,
}

pub struct Outcome {
    message: i64,
    pub state: SendState,
    sqs_message_id: Option<String>,
    detail: Option<String>,
    /// Whether the destination may have the message.
    maybe_sent: bool,
}

impl Outcome {
    pub fn sent(send: &Waiting, sqs_message_id: Option<&str>) -> Self {
        let sqs_message_id = sqs_message_id.map(String::from);
        Self {
            message: send.message_id,
            state: SendState::Sent,
            sqs_message_id,
            detail: None,
            maybe_sent: true,
        }
    }

    /// This try left nothing at the destination. If an earlier one may have, giving up leaves doubt.
    pub fn unsent(send: &Waiting, state: SendState, why: &str) -> Self {
        let state = if send.unsure && state != SendState::Waiting {
            SendState::InDoubt
        } else {
            state
        };
        Self {
            message: send.message_id,
            state,
            sqs_message_id: None,
            detail: Some(why.into()),
            maybe_sent: send.unsure,
        }
    }

    /// Only FIFO may try again, because SQS drops the second copy.
    pub fn unknown(send: &Waiting, why: &str) -> Self {
        let state = if send.group_digest.is_some() {
            SendState::Waiting
        } else {
            SendState::InDoubt
        };
        Self {
            message: send.message_id,
            state,
            sqs_message_id: None,
            detail: Some(why.into()),
            maybe_sent: true,
        }
    }
}

/// Given `stage =`, Postgres would read a new replay by message, past all that earlier waves have sent.
pub async fn waiting(db: &mut PgConnection, run: &Run, rows: usize) -> Result<Vec<Waiting>> {
    let waiting = query_as!(
        Waiting,
        r#"SELECT message_id, destination, group_digest, edit_id, content_digest, size, unsure_since IS NOT NULL AS "unsure!",
               group_digest IS NOT NULL AND EXISTS (
                   SELECT FROM sends failed
                   WHERE failed.replay_id = s.replay_id AND failed.group_digest = s.group_digest
                     AND failed.destination = s.destination AND (failed.stage = 0) = (s.stage = 0)
                     AND failed.state IN ('returned', 'in_doubt', 'refused', 'released')
               ) AS "group_failed!",
               CASE WHEN $4 AND stage > 0 AND group_digest IS NOT NULL THEN (
                   SELECT ahead_in_group(m, '{parked,in_doubt}') IS NOT NULL OR EXISTS (
                       SELECT FROM sends other WHERE other.message_id = ahead_in_group(m, '{reserved}') AND other.stage > 0
                         AND other.state IN ('waiting', 'sending', 'in_doubt') AND other.replay_id <> s.replay_id
                   ) FROM messages m WHERE m.id = s.message_id
               ) ELSE false END AS "overtakes!",
               stage > 0 AND NOT vanished AND has_vanished(message_id) AS "vanished!"
           FROM sends s WHERE replay_id = $1 AND state = 'waiting' AND stage BETWEEN $2 AND $2
           ORDER BY stage, message_id LIMIT $3"#,
        run.id.0,
        run.stage,
        rows as i64,
        run.plan.keeps_order,
    );
    Ok(waiting.fetch_all(db).await?)
}

pub async fn intend(db: &mut PgConnection, run: &Run, intents: &[Intent]) -> Result<()> {
    let messages: Vec<_> = intents.iter().map(|intent| intent.message).collect();
    let marked: Vec<_> = intents.iter().map(|intent| intent.marked).collect();
    let payloads: Vec<_> = intents
        .iter()
        .map(|intent| intent.payload_digest.as_deref())
        .collect();
    query!(
        "UPDATE sends s SET state = 'sending', tried_at = now(), marked = i.marked, payload_digest = i.payload_digest
         FROM unnest($2::bigint[], $3::bool[], $4::bytea[]) AS i (message_id, marked, payload_digest)
         WHERE s.message_id = i.message_id AND s.message_id = ANY($2) AND coalesce(s.replay_id = $1 AND s.stage = $5, false)", run.id.0, &messages, &marked, &payloads as _, run.stage,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Passes over a send that has left `from`, as one does that came back before its result.
pub async fn record(
    db: &mut PgConnection,
    run: &Run,
    from: SendState,
    outcomes: &[Outcome],
) -> Result<()> {
    if outcomes.is_empty() {
        return Ok(());
    }
    let messages: Vec<_> = outcomes.iter().map(|outcome| outcome.message).collect();
    let states: Vec<_> = outcomes.iter().map(|outcome| outcome.state).collect();
    let ids: Vec<_> = outcomes
        .iter()
        .map(|outcome| outcome.sqs_message_id.as_deref())
        .collect();
    let details: Vec<_> = outcomes
        .iter()
        .map(|outcome| outcome.detail.as_deref())
        .collect();
    let maybe_sent: Vec<_> = outcomes.iter().map(|outcome| outcome.maybe_sent).collect();
    query!(
        "UPDATE sends s SET state = o.state, sqs_message_id = o.sqs_message_id, detail = o.detail,
             payload_digest = CASE WHEN o.maybe_sent THEN payload_digest END,
             unsure_since = coalesce(unsure_since, CASE WHEN o.maybe_sent AND o.state <> 'sent' THEN tried_at END)
         FROM unnest($3::bigint[], $4::send_state[], $5::text[], $6::text[], $7::bool[])
             AS o (message_id, state, sqs_message_id, detail, maybe_sent)
         WHERE s.message_id = o.message_id AND s.message_id = ANY($3)
           AND coalesce(s.replay_id = $1 AND s.state = $2 AND (s.stage = 0) = $8, false)", run.id.0, from as _, &messages, &states as _, &ids as _, &details as _, &maybe_sent, run.stage == REHEARSAL,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A function's error is a return that never arrives through a queue.
pub async fn count_returns(db: &mut PgConnection, outcomes: &[Outcome]) -> Result<()> {
    let failed = outcomes
        .iter()
        .filter(|outcome| outcome.state == SendState::Returned);
    let failed: Vec<_> = failed.map(|outcome| outcome.message).collect();
    if !failed.is_empty() {
        query!(
            "UPDATE messages SET returns = returns + 1, arrived_at = now() WHERE id = ANY($1)",
            &failed
        )
        .execute(db)
        .await?;
    }
    Ok(())
}

/// Keeps why each of a rehearsal's copies came back, since the copy itself is not kept.
pub async fn explain_copies(db: &mut PgConnection, errors: &[(Return, String)]) -> Result<()> {
    query!(
        "UPDATE sends s SET detail = e.title FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS e (replay, message, title)
         WHERE s.replay_id = e.replay AND s.message_id = e.message AND s.stage = 0",
        &errors.iter().map(|(back, _)| back.replay).collect::<Vec<_>>(),
        &errors.iter().map(|(back, _)| back.message).collect::<Vec<_>>(),
        &errors.iter().map(|(_, title)| title.as_str()).collect::<Vec<_>>() as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Deals with what a dead worker left, and with FIFO retries that SQS may soon not deduplicate:
/// its window is five minutes, and one is kept in hand for the send itself.
pub async fn give_up_on_unknown(db: &mut PgConnection, id: ReplayId) -> Result<()> {
    query!(
        "UPDATE sends SET unsure_since = coalesce(unsure_since, tried_at),
             detail = CASE WHEN state = 'sending' THEN 'Nixie stopped before it recorded the answer from AWS.' ELSE detail END,
             state = CASE WHEN group_digest IS NOT NULL AND coalesce(unsure_since, tried_at) > now() - interval '4 minutes'
                 THEN 'waiting' ELSE 'in_doubt' END::send_state
         WHERE replay_id = $1
           AND (state = 'sending' OR state = 'waiting' AND unsure_since <= now() - interval '4 minutes')
           -- Or else each wave would walk over the dead index entries of all before it.
           AND (EXISTS (SELECT FROM stages WHERE replay_id = $1 AND sending > 0)
               OR (SELECT min(unsure_since) FROM sends WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL) IS NOT NULL)",
        id.0,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn any_unsure(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM sends WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL) AS "any!""#,
        id.0,
    );
    Ok(any.fetch_one(db).await?)
}

pub async fn release_waiting(db: &mut PgConnection, id: ReplayId) -> Result<()> {
    query!(
        "UPDATE sends SET state = CASE WHEN unsure_since IS NULL THEN 'released' ELSE 'in_doubt' END::send_state
         WHERE replay_id = $1 AND state = 'waiting'",
        id.0,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The ids of the messages that were settled, ascending. One that was not sent counts as refused,
/// so that its FIFO group stays stopped, and is still recognised if it comes back after all.
pub async fn settle(
    db: &mut PgConnection,
    id: ReplayId,
    messages: Option<&[i64]>,
    sent: bool,
) -> Result<Vec<i64>> {
    let mut settled = query_scalar!(
        "UPDATE sends SET state = CASE WHEN $3 THEN 'sent' ELSE 'refused' END::send_state,
             detail = detail || CASE WHEN $3 THEN ' Settled as sent.' ELSE ' Settled as not sent.' END
         WHERE replay_id = $1 AND state = 'in_doubt' AND stage > 0 AND ($2::bigint[] IS NULL OR message_id = ANY($2))
         RETURNING message_id",
        id.0, messages, sent,
    )
    .fetch_all(db)
    .await?;
    settled.sort_unstable();
    Ok(settled)
}
