use leptos::prelude::*;
use nixie_domain::{Replay, ReplayState, Stage, Timestamp, count, number, span};

use crate::ui::*;

pub fn card(replay: &Replay) -> AnyView {
    let counts = replay.counts;
    let unjudged = replay
        .stages
        .iter()
        .filter(|stage| stage.verdict.is_none())
        .count();
    let seconds = replay
        .plan
        .seconds_for(counts.waiting(), replay.rate_per_second, unjudged);
    let left = (replay.state == ReplayState::Running && seconds > 1)
        .then(|| format!(", at least {} left", span(seconds)));
    let items = replay
        .all_stages()
        .map(|stage| stage_item(replay, stage))
        .collect_view();
    view! {
        <Card title="Progress">
            <progress max=counts.total value=counts.sent aria-label="Messages sent"></progress>
            <p class="quiet">{counts.words()} {left}</p>
            <ol class="steps" aria-label="Stages">{items}</ol>
        </Card>
    }
    .into_any()
}

/// What a large replay does in chunks: reserving its messages, and parking them again.
pub fn of_reservations(replay: &Replay) -> Option<AnyView> {
    let (total, waiting) = (replay.counts.total, replay.counts.waiting());
    let words = match (replay.prepared, replay.revised_as) {
        (Some(prepared), _) => {
            let words = format!(
                "{} of {} reserved. It can be approved once all are.",
                number(prepared),
                count(total, "message")
            );
            let card = view! {
                <Card title="Preparing the plan">
                    <progress max=total value=prepared aria-label="Messages reserved"></progress>
                    <p class="quiet">{words}</p>
                </Card>
            };
            return Some(card.into_any());
        }
        (_, Some(revision)) if replay.state == ReplayState::Pending => {
            format!("It is being revised as replay {revision}, and cannot be approved meanwhile.")
        }
        _ if !replay.state.is_live() && waiting > 0 => {
            "Nixie is still releasing the messages that it did not send.".to_owned()
        }
        _ => return None,
    };
    Some(view! { <p class="notice warn">{words}</p> }.into_any())
}

fn stage_item(replay: &Replay, stage: &Stage) -> AnyView {
    let is_current = stage.number == replay.stage;
    let running = is_current && replay.state == ReplayState::Running;
    let (words, tone) = match (stage.verdict, stage.watch_until) {
        (Some(verdict), _) => verdict.label(),
        (None, Some(_)) if running => ("Watching", "busy"),
        (None, None) if running => ("Sending", "busy"),
        _ if is_current => replay.state.label(),
        _ => ("Not started", "plain"),
    };
    let watch = stage
        .watch_until
        .filter(|_| running && stage.verdict.is_none())
        .map(|until| {
            let plan = &replay.plan;
            let spare = plan.observe_seconds_in(stage.number) - plan.least_seconds_in(stage.number);
            let least = Timestamp(until.0 - std::time::Duration::from_secs(spare.max(0) as u64));
            let left = (seconds_until(least) > 0).then(|| {
                (
                    "Watching for messages that come back: ",
                    time_left(least),
                    " left. ",
                )
            });
            (left, stage.waiting_for.clone())
        });
    let failing = (stage.failing > 0 && stage.verdict.is_none()).then(|| {
        let messages = count(stage.failing, "message");
        notice("warn", format!("The consumer has reported a failure for {messages} of this stage. A retry may still work."))
    });
    view! {
        <li class=tone>
            <div>
                <strong>{replay.name_of(stage)}</strong>
                {format!(", {} ", count(stage.counts.total, "message"))}
                {badge(words, tone)}
            </div>
            {(stage.number <= replay.stage).then(|| view! {
                <p class="quiet">{stage.counts.words()}</p>
            })}
            <p>{watch} {stage.verdict_reason.clone()}</p>
            {failing}
        </li>
    }
    .into_any()
}
