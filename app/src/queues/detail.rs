//! One pair: how well Nixie sees it, its settings, and its findings with their fixes.

use leptos::prelude::*;
use nixie_domain::{Filter, MessageState, Queue, number, span};

use super::{PARTIAL_VIEW, intake_description, rows::Row};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

const NOT_TAKEN_IN: &str = "Nixie only checks this queue's settings. It takes in the dead-letter queues that its config names.";

pub fn page(row: Row, control: AnyView, findings: AnyView) -> PageResult<Screen> {
    let (intake, verdict) = (row.intake_badge(), row.findings_badge());
    let Row {
        name,
        owner,
        sources,
        queue,
        pair,
        ..
    } = row;
    let about = queue
        .as_ref()
        .map_or(NOT_TAKEN_IN, |queue| intake_description(queue.intake.mode));
    let owner = match owner {
        Some(owner) if queue.as_ref().is_some_and(|queue| queue.owner.is_none()) => {
            format!("{owner}, by its tag. Alert routes go by the config file's `owner`.")
        }
        Some(owner) => owner,
        None => "Nobody is named".into(),
    };
    let sources = match sources.is_empty() {
        true => "No redrive policy or message names one".to_owned(),
        false => sources.join(", "),
    };
    let retention = pair.as_ref().and_then(|pair| pair.retention_seconds);
    let address = match &queue {
        Some(queue) => Some(queue.url.clone()),
        None => pair.map(|pair| pair.arn),
    };
    let polled = queue.as_ref().map(|queue| {
        let words = (" Last polled ", when(queue.intake.checked_at));
        view! { <span class="quiet">{words}</span> }
    });
    let facts = [
        Some(fact("Settings", verdict)),
        Some(fact("Intake", (intake, polled))),
        Some(fact("Owner", owner)),
        Some(fact("Source", sources)),
        address.map(|address| fact("Address", view! { <code>{address}</code> })),
        retention.map(|seconds| fact("Retention", span(seconds))),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten());
    let taken_in = queue.as_ref().map(taken_in);
    screen(
        name.clone(),
        view! {
            {crumbs([("Queues", "/queues".into())])}
            <Heading title=name about=about>{control}</Heading>
            <section class="card" aria-label="The queue">
                {taken_in}
                <dl class="facts">{facts}</dl>
            </section>
            {findings}
        },
    )
}

fn taken_in(queue: &Queue) -> AnyView {
    let figure = |&state: &MessageState| {
        let href = link(
            "/search",
            &[
                ("q", Some(Filter::Queue.with(&queue.name))),
                ("state", Some(state.to_string())),
            ],
        );
        view! {
            <a href=href>
                <strong>{number(queue.counts.of(state))}</strong> " "
                <span class="quiet">{state.words()}</span>
            </a>
        }
    };
    let counts = MessageState::ALL.iter().map(figure).collect_view();
    let inbox = link_to_queue("/", &queue.name);
    view! {
        {queue.intake.problem.clone().map(|problem| notice("bad", problem))}
        {queue.intake.partial.then(|| notice("warn", PARTIAL_VIEW))}
        <div class="split">
            <div class="figures">{counts}</div>
            <a class="button" href=inbox>"Its inbox"</a>
        </div>
    }
    .into_any()
}
