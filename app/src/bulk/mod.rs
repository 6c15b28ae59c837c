//! Acting on many messages, and seeing whom they affect.

pub mod affected;
pub mod confirm;
mod export;
pub mod task;

use leptos::prelude::*;
use nixie_domain::{Actor, Selection, count};
use nixie_engine::Engine;

use crate::{error::PageResult, ui::*};

/// The page's selection, which no later arrival joins.
async fn selection_so_far(engine: &Engine, actor: &Actor) -> PageResult<Selection> {
    let mut selection = selection()?;
    if selection.through.is_none() {
        selection.through = Some(engine.search().newest_message(actor).await?);
    }
    Ok(selection)
}

/// What a selection asks for, as the rows of a `<dl class="facts">`.
async fn selection_facts(
    engine: &Engine,
    actor: &Actor,
    selection: &Selection,
) -> PageResult<AnyView> {
    let class = match selection.class {
        Some(id) => Some(engine.triage().class(actor, id).await?),
        None => None,
    };
    let conditions = (
        selection.queue.clone().map(|queue| fact("Queue", queue)),
        class.map(|class| {
            fact(
                "Class",
                view! { <a href=format!("/classes/{}", class.id)>{class.title}</a> },
            )
        }),
        selection
            .q
            .as_ref()
            .map(|q| fact("Search", view! { <code>{truncate(q, 300)}</code> })),
        selection.state.map(|state| fact("State", state.words())),
        selection
            .replay
            .map(|id| fact("From", format!("Replay {id}"))),
        selection
            .key_list
            .map(|id| fact("From", format!("Key list {id}"))),
        selection
            .messages
            .as_ref()
            .map(|ids| fact("Ticked", count(ids.len() as i64, "row"))),
    );
    Ok(conditions.into_any())
}

fn download(file: &str, words: &'static str, selection: &Selection) -> AnyView {
    view! {
        <a class="button" href=link(&format!("/files/{file}"), &selection.parameters()) download>
            {words}
        </a>
    }
    .into_any()
}

fn key_downloads(selection: &Selection) -> AnyView {
    (
        download("keys.csv", "Keys as CSV", selection),
        download("keys.jsonl", "Keys as JSON Lines", selection),
    )
        .into_any()
}
