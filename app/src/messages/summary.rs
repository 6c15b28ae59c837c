use leptos::prelude::*;
use nixie_domain::{
    Actor, MessageDetail, MessageState, NoteTarget, Paging, ReplayState, TimelineEvent, count,
};
use nixie_engine::Engine;

use crate::{error::PageResult, replays::replay_link, ui::when};

/// Says in two sentences what happened to the message and where it is now.
pub async fn of(engine: &Engine, actor: &Actor, detail: &MessageDetail) -> PageResult<AnyView> {
    let message = &detail.message;
    let history = engine
        .notes()
        .timeline(
            actor,
            NoteTarget::Message(message.id),
            &Paging::new(50, None),
        )
        .await?
        .items;
    let failed = match (message.returns, detail.failure.attempts) {
        (0, None) => "Failed and was parked ".into(),
        (0, Some(attempts)) => format!("Failed {} and was parked ", count(attempts.into(), "time")),
        (returns, _) => format!(
            "Was replayed and came back {}, most recently ",
            count(returns.into(), "time")
        ),
    };
    let tried = history
        .iter()
        .find(|entry| matches!(entry.what, TimelineEvent::Tried { .. }));
    let replay = history.iter().find_map(|entry| match entry.what {
        TimelineEvent::Requested { replay, state, .. } => Some((replay_link(replay), state)),
        _ => None,
    });
    let now = match (message.state, replay) {
        (MessageState::Parked, _) => "It waits for a replay.".into_any(),
        (MessageState::Reserved, Some((replay, ReplayState::Pending))) => {
            ("It is part of ", replay, ", which waits for approval.").into_any()
        }
        (MessageState::Reserved, Some((replay, state))) => {
            ("It is part of ", replay, format!(", which is {state} and has not sent it yet.")).into_any()
        }
        (MessageState::Reserved, None) => {
            "It is part of a replay, and has not been sent yet.".into_any()
        }
        (MessageState::Replayed, _) => {
            ("It was replayed", tried.map(|entry| (" ", when(entry.at))), " and has not come back.").into_any()
        }
        (MessageState::InDoubt, _) => {
            "A replay tried to send it, and nobody knows yet whether it arrived. An approver has to decide.".into_any()
        }
        (MessageState::Discarded, _) if message.removed.is_some() => {
            "It has been discarded, and cannot be restored.".into_any()
        }
        (MessageState::Discarded, _) if message.discard_confirmed => {
            "It has been discarded, and an approver has confirmed that.".into_any()
        }
        (MessageState::Discarded, _) => {
            "It has been discarded, and will not be sent unless it is restored.".into_any()
        }
    };
    Ok((failed, when(message.arrived_at), ". ", now).into_any())
}
