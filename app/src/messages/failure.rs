use leptos::prelude::*;
use nixie_domain::Failure;

use crate::ui::{Verbatim, fact};

#[component]
pub fn FailureView(heading: &'static str, failure: Failure) -> impl IntoView {
    let format = match failure.wrappers.join(", ") {
        wrappers if wrappers.is_empty() => failure.format,
        wrappers => format!("{}, in {wrappers}", failure.format),
    };
    let error = match failure.error_text.or(failure.error_type.clone()) {
        Some(text) => view! { <Verbatim text /> }.into_any(),
        None => view! { <p class="quiet">"The message does not say why it failed. " <a href="/failures">"Its consumer's log"</a> " may."</p> }.into_any(),
    };
    view! {
        <section class="card" aria-label=heading>
            <h2>{heading}</h2>
            {error}
            <dl class="facts inline">
                {failure.error_type.map(|name| fact("Type", name))}
                {failure.attempts.map(|attempts| fact("Attempts", attempts))}
                {failure.consumer_version.map(|version| fact("Consumer version", version))}
                {failure.origin.map(|origin| fact("Origin", origin))}
                {fact("Format", format)}
                {failure.reported.then(|| fact("Error from", "The consumer's log or report"))}
            </dl>
            {failure.stack.map(|text| view! { <details><summary>"Stack trace"</summary><Verbatim text /></details> })}
        </section>
    }
}
