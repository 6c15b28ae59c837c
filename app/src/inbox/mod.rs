//! The inbox, which lists error classes.

mod first_run;
mod rows;

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, ClassFilter, ClassOrder, ClassTab, IntakeMode, Queue, Selection, number,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, redirect, screen},
    queues::{PARTIAL_VIEW, all_queues, intake_description},
    replays::new_replay_link,
    rules::suggestions,
    ui::*,
};

/// A tab's count stops here, to keep the page fast.
const MAX_COUNTED: i64 = 1000;

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    if actor.is_only_support() {
        return redirect("/lookup");
    }
    let queue = match query("queue") {
        Some(name) => Some(engine.queues().get(&actor, &name).await?),
        None => None,
    };
    if engine.search().newest_message(&actor).await?.0 == 0 {
        return first_run::page(all_queues(&engine, &actor).await?);
    }
    let (shown, order) = (
        query_as("tab").unwrap_or(ClassTab::Open),
        query_as("order").unwrap_or(ClassOrder::Largest),
    );
    let filter = ClassFilter {
        queue: query("queue"),
        tab: Some(shown),
        order: Some(order),
        title: query("title"),
        ..ClassFilter::default()
    };
    let (classes, counts) = engine
        .triage()
        .classes_with_tab_counts(&actor, &filter, &paging(50), MAX_COUNTED)
        .await?;
    let arrivals = engine
        .causes()
        .arrivals(&actor, filter.queue.as_deref(), query_as("period"))
        .await?;
    let ids = Vec::from_iter(classes.items.iter().map(|class| class.id));
    let trends = engine
        .causes()
        .arrivals_of(&actor, &ids, Some(arrivals.period))
        .await?;
    let suggested = suggestions::inbox_line(&engine, &actor, filter.queue.as_deref()).await?;

    let tabs = ClassTab::ALL.iter().zip(counts).map(|(&each, count)| {
        tab(
            here_with("tab", Some(each.to_string())),
            words(each).0,
            Some(number(count) + if count == MAX_COUNTED { "+" } else { "" }),
            each == shown,
        )
    });
    let list = match (classes.items.is_empty(), &filter.title) {
        (false, _) => rows::list(classes.items, &trends),
        (true, None) => view! { <Empty title=words(shown).1>{words(shown).2}</Empty> }.into_any(),
        (true, Some(_)) => view! {
            <Empty title="No title here has that text">
                <a href=here_with("title", None)>"Show this tab's classes"</a>
                ", or search the messages themselves."
            </Empty>
        }
        .into_any(),
    };
    screen(
        filter.queue.clone().unwrap_or("Inbox".into()),
        view! {
            {queue.map_or_else(heading, |queue| queue_heading(&actor, queue))}
            {chart(&arrivals)}
            {suggested}
            <div class="tab-bar">
                <nav class="tabs" aria-label="Classes to show">{tabs.collect_view()}</nav>
                {filter_form(order)}
            </div>
            {list}
            <Pager next=classes.next />
        },
    )
}

/// A tab's name, and what it says when it is empty.
fn words(tab: ClassTab) -> (&'static str, &'static str, &'static str) {
    match tab {
        ClassTab::Open => (
            "Open",
            "Nothing needs attention",
            "New dead letters appear here within seconds, unless their class is snoozed or resolved.",
        ),
        ClassTab::Mine => (
            "Mine",
            "Nothing is assigned to you",
            "Open a class and choose Assign, so that others know who is on it.",
        ),
        ClassTab::CameBack => (
            "Came back",
            "Nothing has come back",
            "A class that fails again after it was resolved appears here.",
        ),
        ClassTab::Snoozed => (
            "Snoozed",
            "Nothing is snoozed",
            "Snooze a class to keep it out of the way until a time, or until more of it fails.",
        ),
        ClassTab::Resolved => (
            "Resolved",
            "Nothing is resolved",
            "Resolve a class when its cause is fixed. It reopens if it fails again.",
        ),
        ClassTab::All => (
            "All",
            "Nothing has been parked here",
            "New dead letters appear within seconds of reaching their queue.",
        ),
    }
}

fn heading() -> AnyView {
    view! { <Heading title="Inbox" about="Messages that failed, from every queue, grouped by why." /> }.into_any()
}

fn queue_heading(actor: &Actor, queue: Queue) -> AnyView {
    let whole = Selection {
        queue: Some(queue.name.clone()),
        ..Selection::default()
    };
    let allowed = actor.within(&queue.name).may(Action::RequestReplay);
    let native = (queue.intake.mode == IntakeMode::Copy && allowed.is_ok()).then(|| {
        view! {
            <a class="button" href=new_replay_link(&whole, &[("native", Some("1".into()))])>
                "Have AWS redrive the whole queue…"
            </a>
        }
    });
    let replay = (queue.counts.parked > 0).then(|| {
        (
            action_link(
                new_replay_link(&whole, &[]),
                format!("Replay all {}…", number(queue.counts.parked)),
                &allowed,
            ),
            native,
        )
    });
    let rules = link_to_queue("/rules", &queue.name);
    view! {
        <Heading title=queue.name about=intake_description(queue.intake.mode)>
            {replay} <a class="button" href=rules>"Grouping rules"</a>
        </Heading>
        {queue.intake.partial.then(|| notice("warn", PARTIAL_VIEW))}
    }
    .into_any()
}

fn filter_form(order: ClassOrder) -> AnyView {
    let orders = [(ClassOrder::Largest, "Largest"), (ClassOrder::Latest, "Latest")].map(|(each, words)| view! {
        <a href=here_with("order", Some(each.to_string())) aria-current=(each == order).then_some("true")>{words}</a>
    });
    let kept = ["queue", "tab", "order", "period"].map(|name| (name, query(name)));
    view! {
        <form class="narrowing" action="/">
            {hidden_parameters(kept.into())}
            <input name="title" value=query("title") aria-label="Filter by title" placeholder="Filter by title" />
            <nav class="segments" aria-label="Order">{orders}</nav>
        </form>
    }
    .into_any()
}
