use leptos::prelude::*;
use nixie_domain::{Replay, ReplayState, SendCounts, Stage, count, number, span};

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
            span(replay.plan.seconds_for(counts.waiting(), unjudged))
        )
    });
    view! {
        <progress max=counts.total value=counts.sent aria-label="Messages sent"></progress>
        <p class="quiet">{tally(counts)} {left}</p>
    }
}

#[component]
pub fn Ladder(replay: Replay) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let last = replay.stages.len() as i32;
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
        let name = match stage.number {
            _ if last == 1 => "Everything",
            1 => "Canary",
            number if number == last => "The rest",
            _ => "Ramp",
        };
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
                {(stage.number <= replay.stage).then(|| view! { <p class="quiet">{tally(stage.counts)}</p> })}
                <p>{watch} {stage.verdict_reason}</p>
            </li>
        }
    };
    view! { <ol class="ladder" aria-label="Stages">{replay.stages.iter().cloned().map(rung).collect_view()}</ol> }
}

fn tally(counts: SendCounts) -> String {
    let mut words = format!(
        "{} of {} sent, {} came back",
        number(counts.sent),
        number(counts.total),
        number(counts.returned)
    );
    for (value, what) in [
        (counts.in_doubt, "in doubt"),
        (counts.not_sent, "parked again unsent"),
    ] {
        if value > 0 {
            words += &format!(", {} {what}", number(value));
        }
    }
    words
}
