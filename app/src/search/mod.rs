//! The search results page, and the form that every search box posts to.

pub mod answer;

use leptos::prelude::*;
use nixie_domain::{Actor, FormReply, SearchReading, Selection, count};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, redirect, screen},
    messages::list,
    request::{caller, local_path},
    ui::*,
};

/// A box posts, because a long paste fits in no URL. It leads to the page at `to`, whose URL can be shared.
#[server(prefix = "/forms", endpoint = "search")]
async fn send_search(q: Option<String>, to: Option<String>) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let q = engine
        .search()
        .linkable(&actor, &q.unwrap_or_default())
        .await?;
    let to = local_path(to.as_deref().unwrap_or("/search"));
    let (path, anchor) = to.split_at(to.find('#').unwrap_or(to.len()));
    Ok(FormReply::GoTo(link(path, &[("q", Some(q))]) + anchor))
}

/// Its children have a field `q`. It carries no stamp, since a search can be repeated at no cost.
#[component]
pub fn SearchForm(
    #[prop(into)] to: String,
    #[prop(default = "stack")] class: &'static str,
    children: Children,
) -> impl IntoView {
    view! { <form method="post" action=SendSearch::PATH class=class>{hidden("to", to)}{children()}</form> }
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let asked = selection()?;
    let typed = asked.q.unwrap_or_default();
    let found = engine.lookup().search(&actor, &typed).await?;
    if let Some(id) = found
        .reading
        .only
        .filter(|_| asked.state.is_none() && found.failures.is_empty())
    {
        return redirect(&format!("/messages/{id}"));
    }
    let through = Some(engine.search().newest_message(&actor).await?);
    let any_state = Selection {
        q: Some(found.reading.q.clone()),
        through,
        ..Selection::default()
    };
    let counts = list::counts(&engine, &actor, &any_state).await?;
    let shown = Selection {
        state: asked.state,
        ..any_state
    };
    let results = list::of(&engine, &actor, &shown, counts, no_results()).await?;
    let is_empty = counts.is_some_and(|counts| counts.total() == 0);
    let (title, reading) = (title_of(&found.reading), answer::reading(&found.reading));
    let elsewhere = answer::elsewhere(&engine, &actor, found, is_empty).await?;
    screen(
        title.clone(),
        view! {
            <Heading title about="From every queue that you can see, newest first." />
            {reading}
            {paste_box()}
            {elsewhere}
            {results}
        },
    )
}

fn title_of(reading: &SearchReading) -> String {
    let text = match &reading.keys[..] {
        _ if reading.q.is_empty() => return "All messages".into(),
        [] if reading.filters.is_empty() && reading.without.is_empty() => reading.words.join(" "),
        [key] if reading.words.is_empty() => key.clone(),
        [] | [_] => reading.q.clone(),
        keys => return format!("Messages with any of {}", count(keys.len() as i64, "key")),
    };
    format!("Messages with “{}”", truncate(&text, 200))
}

/// Without JavaScript, the box at the top loses the line breaks of a paste.
fn paste_box() -> AnyView {
    view! {
        <details class="minor">
            <summary>"Paste a list or a table"</summary>
            <SearchForm to="/search">
                <TextBox label="Up to 10,000 keys, however they are laid out" name="q" required=true />
                {submit("Search", "primary", &Ok(()))}
            </SearchForm>
        </details>
    }
    .into_any()
}

fn no_results() -> AnyView {
    view! {
        <Empty title="No message matches">
            "Search finds whole words, values and ids in any letter case, and never a masked secret."
        </Empty>
    }
    .into_any()
}
