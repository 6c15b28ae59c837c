//! The search results page.

use leptos::prelude::*;
use nixie_domain::{Actor, Filter, IntakeState, Queue, SearchQuery, Selection, count};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, redirect, screen},
    messages::list,
    queues::all_queues,
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let asked = selection()?;
    let understood = engine
        .search()
        .understand(&actor, asked.q.as_deref().unwrap_or_default())
        .await?;
    if let Some(id) = understood.only.filter(|_| asked.state.is_none()) {
        return redirect(&format!("/messages/{id}"));
    }
    let search = SearchQuery::parse(&understood.q);
    let title = match search.values(Filter::Key).count() {
        _ if understood.q.is_empty() => "All messages".into(),
        keys @ 2.. => format!("Messages with any of {}", count(keys as i64, "key")),
        _ => format!("Messages with “{}”", truncate(&understood.q, 200)),
    };
    let through = Some(engine.search().newest_message(&actor).await?);
    let any_state = Selection {
        q: Some(understood.q),
        through,
        ..Selection::default()
    };
    let counts = list::counts(&engine, &actor, &any_state).await?;
    let queues = all_queues(&engine, &actor).await?;
    let results = list::of(
        &engine,
        &actor,
        &Selection {
            state: asked.state,
            ..any_state
        },
        counts,
        no_results(&queues),
    )
    .await?;
    let missing = (!understood.not_found.is_empty()).then(|| {
        view! {
            <section class="notice warn stack" aria-label="Not found">
                <p>
                    <strong>
                        {format!(
                            "{} not found in any queue or state. ",
                            count(understood.not_found.len() as i64, "key")
                        )}
                    </strong>
                    {freshness(&queues)}
                </p>
                {verbatim(understood.not_found.join("\n"))}
            </section>
        }
    });
    screen(
        title.clone(),
        view! { <Heading title about="From every queue, newest first." /> {missing} {results} },
    )
}

fn no_results(queues: &[Queue]) -> AnyView {
    view! {
        <div class="empty">
            <strong>"No message matches"</strong>
            <p>
                "Nixie has only messages that failed. It finds whole words, values and ids in any letter case, and never a masked secret."
            </p>
            <p>{freshness(queues)}</p>
        </div>
    }
    .into_any()
}

/// Says how recently and how fully the queues were read, since an empty result depends on that.
fn freshness(queues: &[Queue]) -> AnyView {
    let watched = queues
        .iter()
        .filter(|queue| queue.intake.state == IntakeState::Watching);
    let looked = watched
        .map(|queue| queue.intake.checked_at)
        .min()
        .map(|at| {
            (
                "Nixie last looked at the queues that it watches ",
                when(at),
                ".",
            )
        });
    let named = |words: &str, wanted: fn(&Queue) -> bool| {
        let names = Vec::from_iter(
            queues
                .iter()
                .filter(|queue| wanted(queue))
                .map(|queue| queue.name.as_str()),
        );
        (!names.is_empty()).then(|| format!(" {words}: {}.", names.join(", ")))
    };
    let partial = named("Only partly seen", |queue| queue.intake.partial);
    let unseen = named("Not being watched", |queue| {
        queue.intake.state != IntakeState::Watching
    });
    (looked, partial, unseen).into_any()
}
