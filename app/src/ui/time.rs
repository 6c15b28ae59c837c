use leptos::prelude::*;
use nixie_domain::{Timestamp, span};
use time::OffsetDateTime;

pub fn seconds_until(at: Timestamp) -> i64 {
    (at.0 - OffsetDateTime::now_utc()).whole_seconds()
}

/// A relative time, with the exact one on hover. The browser keeps it current.
pub fn when(at: Timestamp) -> AnyView {
    time(at, None, nixie_islands::relative(seconds_until(at)))
}

/// How long it is until then.
pub fn time_left(until: Timestamp) -> AnyView {
    time(until, Some("left"), span(seconds_until(until)))
}

fn time(at: Timestamp, class: Option<&'static str>, words: String) -> AnyView {
    let datetime = at.utc().replace(" UTC", "Z").replace(' ', "T");
    view! { <time class=class datetime=datetime title=at.utc()>{words}</time> }.into_any()
}
