use nixie_domain::{REHEARSAL, ReplayId, SendState};
use sqlx::{PgConnection, query, query_file, query_file_as, query_file_scalar, query_scalar};

use super::{SendsIn, state::SendRow};
use crate::{
    Result,
    foundation::{database::column, keys, queues::LockedQueue},
    replays::store::runs::Run,
};

pub(super) async fn write_transition(
    db: &mut LockedQueue,
    before: &[SendState],
    after: &[SendRow],
) -> Result<()> {
    // A process without keys sends nothing, so it has no new id to store.
    let keys = keys::unlocked().ok();
    let after = column(after, |send| SendRow {
        id_digest: (keys.zip(send.sqs_message_id.as_deref())).map(|(keys, id)| keys.id_digest(id)),
        ..send.clone()
    });
    query_file!(
        "src/replays/sends/sql/transition.sql",
        before as _,
        after as _
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// The next sends after the given stage and message, in that order.
pub(super) async fn chunk(
    db: &mut PgConnection,
    wanted: &SendsIn,
    (stage, message): (i32, i64),
    rows: i64,
) -> Result<Vec<SendRow>> {
    let chunk = query_file_scalar!(
        "src/replays/sends/sql/chunk.sql",
        wanted.replay.0,
        wanted.state as _,
        stage,
        message,
        wanted.restored_at,
        rows
    );
    Ok(chunk.fetch_all(db).await?)
}

pub(super) async fn of_messages(
    db: &mut PgConnection,
    id: ReplayId,
    messages: &[i64],
) -> Result<Vec<SendRow>> {
    let sends = query_file_scalar!("src/replays/sends/sql/of_messages.sql", id.0, messages);
    Ok(sends.fetch_all(db).await?)
}

pub(super) async fn unanswered(db: &mut PgConnection, id: ReplayId) -> Result<Vec<SendRow>> {
    let sends = query_file_scalar!("src/replays/sends/sql/unanswered.sql", id.0);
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

/// The current stage's first waiting sends after this message.
pub async fn waiting(
    db: &mut PgConnection,
    run: &Run,
    after: i64,
    rows: usize,
) -> Result<Vec<WaitingSend>> {
    let waiting = query_file_as!(
        WaitingSend,
        "src/replays/sends/sql/waiting.sql",
        run.id.0,
        run.stage,
        rows as i64,
        run.plan.keeps_order,
        after,
    );
    Ok(waiting.fetch_all(db).await?)
}

/// The messages that are in doubt in the replay, ascending.
pub async fn in_doubt(db: &mut PgConnection, id: ReplayId) -> Result<Vec<i64>> {
    let messages = query_scalar!(
        "SELECT message_id FROM sends WHERE replay_id = $1 AND state = 'in_doubt' AND stage > 0
         ORDER BY message_id",
        id.0,
    );
    Ok(messages.fetch_all(db).await?)
}

pub async fn any_unsure(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM sends WHERE replay_id = $1 AND state = 'waiting'
           AND unsure_since IS NOT NULL) AS "any!""#,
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
            "UPDATE messages SET returns = returns + 1, arrived_at = now(), failed_at = clock_timestamp(), is_dated = true
             WHERE id = ANY($1)",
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
    /// The payload digest of the copy that SQS may still hold, if there is one.
    pub copy_digest: Option<Vec<u8>>,
}

pub(super) async fn redriven(
    db: &mut PgConnection,
    id: ReplayId,
    state: SendState,
    after: i64,
    rows: i64,
) -> Result<Vec<Redriven>> {
    let sends = query_file_as!(
        Redriven,
        "src/replays/sends/sql/redriven.sql",
        id.0,
        state as _,
        after,
        rows
    );
    Ok(sends.fetch_all(db).await?)
}

/// How many of the messages that AWS was asked to move have left SQS.
pub async fn count_vanished(db: &mut PgConnection, id: ReplayId) -> Result<i64> {
    let count = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM sends
           WHERE replay_id = $1 AND state = 'sending' AND has_vanished(message_id)"#,
        id.0
    );
    Ok(count.fetch_one(db).await?)
}
