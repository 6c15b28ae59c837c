//! A message's replays: who requested each, who approved it and what was sent.

use leptos::prelude::*;
use nixie_domain::{Page, Trace, TracedSend};

use crate::{messages::name_of, replays::approval_fact, ui::*};

pub fn cards(traces: Page<Trace>) -> AnyView {
    let none = traces
        .items
        .is_empty()
        .then(|| notice("plain", "No message that you can audit has this key."));
    view! {
        {none}
        {traces.items.into_iter().map(card).collect_view()}
        <Pager next=traces.next parameter="messages" />
    }
    .into_any()
}

fn card(Trace { message, sends }: Trace) -> AnyView {
    let name = name_of(message.id, &message.business_keys);
    let never = sends
        .is_empty()
        .then(|| view! { <p>"It has never been part of a replay."</p> });
    view! {
        <section class="card" aria-label=format!("Replays of message {}", message.id)>
            <div class="split">
                <h2>
                    <a class="subject" href=format!("/messages/{}", message.id)>{name}</a> " "
                    {message.state.badge()}
                </h2>
                <span class="tag">{message.queue}</span>
            </div>
            {never}
            <ol class="timeline">{sends.into_iter().map(send_item).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn send_item(TracedSend { replay, send, body }: TracedSend) -> AnyView {
    let approved_as = replay.approved_as();
    let nobody = replay
        .approvals
        .is_empty()
        .then(|| fact("Approved by", "Nobody"));
    let sent = send.tried_at.map(|at| {
        let id = send
            .sqs_message_id
            .map(|id| view! { " as " <code>{id}</code> });
        let edit = replay.plan.edit.map(
            |edit| view! { <div class="meta">"The plan edits: " {edit.steps.join("; ")}</div> },
        );
        let body = body.map_or("Its payload is no longer stored.".into_any(), |body| {
            payload(&body)
        });
        (
            fact("Sent to", (send.destination, ", ", at.utc(), id)),
            fact("What was sent", (body, edit)),
        )
    });
    view! {
        <li>
            <div>
                <a class="subject" href=format!("/replays/{}", replay.id)>
                    {format!("Replay {}", replay.id)}
                </a>
                " "
                {send.outcome.badge()} " "
                <a href=format!("/files/evidence.zip?replay={}", replay.id)>"Download evidence"</a>
            </div>
            <dl class="facts roomy">
                {fact(
                    "Requested by",
                    (replay.requester, ", ", replay.requested_at.utc(), view! {
                        <p class="words">{replay.reason}</p>
                    })
                )}
                {replay.approvals.into_iter()
                    .map(|approval| approval_fact(approved_as, approval.at.utc(), approval))
                    .collect_view()}
                {nobody}
                {sent}
            </dl>
        </li>
    }
    .into_any()
}
