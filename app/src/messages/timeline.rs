//! Notes, replays and changes of status, newest first.

use leptos::prelude::*;
use nixie_domain::{Actor, Entry, NamedClass, NoteTarget, Paging, TimelineEvent, count};
use nixie_engine::Engine;

use super::{notes, summary::is_apart};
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
            .map(|entry| item(actor, entry, true))
            .collect_view(),
    );
    let card = view! {
        <Card title>{form} <ol class="timeline">{items}</ol> <Pager next=entries.next parameter="before" /></Card>
    };
    Ok(card.into_any())
}

/// Messages on one page can share a class's note, so here it has no id and no form.
pub fn notes_of_message(actor: &Actor, entries: Vec<Entry>) -> AnyView {
    let items = entries.into_iter().map(|entry| {
        let is_shown_once = !is_from_a_class(&entry);
        item(actor, entry, is_shown_once)
    });
    let items = items.collect_view();
    view! { <ol class="timeline">{items}</ol> }.into_any()
}

pub fn is_from_a_class(entry: &Entry) -> bool {
    matches!(entry.what, TimelineEvent::Noted { on: Some(_), .. })
}

fn item(actor: &Actor, Entry { at, what }: Entry, is_shown_once: bool) -> AnyView {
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
    let id = match what {
        TimelineEvent::Noted { note, .. } if is_shown_once => Some(format!("note-{note}")),
        _ => None,
    };
    let time = match what {
        TimelineEvent::Arrived { failed_at, .. } => when_failed(failed_at),
        _ => when(at),
    };
    let (line, more) = match what {
        TimelineEvent::Arrived {
            class,
            class_title,
            came_back,
            failed_at,
            ..
        } => {
            let verb = if came_back { "Came back" } else { "Parked" };
            let class =
                view! { <a class="clipped" href=format!("/classes/{class}")>{class_title}</a> };
            let taken_in = is_apart(failed_at, at)
                .then(|| view! { <p class="quiet">"Nixie took it in " {when(at)}</p> });
            (
                view! { <strong>{verb}</strong> }.into_any(),
                (class, taken_in).into_any(),
            )
        }
        TimelineEvent::Noted {
            note,
            author,
            text,
            earlier,
            on,
        } => {
            let class = on.map(|NamedClass { id, title }| {
                view! { <a class="clipped" href=format!("/classes/{id}")>"On the class " {title}</a> }
            });
            let body = notes::shown(&text, earlier);
            let correction = is_shown_once.then(|| notes::correction(actor, note, &author, text));
            (
                (who(&author), " wrote a note").into_any(),
                (class, body, correction.flatten()).into_any(),
            )
        }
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
    view! { <li id=id><div>{line} " " <span class="quiet">{time}</span></div>{more}</li> }
        .into_any()
}
