use nixie_domain::{REHEARSAL, ReplayId, SendState};
use sqlx::{PgConnection, query, query_as, query_scalar};

use super::{SendsIn, state::SendRow};
use crate::{Result, foundation::queues::LockedQueue, replays::store::runs::Run};

pub(super) async fn write_transition(
    db: &mut LockedQueue,
    before: &[SendState],
    after: &[SendRow],
) -> Result<()> {
    query!("WITH changed AS (
             UPDATE sends s
             SET state = new.state, detail = new.detail, tried_at = new.tried_at, unsure_since = new.unsure_since,
                 sqs_message_id = new.sqs_message_id, marked = new.marked, payload_digest = new.payload_digest, restored_at = new.restored_at
             FROM unnest($1::send_state[], $2::sends[]) AS new (old_state)
             WHERE s.replay_id = new.replay_id AND s.message_id = new.message_id AND s.stage = new.stage AND s.state = new.old_state
             RETURNING s.message_id, s.stage, s.state, new.old_state
         )
         UPDATE messages m
         SET state = message_state_of(changed.state), settled_at = CASE changed.state WHEN 'sent' THEN now() END
         FROM changed
         WHERE m.id = changed.message_id AND changed.stage > 0 AND message_state_of(changed.state) <> message_state_of(changed.old_state)", before as _, after as _).execute(&mut **db).await?;
    Ok(())
}

/// By stage and message, after that pair.
pub(super) async fn chunk(
    db: &mut PgConnection,
    wanted: &SendsIn<'_>,
    (stage, message): (i32, i64),
    rows: i64,
) -> Result<Vec<SendRow>> {
    let chunk = query_scalar!(
        r#"SELECT s AS "row!: SendRow" FROM sends s
         WHERE replay_id = $1 AND state = $2 AND (stage, message_id) > ($3, $4)
           AND ($5::bigint[] IS NULL OR message_id = ANY($5)) AND ($6::timestamptz IS NULL OR restored_at = $6)
         ORDER BY stage, message_id LIMIT $7"#,
        wanted.replay.0,
        wanted.state as _,
        stage,
        message,
        wanted.messages,
        wanted.restored_at,
        rows
    );
    Ok(chunk.fetch_all(db).await?)
}

pub(super) async fn unanswered(db: &mut PgConnection, id: ReplayId) -> Result<Vec<SendRow>> {
    let sends = query_scalar!(
        r#"SELECT s AS "row!: SendRow" FROM sends s
         WHERE replay_id = $1 AND state = 'sending'
           -- Without this, each wave would walk over the dead index entries of all before it.
           AND EXISTS (SELECT FROM stages WHERE replay_id = $1 AND sending > 0)
         UNION ALL
         SELECT s FROM sends s WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL"#,
        id.0
    );
    Ok(sends.fetch_all(db).await?)
}

pub struct WaitingSend {
    pub row: SendRow,
    pub group_failed: bool,
    /// An earlier message of its group is parked, in doubt, or waits in another replay.
    pub overtakes: bool,
    /// Its SQS copy has gone since the plan was made.
    pub vanished: bool,
}

/// Given `stage =`, Postgres would read a new replay by message, past all that earlier waves have sent.
pub async fn waiting(db: &mut PgConnection, run: &Run, rows: usize) -> Result<Vec<WaitingSend>> {
    let waiting = query_as!(
        WaitingSend,
        r#"SELECT s AS "row!: SendRow",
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

pub async fn any_unsure(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM sends WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL) AS "any!""#,
        id.0,
    );
    Ok(any.fetch_one(db).await?)
}

/// A function's error is a return that never arrives through a queue.
pub async fn count_returns(db: &mut LockedQueue, sends: &[SendRow]) -> Result<()> {
    let failed = sends
        .iter()
        .filter(|send| send.state == SendState::Returned && send.stage != REHEARSAL);
    let failed = Vec::from_iter(failed.map(|send| send.message_id));
    if !failed.is_empty() {
        query!(
            "UPDATE messages SET returns = returns + 1, arrived_at = now() WHERE id = ANY($1)",
            &failed
        )
        .execute(&mut **db)
        .await?;
    }
    Ok(())
}

/// A send of AWS's own redrive, with what the last sweep saw of its message.
pub struct Redriven {
    pub row: SendRow,
    pub is_present: bool,
    pub has_vanished: bool,
    /// Of the copy that SQS may still hold, if there is one.
    pub copy_digest: Option<Vec<u8>>,
}

pub async fn redriven(
    db: &mut PgConnection,
    id: ReplayId,
    state: SendState,
) -> Result<Vec<Redriven>> {
    let sends = query_as!(
        Redriven,
        r#"SELECT s AS "row!: SendRow",
             EXISTS (SELECT FROM copies WHERE message_id = s.message_id AND state = 'present') AS "is_present!",
             has_vanished(s.message_id) AS "has_vanished!",
             (SELECT payload_digest FROM arrivals WHERE id = copy_of(s.message_id)) AS copy_digest
         FROM sends s WHERE replay_id = $1 AND state = $2"#,
        id.0,
        state as _
    );
    Ok(sends.fetch_all(db).await?)
}
