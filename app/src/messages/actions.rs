//! What can be done to one message.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, MessageDetail, MessageId, MessageState, Paging, Selection, TaskKind,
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

pub async fn toolbar(
    engine: &Engine,
    actor: &Actor,
    detail: &MessageDetail,
) -> PageResult<AnyView> {
    let (id, one) = (detail.message.id, Selection::one(detail.message.id));
    let [may_replay, may_discard, may_restore, may_confirm] = [
        Action::RequestReplay,
        Action::Discard,
        Action::Restore,
        Action::ConfirmDiscard,
    ]
    .map(|action| actor.may(action));
    let actions = match detail.message.state {
        MessageState::Parked => view! {
            {action_link(new_replay_link(&one, &[]), "Replay this message…", &may_replay)}
            {(detail.has_original && may_replay.is_ok()).then(|| view! {
                <a class="button" href=new_replay_link(&one, &[("edit", Some("1".into()))])>"Edit and replay…"</a>
            })}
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
