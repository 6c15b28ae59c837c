use leptos::prelude::*;
use nixie_domain::{Page, Replay, ReplayedMessage, SendFilter};

use crate::{
    messages::name_of,
    ui::{Empty, Labelled, Pager, When, here_with, tab},
};

/// What the `show` parameter asks for.
pub fn filter_named(show: Option<String>) -> SendFilter {
    let show = show.unwrap_or_default();
    SendFilter {
        outcome: show.parse().ok(),
        rehearsal: show == "rehearsal",
    }
}

/// The messages of a replay, and what became of each.
#[component]
pub fn Sends(sends: Page<ReplayedMessage>, filter: SendFilter, replay: Replay) -> impl IntoView {
    let counts = replay.counts;
    let copies = replay
        .rehearsal
        .map(|stage| (Some("rehearsal"), "Rehearsal copies", stage.counts.total));
    let tabs = [
        (None, "Messages", counts.total),
        (Some("returned"), "Came back", counts.returned),
        (Some("in_doubt"), "In doubt", counts.in_doubt),
    ];
    let tabs = tabs.into_iter().chain(copies).map(|(show, words, count)| {
        let show = show.map(String::from);
        tab(
            here_with("show", show.clone()),
            words,
            Some(count),
            filter == filter_named(show),
        )
    });
    let tabs = tabs.collect_view();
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
        <nav class="tabs" aria-label="Outcomes">{tabs}</nav>
        {list}
        <Pager next=sends.next />
    }
}
