//! A plan, the same for whoever requests it and whoever approves it.

use leptos::prelude::*;
use nixie_domain::{ClassShare, Difference, Edit, Plan, Warning, count, number};

use crate::ui::fact;

/// `control` renders the button or checkbox that leaves a warning's messages out.
pub fn warnings(plan: &Plan, control: impl Fn(Warning) -> AnyView) -> AnyView {
    let notices = plan
        .notices()
        .into_iter()
        .map(|words| view! { <p class="notice warn">{words}</p> })
        .collect_view();
    let warnings = plan.warnings.iter().map(|warning| {
        let tone = if warning.left_out { "plain" } else { "warn" };
        let (words, control) = (warning.words(), control(warning.clone()));
        view! { <div class=format!("notice split {tone}")><span>{words}</span>{control}</div> }
    });
    (notices, warnings.collect_view()).into_any()
}

pub fn facts(plan: &Plan, classes: &[ClassShare], rate: f64) -> AnyView {
    let classes = classes.iter().cloned().map(|share| view! {
        <div>{number(share.messages)} " × " <a href=format!("/classes/{}", share.class)>{share.title}</a></div>
    });
    let destinations = plan.destinations.iter().map(|to| {
        let gets = match number(to.messages) {
            messages if to.function => format!(", a Lambda function, is invoked with {messages}"),
            messages if to.fifo => format!(" gets {messages}, in the order of each group"),
            messages => format!(" gets {messages}"),
        };
        view! { <div><strong>{to.name.clone()}</strong> {gets} <code class="clipped">{to.arn.clone()}</code></div> }
    });
    view! {
        <dl class="facts">
            {fact("Messages", classes.collect_view())}
            {fact("Destination", destinations.collect_view())}
            {plan.terms(rate).into_iter().map(|(name, value)| fact(name, value)).collect_view()}
        </dl>
    }
    .into_any()
}

pub fn differences(edit: &Edit, differences: Vec<Difference>) -> AnyView {
    let one = |Difference { message, diff }| {
        let line = |line: &str| {
            let tone = match line.chars().next() {
                Some('+') => "good",
                Some('-') => "bad",
                _ => "",
            };
            view! { <span class=tone>{line.to_owned()}</span> }
        };
        let lines = match diff.is_empty() {
            true => view! { <p class="quiet">"Only masked secrets or whitespace differ."</p> }
                .into_any(),
            false => view! {
                <pre class="diff" tabindex="0">
                    <code>{diff.lines().map(line).collect_view()}</code>
                </pre>
            }
            .into_any(),
        };
        view! { <a href=format!("/messages/{message}")>{format!("Message {message}")}</a> {lines} }
    };
    view! {
        <p>
            <strong>{format!("The edit changes {}: ", count(edit.messages, "message"))}</strong>
            {edit.steps.join("; ")}
        </p>
        {differences.into_iter().map(one).collect_view()}
    }
    .into_any()
}
