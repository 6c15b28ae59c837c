use leptos::prelude::*;
use leptos_meta::Title;

/// The only use of [`Title`], which the server writes into the page unescaped.
#[component]
pub fn PageTitle(#[prop(into)] text: String) -> impl IntoView {
    let text = if cfg!(feature = "ssr") {
        escape(&text)
    } else {
        text
    };
    view! { <Title text=format!("{text} · Nixie") /> }
}

#[component]
pub fn Brand() -> impl IntoView {
    view! {
        <a class="brand" href="/">
            <svg viewBox="0 0 24 24" aria-hidden="true">
                <rect x="2.5" y="5" width="19" height="14" rx="3" />
                <path d="m6.5 9.5 5.5 4 5.5-4" />
            </svg>
            "Nixie"
        </a>
    }
}

#[component]
pub fn Empty(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! { <div class="empty"><strong>{title}</strong><p>{children()}</p></div> }
}

/// One row of a `<dl class="facts">`.
pub fn fact(name: &'static str, value: impl IntoView + 'static) -> AnyView {
    view! { <div><dt>{name}</dt><dd>{value}</dd></div> }.into_any()
}

/// For the two elements whose content is text, and which Leptos does not escape.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
