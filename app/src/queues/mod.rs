//! Each dead-letter queue with its sources, its owner, how well Nixie sees it, and what is wrong with its settings.

mod findings;

use std::collections::BTreeSet;

use leptos::prelude::*;
use nixie_domain::{
    Actor, IntakeMode, IntakeState, MAX_PAGE_SIZE, MessageState, Paging, Pair, Queue, Severity,
    count, number, span,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

pub const PARTIAL_VIEW: &str = "This view is partial: the queue holds more than Nixie could see. A FIFO queue shows only the head of each group.";

pub fn intake_description(mode: IntakeMode) -> &'static str {
    match mode {
        IntakeMode::Move => {
            "Nixie moves this queue's dead letters out of SQS. Postgres holds the only copy, and depth alarms on the queue stay quiet."
        }
        IntakeMode::Copy => {
            "Nixie copies this queue's dead letters, and deletes each from SQS once it is replayed or discarded. Looking raises their receive counts."
        }
    }
}

/// The queues that the actor can see, up to the largest page size.
pub async fn all_queues(engine: &Engine, actor: &Actor) -> PageResult<Vec<Queue>> {
    let all = Paging::new(MAX_PAGE_SIZE, None);
    Ok(engine.queues().list(actor, &all).await?.items)
}

pub async fn queue_names(engine: &Engine, actor: &Actor) -> PageResult<Vec<String>> {
    let queues = all_queues(engine, actor).await?;
    Ok(queues.into_iter().map(|queue| queue.name).collect())
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let mut queues = all_queues(&engine, &actor).await?;
    let checkup = engine.doctor().checkup(&actor).await?;
    let pair_of = |queue: &Queue| checkup.pairs.iter().find(|pair| pair.queue == queue.name);
    queues.sort_by_cached_key(|queue| {
        (
            pair_of(queue).and_then(|pair| pair.worst) != Some(Severity::Loss),
            queue.intake.state == IntakeState::Watching,
            !queue.intake.partial,
        )
    });
    let sources = engine.queues().sources(&actor).await?;
    let list = match queues.is_empty() {
        true => view! {
            <Empty title="No queues">
                "The " <a href="/">"first steps"</a> " show how to add one."
            </Empty>
        }
        .into_any(),
        false => queues
            .into_iter()
            .map(|queue| card(pair_of(&queue), queue, &sources))
            .collect_view()
            .into_any(),
    };
    let (control, findings) = (
        findings::control(&checkup),
        findings::section(&engine, &actor, &checkup).await?,
    );
    screen(
        "Queues",
        view! {
            <Heading
                title="Queues"
                about="Will we lose anything? Every queue in the account is checked, and the worst is first."
            >
                {control}
            </Heading>
            {findings}
            <h2>"Taken in by Nixie"</h2>
            {list}
        },
    )
}

fn card(pair: Option<&Pair>, queue: Queue, seen: &[(String, String)]) -> AnyView {
    let seen = seen
        .iter()
        .filter(|(name, _)| *name == queue.name)
        .map(|(_, source)| source);
    let sources = BTreeSet::from_iter(seen.chain(pair.into_iter().flat_map(|pair| &pair.sources)));
    let sources = Vec::from_iter(sources.into_iter().map(String::as_str));
    let owner = queue.owner.clone().or_else(|| {
        Some(format!(
            "{}, by its tag. Alert routes go by the config file's `owner`.",
            pair?.owner.as_ref()?
        ))
    });
    let settings = pair.map(|pair| {
        let findings = pair.worst.map_or("No findings".into_any(), |worst| {
            (count(pair.findings, "finding"), " ", worst.badge()).into_any()
        });
        (
            fact("Retention", span(pair.retention_seconds)),
            fact("Settings", findings),
        )
    });
    let sources = if sources.is_empty() {
        "No redrive policy or message names one".into()
    } else {
        sources.join(", ")
    };
    let figure = |&state: &MessageState| {
        let href = link(
            "/search",
            &[
                ("q", Some(nixie_domain::Filter::Queue.with(&queue.name))),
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
    view! {
        <section class="card" aria-label=queue.name.clone()>
            <div class="split">
                <h2>
                    <a class="subject" href=link_to_queue("/", &queue.name)>{queue.name.clone()}</a>
                    " "
                    {queue.intake.state.badge()}
                </h2>
                <span class="quiet">"Last polled " {when(queue.intake.checked_at)}</span>
            </div>
            {queue.intake.partial.then(|| notice("warn", PARTIAL_VIEW))}
            <div class="figures">{counts}</div>
            <dl class="facts">
                {fact("Owner", owner.unwrap_or("Nobody is named".into()))}
                {fact("Source", sources)}
                {fact("Dead letters", view! { <code>{queue.url}</code> })}
                {settings}
                {fact("Intake", intake_description(queue.intake.mode))}
            </dl>
        </section>
    }
    .into_any()
}
