use leptos::prelude::*;
use nixie_domain::{Page, ReplayedMessage, SendCounts, SendState};

use crate::{
    messages::name_of,
    ui::{Empty, Labelled, Pager, When, here_with, tab},
};

/// The messages of a replay, and what became of each.
#[component]
pub fn Sends(
    sends: Page<ReplayedMessage>,
    outcome: Option<SendState>,
    counts: SendCounts,
) -> impl IntoView {
    let tabs = [
        (SendState::Returned, counts.returned),
        (SendState::InDoubt, counts.in_doubt),
    ];
    let tabs = tabs.map(|(each, count)| {
        tab(
            here_with("outcome", Some(each.to_string())),
            each.words(),
            Some(count),
            outcome == Some(each),
        )
    });
    let row = |send: ReplayedMessage| {
        view! {
            <tr>
                <td>
                    <a class="subject" href=format!("/messages/{}", send.message)>{name_of(send.message, &send.business_keys)}</a>
                    <code class="clipped">{send.preview}</code>
                    {send.detail.map(|detail| view! { <div class="meta">{detail}</div> })}
                </td>
                <td class="figure">{send.stage}</td>
                <td class="state">{send.outcome.badge()}</td>
                <td class="time">{send.tried_at.map(|at| view! { <When at /> })}</td>
            </tr>
        }
    };
    let list = match sends.items.is_empty() {
        true => view! { <Empty title="None">"No message of this replay has that outcome."</Empty> }.into_any(),
        false => view! {
            <table class="list">
                <thead><tr><th>"Message"</th><th class="figure">"Stage"</th><th class="state">"Outcome"</th><th class="time">"Tried"</th></tr></thead>
                <tbody>{sends.items.into_iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any(),
    };
    view! {
        <nav class="tabs" aria-label="Outcomes">{tab(here_with("outcome", None), "Messages", Some(counts.total), outcome.is_none())} {tabs}</nav>
        {list}
        <Pager next=sends.next />
    }
}
