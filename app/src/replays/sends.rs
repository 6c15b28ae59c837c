//! The messages of a replay, and what became of each.

use leptos::prelude::*;
use nixie_domain::{Actor, Replay, ReplayedMessage, SendFilter, number};
use nixie_engine::Engine;

use crate::{error::PageResult, messages::name_of, ui::*};

pub async fn list(engine: &Engine, actor: &Actor, replay: &Replay) -> PageResult<AnyView> {
    let (shown, counts) = (query("show"), replay.counts);
    let filter = SendFilter {
        outcome: query_as("show"),
        not_sent: shown.as_deref() == Some("not_sent"),
        rehearsal: shown.as_deref() == Some("rehearsal"),
    };
    let sends = engine
        .replays()
        .messages(actor, replay.id, filter, &paging(20))
        .await?;
    let copies = replay
        .rehearsal
        .as_ref()
        .map(|stage| (Some("rehearsal"), "Rehearsal copies", stage.counts.total));
    let tabs = [
        (None, "Messages", counts.total),
        (Some("returned"), "Came back", counts.returned),
        (Some("in_doubt"), "In doubt", counts.in_doubt),
        (Some("not_sent"), "Not sent", counts.not_sent),
    ];
    let tabs = tabs.into_iter().chain(copies).map(|(show, words, count)| {
        tab(
            here_with("show", show.map(String::from)) + "#sends",
            words,
            Some(number(count)),
            shown.as_deref() == show,
        )
    });
    let list = match sends.items.is_empty() {
        true => view! { <Empty title="None">"No message of this replay has that outcome."</Empty> }
            .into_any(),
        false => table(
            &[
                ("Message", ""),
                ("Stage", "figure"),
                ("Outcome", "state"),
                ("Tried", "time"),
            ],
            sends.items.into_iter().map(row),
        ),
    };
    Ok(view! {
        <nav id="sends" class="tabs" aria-label="Outcomes">{tabs.collect_view()}</nav>
        {list}
        <Pager next=sends.next anchor="#sends" />
    }
    .into_any())
}

fn row(send: ReplayedMessage) -> AnyView {
    view! {
        <tr id=format!("message-{}", send.message)>
            <td>
                <a class="subject" href=format!("/messages/{}", send.message)>
                    {name_of(send.message, &send.business_keys)}
                </a>
                <code class="clipped">{send.preview}</code>
                {send.detail.map(|detail| view! { <div class="meta">{detail}</div> })}
            </td>
            <td class="figure">{send.stage}</td>
            <td class="state">{send.outcome.badge()}</td>
            <td class="time">{send.tried_at.map(when)}</td>
        </tr>
    }
    .into_any()
}
