//! What can be done to one message.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, MessageDetail, MessageId, MessageState, Paging, Problem,
    ReplayAdvice, Selection, TaskKind,
};
use nixie_engine::Engine;

use crate::{error::PageResult, replays::new_replay_link, request::caller, ui::*};

pub const DISCARD_EFFECT: &str = "A discarded message is kept, and can be restored.";
pub const CONFIRM_DISCARD_EFFECT: &str = "If its queue has a retention, the payload of a confirmed discard expires after that time. It can then never be restored.";

#[server(prefix = "/forms", endpoint = "discard")]
async fn discard(id: MessageId, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .discards()
        .change(&actor, TaskKind::Discard, &Selection::one(id), &reason)
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "restore")]
async fn restore(id: MessageId) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .discards()
        .change(&actor, TaskKind::Restore, &Selection::one(id), "")
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "confirm-discard")]
async fn confirm_discard(id: MessageId) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .discards()
        .change(&actor, TaskKind::ConfirmDiscard, &Selection::one(id), "")
        .await?;
    Ok(FormReply::Done)
}

pub fn suggested_replay(actor: &Actor, id: MessageId) -> AnyView {
    let (href, allowed) = (
        new_replay_link(&Selection::one(id), &[]),
        actor.may(Action::RequestSingleReplay),
    );
    action_link(href, "Replay this message…", &allowed)
}

/// Only a replay that could help stands out.
fn replay_links(actor: &Actor, detail: &MessageDetail, advice: ReplayAdvice) -> AnyView {
    let (id, one) = (detail.message.id, Selection::one(detail.message.id));
    let may = |action: Action| actor.may(action).is_ok();
    let plain =
        |href: String, words: &'static str| view! { <a class="button" href=href>{words}</a> };
    let can_edit =
        detail.has_original && advice != ReplayAdvice::Held && may(Action::RequestReplay);
    (
        advice
            .suggests_replay()
            .then(|| suggested_replay(actor, id)),
        advice
            .overruled_by()
            .is_some_and(may)
            .then(|| plain(new_replay_link(&one, &[]), "Replay anyway…")),
        can_edit.then(|| {
            plain(
                new_replay_link(&one, &[("edit", Some("1".into()))]),
                "Edit and replay…",
            )
        }),
    )
        .into_any()
}

pub async fn toolbar(
    engine: &Engine,
    actor: &Actor,
    detail: &MessageDetail,
    advice: ReplayAdvice,
) -> PageResult<AnyView> {
    let id = detail.message.id;
    let [may_discard, may_restore, may_confirm] =
        [Action::Discard, Action::Restore, Action::ConfirmDiscard].map(|action| actor.may(action));
    let may_discard = may_discard.and(match advice {
        ReplayAdvice::Held => Err(Problem::Conflict("It is on hold.".into())),
        _ => Ok(()),
    });
    let actions = match detail.message.state {
        MessageState::Parked => view! {
            {replay_links(actor, detail, advice)}
            <Menu label="Discard…">
                <Form to=Discard::PATH>
                    {hidden("id", id)}
                    <p class="quiet">{DISCARD_EFFECT}</p>
                    <TextBox label="Reason for discarding" name="reason" required=true disabled=may_discard.is_err() />
                    {submit("Discard this message", "danger", &may_discard)}
                </Form>
            </Menu>
        }
        .into_any(),
        MessageState::Discarded if detail.message.removed.is_none() => view! {
            <Form to=Restore::PATH>{hidden("id", id)} {submit("Restore this message", "", &may_restore)}</Form>
            {(!detail.message.discard_confirmed).then(|| view! {
                <Menu label="Confirm the discard…">
                    <Form to=ConfirmDiscard::PATH>
                        {hidden("id", id)}
                        <p class="quiet">{CONFIRM_DISCARD_EFFECT}</p>
                        {submit("Confirm the discard", "danger", &may_confirm)}
                    </Form>
                </Menu>
            })}
        }
        .into_any(),
        _ => ().into_any(),
    };
    let class = Selection {
        class: Some(detail.message.class),
        ..Selection::default()
    };
    let neighbours = engine
        .search()
        .messages(actor, &class, &Paging::new(2, None))
        .await?
        .items;
    let is_stored = detail.message.removed.is_none();
    let compare = neighbours
        .into_iter()
        .find(|other| is_stored && other.id != id && other.removed.is_none())
        .map(|other| {
            view! {
                <a class="button" href=format!("/compare?message={id}&message={}", other.id)>
                    "Compare with another"
                </a>
            }
        });
    let export = is_stored.then(|| view! {
        <a class="button" href=format!("/files/messages.jsonl?message={id}") download>"Export"</a>
    });
    let audit = actor
        .may(Action::ReadAudit)
        .is_ok()
        .then(|| view! { <a class="button" href=format!("/audit?message={id}")>"Audit trail"</a> });
    Ok(view! {
        <section class="toolbar" aria-label="Actions">{actions} {compare} {export} {audit}</section>
    }
    .into_any())
}
