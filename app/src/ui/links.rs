//! Views live in the URL, so that each can be pasted into a chat.

use std::str::FromStr;

use leptos::prelude::*;
use leptos_router::{
    hooks::{use_location, use_params_map, use_query_map},
    location::Url,
};
use nixie_domain::number;

pub fn query(name: &'static str) -> Memo<Option<String>> {
    let query = use_query_map();
    Memo::new(move |_| query.read().get(name).filter(|value| !value.is_empty()))
}

/// A parameter that counts as absent unless it is a `T`.
pub fn query_as<T: FromStr + PartialEq + Send + Sync + 'static>(
    name: &'static str,
) -> Memo<Option<T>> {
    let text = query(name);
    Memo::new(move |_| text.get()?.parse().ok())
}

pub fn path_id() -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get("id").unwrap_or_default())
}

pub fn link(path: &str, parameters: &[(&str, Option<String>)]) -> String {
    let given = parameters
        .iter()
        .filter_map(|(name, value)| Some(format!("{name}={}", Url::escape(value.as_ref()?))));
    match given.collect::<Vec<_>>().join("&") {
        query if query.is_empty() => path.into(),
        query => format!("{path}?{query}"),
    }
}

/// This page with one parameter changed, and its list back at the start.
pub fn here_with(name: &'static str, value: Option<String>) -> String {
    let location = use_location();
    let mut query = location.query.get_untracked();
    query.remove("cursor");
    query.remove(name);
    let kept: Vec<_> = query.into_iter().collect();
    let mut parameters: Vec<_> = kept
        .iter()
        .map(|(name, value)| (&**name, Some(value.clone())))
        .collect();
    parameters.push((name, value));
    link(&location.pathname.get_untracked(), &parameters)
}

/// A link in a `<nav class="tabs">`.
pub fn tab(href: String, words: &'static str, count: Option<i64>, current: bool) -> AnyView {
    let count = count.map(|count| view! { " " <span class="count">{number(count)}</span> });
    view! { <a href=href aria-current=current.then_some("page")>{words} {count}</a> }.into_any()
}

#[component]
pub fn Pager(
    next: Option<String>,
    #[prop(default = "cursor")] parameter: &'static str,
) -> impl IntoView {
    let on_later_page = query(parameter).get_untracked().is_some();
    (on_later_page || next.is_some()).then(|| view! {
        <div class="pager">
            {on_later_page.then(|| view! { <a class="button" href=here_with(parameter, None)>"First page"</a> })}
            {next.map(|next| view! { <a class="button" href=here_with(parameter, Some(next))>"Next page"</a> })}
        </div>
    })
}
