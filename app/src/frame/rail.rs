use leptos::prelude::*;
use nixie_domain::{IntakeState, Queue, number};

use crate::ui::{When, link, query};

#[component]
pub fn Queues(queues: Vec<Queue>) -> impl IntoView {
    let chosen = query("queue");
    let row = |queue: Queue| {
        let (tone, health) = match queue.intake.state {
            IntakeState::Watching => ("good", "Being watched"),
            IntakeState::Failing => ("bad", "Intake is failing"),
            IntakeState::Stalled => ("warn", "Intake has stalled"),
            IntakeState::Unconfigured => ("plain", "No longer configured"),
        };
        let name = Some(queue.name.clone());
        view! {
            <a href=link("/", &[("queue", name.clone())]) aria-current=move || (chosen.get() == name).then_some("true")>
                <span class=format!("dot {tone}") role="img" aria-label=health title=health></span>
                <span class="name">{queue.name}</span>
                <span class="count" title="Parked">{number(queue.counts.parked)}</span>
            </a>
        }
    };
    view! { <nav class="queues" aria-label="Queues"><h2>"Queues"</h2>{queues.into_iter().map(row).collect_view()}</nav> }
}

#[component]
pub fn IntakeProblems(queues: Vec<Queue>) -> impl IntoView {
    let notice = |queue: Queue| {
        let why = match queue.intake.state {
            IntakeState::Failing => format!("{}. Nixie keeps trying.", queue.intake.problem?).into_any(),
            IntakeState::Stalled => {
                view! { "A Nixie process last polled it " <When at=queue.intake.checked_at /> ". New dead letters wait in SQS." }.into_any()
            }
            IntakeState::Watching | IntakeState::Unconfigured => return None,
        };
        Some(
            view! { <p class="notice bad" role="status"><strong>"Intake of " {queue.name} " is not working. "</strong>{why}</p> },
        )
    };
    queues.into_iter().filter_map(notice).collect_view()
}
