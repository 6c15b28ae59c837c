//! Headings, cards, notices and tables.

use leptos::prelude::*;

use crate::error::PageResult;

#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(into)] about: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <header class="heading split">
            <div><h1>{title}</h1><p class="quiet">{about}</p></div>
            {children.map(|actions| view! { <div class="toolbar">{actions()}</div> })}
        </header>
    }
}

/// Breadcrumbs. Each step is a label and its URL.
pub fn crumbs<const N: usize>(steps: [(&str, String); N]) -> AnyView {
    let steps = steps.map(|(words, href)| view! { <a href=href>{words.to_owned()}</a> });
    view! { <nav class="crumbs" aria-label="Breadcrumb">{steps}</nav> }.into_any()
}

#[component]
pub fn Card(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! { <section class="card" aria-label=title.clone()><h2>{title.clone()}</h2>{children()}</section> }
}

#[component]
pub fn Empty(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! { <div class="empty"><strong>{title}</strong><p>{children()}</p></div> }
}

pub fn notice(tone: &str, words: impl IntoView + 'static) -> AnyView {
    view! { <p class=format!("notice {tone}") role="status">{words}</p> }.into_any()
}

/// Shows an error in place of one part of a page, so that a mistyped filter leaves its form in view.
pub fn or_problem(part: PageResult<AnyView>) -> AnyView {
    part.unwrap_or_else(|error| notice("bad", error.0.to_string()))
}

/// One row of a `<dl class="facts">`.
pub fn fact(name: &str, value: impl IntoView + 'static) -> AnyView {
    view! { <div><dt>{name.to_owned()}</dt><dd>{value}</dd></div> }.into_any()
}

/// A table of `<tr>`s. Each column has a heading and a CSS class. Rows with ids stay put while someone uses them.
pub fn table(
    columns: &[(&'static str, &'static str)],
    rows: impl IntoIterator<Item = impl IntoView + 'static>,
) -> AnyView {
    let headings = columns
        .iter()
        .map(|&(words, class)| view! { <th class=class><span>{words}</span></th> })
        .collect_view();
    view! {
        <table class="list">
            <thead><tr>{headings}</tr></thead>
            <tbody data-steady>{rows.into_iter().collect_view()}</tbody>
        </table>
    }
    .into_any()
}
