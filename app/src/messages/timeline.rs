//! Notes, replays and changes of status, newest first.

use leptos::prelude::*;
use nixie_domain::{Actor, Entry, NoteTarget, Paging, TimelineEvent, count};
use nixie_engine::Engine;

use super::notes;
use crate::{error::PageResult, replays::replay_link, ui::*};

pub async fn card(
    engine: &Engine,
    actor: &Actor,
    topic: NoteTarget,
    title: &'static str,
) -> PageResult<AnyView> {
    let entries = engine
        .notes()
        .timeline(actor, topic, &Paging::new(20, query("before")))
        .await?;
    let (form, items) = (
        notes::form(actor, topic),
        entries
            .items
            .into_iter()
            .map(|entry| item(actor, entry))
            .collect_view(),
    );
    let card = view! {
        <Card title>{form} <ol class="timeline">{items}</ol> <Pager next=entries.next parameter="before" /></Card>
    };
    Ok(card.into_any())
}

fn item(actor: &Actor, Entry { at, what }: Entry) -> AnyView {
    let who = |name: &str| {
        view! {
            <strong>
                {if name == Actor::worker().name { "Nixie".into() } else { name.to_owned() }}
            </strong>
        }
    };
    let quoted = |words: Option<String>| {
        words
            .map(|words| view! { <p class="words">{words}</p> })
            .into_any()
    };
    let id = if let TimelineEvent::Noted { note, .. } = what {
        Some(format!("note-{note}"))
    } else {
        None
    };
    let (line, more) = match what {
        TimelineEvent::Arrived {
            class,
            class_title,
            came_back,
            ..
        } => {
            let verb = if came_back { "Came back" } else { "Parked" };
            let class =
                view! { <a class="clipped" href=format!("/classes/{class}")>{class_title}</a> };
            (
                view! { <strong>{verb}</strong> }.into_any(),
                class.into_any(),
            )
        }
        TimelineEvent::Noted {
            note,
            author,
            text,
            earlier,
            ..
        } => (
            (who(&author), " wrote a note").into_any(),
            notes::shown(actor, note, &author, text, earlier),
        ),
        TimelineEvent::Decided {
            actor,
            summary,
            reason,
            ..
        } => ((who(&actor), " ", summary).into_any(), quoted(reason)),
        TimelineEvent::Requested {
            replay,
            requester,
            reason,
            state,
            messages,
            break_glass,
        } => {
            let size = format!(" of {} ", count(messages, "message"));
            (
                (
                    who(&requester),
                    " requested ",
                    replay_link(replay),
                    size,
                    state.badge(),
                    break_glass_badge(break_glass),
                )
                    .into_any(),
                quoted(Some(reason)),
            )
        }
        TimelineEvent::Tried {
            replay,
            outcome,
            detail,
        } => (
            ("Tried in ", replay_link(replay), " ", outcome.badge()).into_any(),
            quoted(detail),
        ),
    };
    view! { <li id=id><div>{line} " " <span class="quiet">{when(at)}</span></div>{more}</li> }
        .into_any()
}
