//! What happened to a message and what can be done, in the same words wherever it is shown.

use leptos::prelude::*;
use nixie_domain::{
    Actor, Entry, MessageContext, MessageDetail, MessageState, NoteTarget, Paging, ReplayAdvice,
    ReplayState, TimelineEvent, Timestamp, count,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    replays::replay_link,
    ui::{when, when_failed, when_sent},
};

/// Two times that are closer than this are told as one.
const SAME_MOMENT: time::Duration = time::Duration::minutes(5);

pub struct Summary {
    /// What happened to the message, and where it is now.
    pub sentences: AnyView,
    pub advice: ReplayAdvice,
    pub context: MessageContext,
}

pub async fn of(engine: &Engine, actor: &Actor, detail: &MessageDetail) -> PageResult<Summary> {
    let (message, notes) = (&detail.message, engine.notes());
    let context = notes.context(actor, message.id).await?;
    let history = match message.state {
        MessageState::Reserved | MessageState::Replayed => {
            let (topic, paging) = (NoteTarget::Message(message.id), Paging::new(50, None));
            notes.timeline(actor, topic, &paging).await?.items
        }
        _ => vec![],
    };
    let advice = ReplayAdvice::of(detail, &context);
    Ok(Summary {
        sentences: (past(detail), present(detail, advice, &history)).into_any(),
        advice,
        context,
    })
}

/// Whether another of a message's times says something that its failure time does not.
pub fn is_apart(failed_at: Option<Timestamp>, other: Timestamp) -> bool {
    failed_at.is_none_or(|failed_at| (failed_at.0 - other.0).abs() > SAME_MOMENT)
}

pub fn advice_notice(advice: ReplayAdvice) -> Option<AnyView> {
    let words = advice.words()?;
    let tone = match advice.overruled_by() {
        Some(_) => "warn",
        None => "plain",
    };
    Some(view! { <p class=format!("notice {tone}")>{words}</p> }.into_any())
}

fn past(detail: &MessageDetail) -> AnyView {
    let message = &detail.message;
    let failed: String = match (message.returns, detail.failure.attempts) {
        (0, None) => "Failed and was parked ".into(),
        (0, Some(attempts)) => format!("Failed {} and was parked ", count(attempts.into(), "time")),
        (returns, _) => format!(
            "Was replayed and came back {}, most recently ",
            count(returns.into(), "time")
        ),
    };
    let sent = is_apart(message.failed_at, message.sent_at).then(|| {
        let sent = when_sent(message.sent_at, message.age_is_at_least);
        (" It was first sent ", sent, ".")
    });
    (failed, when_failed(message.failed_at), ".", sent).into_any()
}

fn present(detail: &MessageDetail, advice: ReplayAdvice, history: &[Entry]) -> AnyView {
    let message = &detail.message;
    let tried = history
        .iter()
        .find(|entry| matches!(entry.what, TimelineEvent::Tried { .. }));
    let replay = history.iter().find_map(|entry| match entry.what {
        TimelineEvent::Requested { replay, state, .. } => Some((replay_link(replay), state)),
        _ => None,
    });
    let now = match (message.state, replay) {
        (MessageState::Parked, _) if advice.suggests_replay() => "It waits for a replay.".into_any(),
        (MessageState::Parked, _) => return ().into_any(),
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
    (" ", now).into_any()
}
