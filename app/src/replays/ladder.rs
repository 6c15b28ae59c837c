use leptos::prelude::*;
use nixie_domain::{Replay, ReplayState, Stage, count, span};

use crate::ui::{Clock, Labelled};

#[component]
pub fn Progress(replay: Replay) -> impl IntoView {
    let counts = replay.counts;
    let unjudged = replay
        .stages
        .iter()
        .filter(|stage| stage.verdict.is_none())
        .count();
    let left = (replay.state == ReplayState::Running).then(|| {
        format!(
            ", about {} left",
            span(
                replay
                    .plan
                    .seconds_for(counts.waiting(), replay.rate_per_second, unjudged)
            )
        )
    });
    view! {
        <progress max=counts.total value=counts.sent aria-label="Messages sent"></progress>
        <p class="quiet">{counts.words()} {left}</p>
    }
}

#[component]
pub fn Ladder(replay: Replay) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let rung = |stage: Stage| {
        let in_hand = stage.number == replay.stage;
        let running = in_hand && replay.state == ReplayState::Running;
        let (words, tone) = match (stage.verdict, stage.watch_until) {
            (Some(verdict), _) => verdict.label(),
            (None, Some(_)) if running => ("Watching", "busy"),
            (None, None) if running => ("Sending", "busy"),
            _ if in_hand => replay.state.label(),
            _ => ("Not started", "plain"),
        };
        let name = replay.name_of(&stage);
        let watch = stage
            .watch_until
            .filter(|_| running && stage.verdict.is_none())
            .map(|until| {
                move || match clock.seconds_until(until) {
                    ..=0 => "Checking that the consumer reached this stage.".into(),
                    seconds => format!(
                        "Watching for messages that come back: {} left.",
                        span(seconds)
                    ),
                }
            });
        view! {
            <li class=tone>
                <div><strong>{name}</strong> {format!(", {} ", count(stage.counts.total, "message"))} <span class=format!("badge {tone}")>{words}</span></div>
                {(stage.number <= replay.stage).then(|| view! { <p class="quiet">{stage.counts.words()}</p> })}
                <p>{watch} {stage.verdict_reason}</p>
            </li>
        }
    };
    view! { <ol class="ladder" aria-label="Stages">{replay.all_stages().cloned().map(rung).collect_view()}</ol> }
}
