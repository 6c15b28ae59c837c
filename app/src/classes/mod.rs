//! The page of one error class.

mod actions;
mod corrections;
mod moves;
mod profile;

use leptos::prelude::*;
use nixie_domain::{
    Actor, Class, ClassId, ClassStatus, Failure, MessageState, NoteTarget, Paging, Selection,
    number,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    messages::{failure, list, timeline},
    search::{SearchForm, answer},
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let through = engine.search().newest_message(&actor).await?;
    let class = engine.triage().class(&actor, path_id()?).await?;
    let actor = actor.within(&class.queue);
    let whole = Selection {
        class: Some(class.id),
        through: Some(through),
        ..Selection::default()
    };
    let example = match class.has_error {
        true => newest_failure(&engine, &actor, class.id).await?,
        false => None,
    };
    let arrivals = engine
        .causes()
        .arrivals_of(&actor, &[class.id], query_as("period"))
        .await?;
    let profile = engine.causes().profile(&actor, class.id).await?;
    let moves = engine.triage().moves(&actor, class.id).await?;
    let history = timeline::card(
        &engine,
        &actor,
        NoteTarget::Class(class.id),
        "Notes and replays",
    )
    .await?;
    let (toolbar, correction_cards) = match class.merged_into {
        Some(into) => (corrections::merged_notice(&actor, class.id, into), None),
        None => (
            actions::toolbar(&engine, &actor, &class, &whole).await?,
            Some(corrections::cards(&engine, &actor, &class).await?),
        ),
    };
    let messages = or_problem(messages(&engine, &actor, &class, &whole).await);
    screen(
        class.title.clone(),
        view! {
            <header class="heading">
                {crumbs([("Inbox", "/".into()), (&class.queue, link_to_queue("/", &class.queue))])}
                <h1 class="error">{title_of(&class.title)}</h1>
                <div class="meta">
                    {badges(&class)}
                    <span>"First failed " {when_failed(class.first_failure())}</span>
                    <span>"Last failed " {when_failed(class.last_failure())}</span>
                    {class.oldest_parked.map(|at| view! {
                        <span>"Oldest sent " {when_sent(at, class.age_is_at_least)}</span>
                    })}
                    <span>{assignment(&class)}</span>
                </div>
            </header>
            {toolbar}
            {actions::notices(&class)}
            {moves::gone_notice(&class, &moves)}
            <div class="columns">
                <div>
                    {example.map(|example| failure::card("Latest error", example))}
                    {profile::card(&class, &profile)}
                    {arrivals.first().map(chart)}
                    <section id="messages" class="stack" aria-label="Messages">
                        {filter_form()} {messages}
                    </section>
                </div>
                <div class="side">{profile::affected(&class, profile)} {history} {moves::card(moves)} {correction_cards}</div>
            </div>
        },
    )
}

fn assignment(class: &Class) -> AnyView {
    let Some(name) = &class.assignee else {
        return "Not assigned".into_any();
    };
    let origin = class.assigned_in.as_ref().map(|origin| {
        view! { ", who came with " <a href=format!("/classes/{}", origin.id) title=origin.title.clone()>"its messages' earlier class"</a> }
    });
    (format!("Assigned to {name}"), origin).into_any()
}

async fn newest_failure(
    engine: &Engine,
    actor: &Actor,
    class: ClassId,
) -> PageResult<Option<Failure>> {
    let all = Selection {
        class: Some(class),
        ..Selection::default()
    };
    let Some(newest) = engine
        .search()
        .messages_in_order(actor, &all, true, &Paging::new(1, None))
        .await?
        .items
        .pop()
    else {
        return Ok(None);
    };
    let detail = engine.details().message(actor, newest.id).await?;
    Ok(detail.why_empty().is_none().then_some(detail.failure))
}

async fn messages(
    engine: &Engine,
    actor: &Actor,
    class: &Class,
    whole: &Selection,
) -> PageResult<AnyView> {
    let read = match query("q") {
        Some(typed) => Some(engine.search().understand(actor, &typed).await?),
        None => None,
    };
    let reading = read.as_ref().and_then(answer::reading);
    let q = read.map(|read| read.q);
    let mut shown = Selection { q, ..whole.clone() };
    let counts = match shown.q {
        Some(_) => list::counts(engine, actor, &shown).await?,
        None => Some(class.counts),
    };
    let first_with_messages = counts.and_then(|counts| {
        MessageState::ALL
            .iter()
            .copied()
            .find(|&state| counts.of(state) > 0)
    });
    shown.state = query_as("state").or(first_with_messages);
    let empty = view! {
        <Empty title="No messages">
            "None of this class's messages is in this state and fits the filter."
        </Empty>
    };
    let list = list::of(engine, actor, &shown, counts, empty.into_any()).await?;
    Ok((reading, list).into_any())
}

fn filter_form() -> AnyView {
    let clear =
        query("q").map(|_| view! { <a href=here_with("q", None) + "#messages">"Clear"</a> });
    view! {
        <div class="split">
            <h2>"Messages"</h2>
            <SearchForm class="narrowing" to=format!("{}#messages", path())>
                {clear}
                <input
                    name="q"
                    value=query("q").map(|q| nixie_domain::on_one_line(&q))
                    aria-label="Filter these messages"
                    placeholder="Filter by key, word or version:1.8.2"
                />
            </SearchForm>
        </div>
    }
    .into_any()
}

/// Emphasises the error's type, and dims placeholders such as `<id>`.
pub fn title_of(title: &str) -> AnyView {
    let (name, text) = title
        .split_once(": ")
        .filter(|(name, _)| !name.contains(' '))
        .unwrap_or(("", title));
    let piece = |piece: &str| {
        let is_placeholder = |start: &usize| {
            piece[start + 1..]
                .strip_suffix('>')
                .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_lowercase()))
        };
        let (words, placeholder) = piece.split_at(
            piece
                .rfind('<')
                .filter(is_placeholder)
                .unwrap_or(piece.len()),
        );
        (
            words.to_owned(),
            (!placeholder.is_empty()).then(|| view! { <var>{placeholder.to_owned()}</var> }),
        )
    };
    let name = (!name.is_empty()).then(|| view! { <strong>{format!("{name}: ")}</strong> });
    (name, text.split_inclusive('>').map(piece).collect_view()).into_any()
}

pub fn badges(class: &Class) -> AnyView {
    let status = (class.status != ClassStatus::Open).then(|| class.status.badge());
    let nature = class.nature.as_ref().map(
        |nature| view! { <span class="tag" title=nature.reason.clone()>{nature.word()}</span> },
    );
    let moved_in = (class.moved_in > 0).then(|| {
        view! { <span class="tag">{format!("{} moved here since", number(class.moved_in))}</span> }
    });
    let hold = class.hold.as_ref().map(|_| match class.is_wholly_held() {
        true => badge("On hold", "warn"),
        false => badge("Partly on hold", "warn"),
    });
    (status, moved_in, hold, nature).into_any()
}
