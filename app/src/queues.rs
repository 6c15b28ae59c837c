//! Each dead-letter queue with its sources, its owner, and how well Nixie sees it.

use leptos::prelude::*;
use nixie_domain::{
    Actor, IntakeMode, IntakeState, MAX_PAGE_SIZE, MessageState, Paging, Queue, number,
};
use nixie_engine::Engine;

use crate::{
    error::Answer,
    frame::{Screen, screen},
    ui::*,
};

pub const PARTIAL: &str = "This view is partial: the queue holds more than Nixie could see. A FIFO queue shows only the head of each group.";

pub fn cost_of(mode: IntakeMode) -> &'static str {
    match mode {
        IntakeMode::Move => {
            "Nixie moves this queue's dead letters out of SQS. Postgres holds the only copy, and depth alarms on the queue stay quiet."
        }
        IntakeMode::Copy => {
            "Nixie copies this queue's dead letters, and deletes each from SQS once it is replayed or discarded. Looking raises their receive counts."
        }
    }
}

pub async fn page(engine: Engine, actor: Actor) -> Answer<Screen> {
    let mut queues = engine
        .queues(&actor, &Paging::new(MAX_PAGE_SIZE, None))
        .await?
        .items;
    queues.sort_by_key(|queue| {
        (
            queue.intake.state == IntakeState::Watching,
            !queue.intake.partial,
        )
    });
    let sources = engine.sources(&actor).await?;
    let list = match queues.is_empty() {
        true => view! { <Empty title="No queues">"The " <a href="/">"first steps"</a> " show how to add one."</Empty> }.into_any(),
        false => queues.into_iter().map(|queue| card(queue, &sources)).collect_view().into_any(),
    };
    screen(
        "Queues",
        view! { <Heading title="Queues" about="Where dead letters come from. Those that Nixie sees worst are first." /> {list} },
    )
}

fn card(queue: Queue, sources: &[(String, String)]) -> AnyView {
    let sources = Vec::from_iter(
        sources
            .iter()
            .filter(|(name, _)| *name == queue.name)
            .map(|(_, source)| source.as_str()),
    );
    let sources = if sources.is_empty() {
        "No message has named one".into()
    } else {
        sources.join(", ")
    };
    let count = |&state: &MessageState| {
        let href = link(
            "/search",
            &[
                ("q", Some(nixie_domain::Filter::Queue.with(&queue.name))),
                ("state", Some(state.to_string())),
            ],
        );
        view! { <a href=href><strong>{number(queue.counts.of(state))}</strong> " " <span class="quiet">{state.words()}</span></a> }
    };
    let counts = MessageState::ALL.iter().map(count).collect_view();
    view! {
        <section class="card" aria-label=queue.name.clone()>
            <div class="split">
                <h2><a class="subject" href=link_to_queue("/", &queue.name)>{queue.name.clone()}</a> " " {queue.intake.state.badge()}</h2>
                <span class="quiet">"Last polled " {when(queue.intake.checked_at)}</span>
            </div>
            {queue.intake.partial.then(|| notice("warn", PARTIAL))}
            <div class="figures">{counts}</div>
            <dl class="facts">
                {fact("Owner", queue.owner.unwrap_or("Nobody is named in the config file".into()))}
                {fact("Source", sources)}
                {fact("Dead letters", view! { <code>{queue.url}</code> })}
                {fact("Intake", cost_of(queue.intake.mode))}
            </dl>
        </section>
    }
    .into_any()
}
