use leptos::prelude::*;
use nixie_domain::Failure;

use crate::ui::*;

pub fn card(title: &'static str, failure: Failure) -> AnyView {
    let format = match failure.wrappers.join(", ") {
        wrappers if wrappers.is_empty() => failure.format.clone(),
        wrappers => format!("{}, in {wrappers}", failure.format),
    };
    view! {
        <Card title>
            {error(&failure)}
            <dl class="facts inline">
                {failure.error_type.map(|name| fact("Type", name))}
                {failure.attempts.map(|attempts| fact("Attempts", attempts))}
                {failure.consumer_version.map(|version| fact("Consumer version", version))}
                {failure.origin.map(|origin| fact("Origin", origin))}
                {fact("Format", format)}
                {failure.reported.then(|| fact("Error from", "The consumer's log or report"))}
            </dl>
            {failure.fetch_command.map(|command| view! {
                <p>"The record is in Kafka. This fetches it, while the topic still keeps it:"</p>
                <pre tabindex="0"><code>{command}</code></pre>
            })}
            {failure.stack.map(|text| view! { <details open><summary>"Stack trace"</summary>{stack(&text)}</details> })}
        </Card>
    }
    .into_any()
}

pub fn error(failure: &Failure) -> AnyView {
    match failure.error_text.clone().or(failure.error_type.clone()) {
        Some(text) => {
            view! { <pre class="error" tabindex="0"><code>{text}</code></pre> }.into_any()
        }
        None => view! {
            <p class="quiet">
                "The message does not say why it failed. "
                <a href="/failures">"Its consumer's log"</a>
                " may."
            </p>
        }
        .into_any(),
    }
}
