//! A plan in words, the same for whoever requests it and whoever approves it.

use leptos::prelude::*;
use nixie_domain::{ClassShare, Plan, SendMode, count, number, span};

use crate::ui::fact;

#[component]
pub fn Warnings(plan: Plan) -> impl IntoView {
    let left_out = plan.left_out.iter().map(|out| {
        format!(
            "{} left out: {}",
            count(out.messages, "message"),
            out.why.words()
        )
    });
    let verbatim = (plan.send == SendMode::Verbatim).then(|| {
        "Envelopes are sent as they are, so the consumer must be able to read them.".into()
    });
    let unwatched = (plan.observe_seconds == 0 && plan.total() > 0).then(|| {
        "Stages are not watched, so a failure may show only after everything has been sent.".into()
    });
    left_out
        .chain(verbatim)
        .chain(unwatched)
        .map(|words| view! { <p class="notice warn">{words}</p> })
        .collect_view()
}

#[component]
pub fn PlanFacts(plan: Plan, classes: Vec<ClassShare>) -> impl IntoView {
    let classes = classes.into_iter().map(|share| view! {
        <div>{number(share.messages)} " × " <a href=format!("/classes/{}", share.class)>{share.title}</a></div>
    });
    let destinations = plan.destinations.iter().map(|to| {
        let order = if to.fifo { ", in the order of each group" } else { "" };
        view! { <div><strong>{to.name.clone()}</strong> {format!(" gets {}{order}", number(to.messages))} <code class="clipped">{to.arn.clone()}</code></div> }
    });
    let stages: Vec<_> = plan.stages.iter().copied().map(number).collect();
    let what = match plan.send {
        SendMode::Original => "What the consumer first received, byte for byte",
        SendMode::Verbatim => "Each dead letter as it arrived, envelope and all",
    };
    let halts = match plan.tolerance {
        0.0 => "As soon as one message comes back".into(),
        _ => format!(
            "When more than {} of the sent messages come back",
            plan.tolerance_in_words()
        ),
    };
    view! {
        <dl class="facts">
            {fact("Messages", classes.collect_view())}
            {fact("Destination", destinations.collect_view())}
            {fact("Sends", what)}
            {fact("Stages", format!("{}, each watched for {}", stages.join(", then "), span(plan.observe_seconds)))}
            {fact("Pace", format!("At most {} a second", plan.rate_per_second))}
            {fact("Halts", halts)}
            {fact("Takes", format!("About {}", span(plan.seconds_for(plan.total(), plan.stages.len()))))}
        </dl>
    }
}
