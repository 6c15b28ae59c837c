use leptos::prelude::*;
use nixie_domain::{Entry, Happening, Page, ReplayId, count};

use crate::ui::{Labelled, Pager, When, break_glass_badge};

#[component]
pub fn Timeline(entries: Page<Entry>) -> impl IntoView {
    let item = |entry: Entry| {
        let (line, words) = told(entry.what);
        view! {
            <li>
                <div>{line} " " <span class="quiet"><When at=entry.at /></span></div>
                {words.map(|words| view! { <p class="words">{words}</p> })}
            </li>
        }
    };
    view! {
        <ol class="timeline">{entries.items.into_iter().map(item).collect_view()}</ol>
        <Pager next=entries.next parameter="before" />
    }
}

/// What happened in a line, and anything that someone said about it.
fn told(what: Happening) -> (AnyView, Option<String>) {
    let link =
        |id: ReplayId| view! { <a href=format!("/replays/{id}")>{format!("replay {id}")}</a> };
    match what {
        Happening::Arrived {
            class,
            class_title,
            came_back,
            ..
        } => {
            let verb = if came_back { "Came back" } else { "Parked" };
            (view! { <strong>{verb}</strong> " in " <a href=format!("/classes/{class}")>{class_title}</a> }.into_any(), None)
        }
        Happening::Noted { author, text } => (
            view! { <strong>{author}</strong> " wrote a note" }.into_any(),
            Some(text),
        ),
        Happening::Decided {
            actor,
            action,
            reason,
        } => {
            let verb = match action.as_str() {
                "message.discard" => " chose to discard",
                "message.restore" => " chose to restore",
                "class.hold" => " put it on hold",
                "class.release" => " released the hold",
                "class.carry_hold" => " carried a hold here with its messages",
                "class.merge" => " merged it into another class",
                "class.unmerge" => " undid its merge",
                "class.overrule" => " ruled on whether it is permanent",
                "message.reveal" => " revealed its secrets",
                _ => " settled its send in doubt",
            };
            (view! { <strong>{actor}</strong> {verb} }.into_any(), reason)
        }
        Happening::Requested {
            replay,
            requester,
            reason,
            state,
            messages,
            break_glass,
        } => {
            let size = format!(" of {} ", count(messages, "message"));
            (view! { <strong>{requester}</strong> " requested " {link(replay)} {size} {state.badge()} {break_glass_badge(break_glass)} }.into_any(), Some(reason))
        }
        Happening::Tried {
            replay,
            outcome,
            detail,
        } => (
            view! { "Tried in " {link(replay)} " " {outcome.badge()} }.into_any(),
            detail,
        ),
    }
}
