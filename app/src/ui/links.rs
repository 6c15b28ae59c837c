//! Views live in the URL, so that each can be pasted into a chat.

use std::str::FromStr;

use leptos::prelude::*;
use nixie_domain::{Paging, Problem, Selection};

use crate::request::of_request;

pub fn path() -> String {
    of_request(|request| request.uri.path().into())
}

/// The last part of the path.
pub fn path_id<T: FromStr>() -> Result<T, T::Err> {
    path()
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .parse()
}

/// The router's own reading of a query decodes it twice, which would change a search for `%41`.
pub fn parameters() -> Vec<(String, String)> {
    of_request(|request| {
        form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect()
    })
}

pub fn query(name: &str) -> Option<String> {
    let (_, value) = parameters().into_iter().find(|(each, _)| each == name)?;
    Some(value).filter(|value| !value.trim().is_empty())
}

/// A parameter that counts as absent unless it is a `T`.
pub fn query_as<T: FromStr>(name: &str) -> Option<T> {
    query(name)?.parse().ok()
}

pub fn selection() -> Result<Selection, Problem> {
    of_request(|request| Selection::from_query(request.uri.query().unwrap_or_default()))
}

pub fn paging(size: i64) -> Paging {
    Paging::new(size, query("cursor"))
}

pub fn link(path: &str, parameters: &[(&str, Option<String>)]) -> String {
    let given = parameters
        .iter()
        .filter_map(|(name, value)| Some((name, value.as_ref()?)));
    match form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .finish()
    {
        query if query.is_empty() => path.into(),
        query => format!("{path}?{query}"),
    }
}

pub fn link_to_queue(path: &str, queue: &str) -> String {
    link(path, &[("queue", Some(queue.into()))])
}

/// This page's URL with one parameter changed.
pub fn here_keeping_cursor(name: &str, value: Option<String>) -> String {
    here_without(&[], name, value)
}

/// This page's URL with one parameter changed. It returns to the first page, closes the preview and does not verify again.
pub fn here_with(name: &str, value: Option<String>) -> String {
    here_without(&["cursor", "preview", "verify"], name, value)
}

/// This page's URL with one parameter changed, and others dropped.
pub fn here_without(dropped: &[&str], name: &str, value: Option<String>) -> String {
    let all = parameters();
    let kept = all
        .iter()
        .filter(|(each, _)| each != name && !dropped.contains(&each.as_str()));
    let kept = kept.map(|(name, value)| (name.as_str(), Some(value.clone())));
    link(&path(), &Vec::from_iter(kept.chain([(name, value)])))
}

/// A link in a `<nav class="tabs">`.
pub fn tab(href: String, words: &'static str, count: Option<String>, current: bool) -> AnyView {
    let count = count.map(|count| view! { " " <span class="count">{count}</span> });
    view! { <a href=href aria-current=current.then_some("page")>{words} {count}</a> }.into_any()
}

/// `anchor` is where on the page the list is.
#[component]
pub fn Pager(
    next: Option<String>,
    #[prop(default = "cursor")] parameter: &'static str,
    #[prop(optional)] anchor: &'static str,
) -> impl IntoView {
    let on_later_page = query(parameter).is_some();
    let to = |cursor, words| view! { <a class="button" href=here_with(parameter, cursor) + anchor>{words}</a> };
    (on_later_page || next.is_some()).then(|| {
        view! {
            <div class="pager">
                {on_later_page.then(|| to(None, "First page"))}
                {next.map(|next| to(Some(next), "Next page"))}
            </div>
        }
    })
}
