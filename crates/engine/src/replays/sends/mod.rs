//! Moving sends between their states. [`transition`] is the only code that does, and it takes their messages along.

use self::store::Redriven;
use crate::foundation::database::column;
mod state;
mod store;

use nixie_domain::{ReplayId, SendState};
use time::OffsetDateTime;

pub use self::{
    state::{SendEvent, SendRow},
    store::{WaitingSend, any_unsure, count_returns, count_vanished, in_doubt, waiting},
};
use crate::{Result, foundation::queues::LockedQueue, replays::store::runs::Run};

const CHUNK: i64 = 10_000;

/// Applies each event to its send, and gives the sends that it applied to, in their new states. A send whose state has
/// changed in the database since it was read is not written, as when it came back before its result.
pub async fn transition(
    db: &mut LockedQueue,
    events: impl IntoIterator<Item = (SendRow, SendEvent)>,
) -> Result<Vec<SendRow>> {
    let changes = events
        .into_iter()
        .filter_map(|(send, event)| Some((send.state, send.after(event)?)));
    let (before, after): (Vec<_>, Vec<_>) = changes.unzip();
    if !after.is_empty() {
        store::write_transition(db, &before, &after).await?;
    }
    Ok(after)
}

/// Which of a replay's sends an event is for.
pub struct SendsIn {
    pub replay: ReplayId,
    pub state: SendState,
    pub restored_at: Option<OffsetDateTime>,
}

impl SendsIn {
    /// The replay's sends in this state, apart from those of its rehearsal.
    pub fn state(replay: ReplayId, state: SendState) -> Self {
        Self {
            replay,
            state,
            restored_at: None,
        }
    }
}

/// Applies one event to many sends, in chunks since a replay has up to a million.
pub async fn transition_all(db: &mut LockedQueue, wanted: SendsIn, event: SendEvent) -> Result<()> {
    let mut after = (1, 0);
    loop {
        let chunk = store::chunk(db, &wanted, after, CHUNK).await?;
        let Some(last) = chunk.last() else {
            return Ok(());
        };
        after = (last.stage, last.message_id);
        transition(db, chunk.into_iter().map(|send| (send, event.clone()))).await?;
    }
}

/// The same for AWS's own redrive, where each send's event follows from its copy in SQS. Gives how many are
/// `sending` afterwards.
pub async fn transition_redriven(
    db: &mut LockedQueue,
    replay: ReplayId,
    state: SendState,
    event_of: impl Fn(&Redriven) -> SendEvent,
) -> Result<i64> {
    let (mut sending, mut after) = (0, 0);
    loop {
        let chunk = store::redriven(db, replay, state, after, CHUNK).await?;
        let Some(last) = chunk.last() else {
            return Ok(sending);
        };
        after = last.row.message_id;
        let events = column(&chunk, |send| (send.row.clone(), event_of(send)));
        let changed = transition(db, events).await?;
        sending += changed
            .iter()
            .filter(|send| send.state == SendState::Sending)
            .count() as i64;
    }
}

/// Releases up to `rows` of the sends that wait, and gives them.
pub async fn release_waiting(
    db: &mut LockedQueue,
    replay: ReplayId,
    rows: usize,
) -> Result<Vec<SendRow>> {
    let waiting = SendsIn::state(replay, SendState::Waiting);
    let chunk = store::chunk(db, &waiting, (0, 0), rows as i64).await?;
    let events = column(&chunk, |send| (send.clone(), SendEvent::Released(None)));
    transition(db, events).await
}

/// Applies one event to the replay's sends of these messages, apart from those of its rehearsal. Says to how many.
pub async fn transition_those_of(
    db: &mut LockedQueue,
    replay: ReplayId,
    messages: &[i64],
    event: SendEvent,
) -> Result<usize> {
    let sends = store::of_messages(db, replay, messages).await?;
    let events = column(&sends, |send| (send.clone(), event.clone()));
    Ok(transition(db, events).await?.len())
}

/// Deals with what a dead worker left, and with FIFO retries that have run out of time.
pub async fn give_up_on_unanswered(db: &mut LockedQueue, run: &Run) -> Result<()> {
    let unanswered = store::unanswered(db, run.id).await?.into_iter();
    let event = SendEvent::Abandoned { now: run.now };
    transition(db, unanswered.map(|send| (send, event.clone())))
        .await
        .map(drop)
}
