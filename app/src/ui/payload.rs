use leptos::prelude::*;
use nixie_domain::indent_json;

/// Text in full, in a box that scrolls.
#[component]
pub fn Verbatim(text: String) -> impl IntoView {
    view! { <pre tabindex="0"><code>{text}</code></pre> }
}

#[component]
pub fn Payload(text: String) -> impl IntoView {
    view! { <Verbatim text=indent_json(&text).unwrap_or(text) /> }
}
