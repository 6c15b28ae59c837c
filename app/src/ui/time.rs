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

/// A failure's time, which Nixie does not know of what was in the queue before it looked.
pub fn when_failed(at: Option<Timestamp>) -> AnyView {
    at.map_or_else(|| "before Nixie started watching".into_any(), when)
}

/// When a message was first sent. A FIFO queue resets that time, so there it is only the latest possible.
pub fn when_sent(at: Timestamp, is_at_least: bool) -> AnyView {
    (is_at_least.then_some("at least "), when(at)).into_any()
}

/// How long it is until then.
pub fn time_left(until: Timestamp) -> AnyView {
    time(until, Some("left"), span(seconds_until(until)))
}

fn time(at: Timestamp, class: Option<&'static str>, words: String) -> AnyView {
    let datetime = at.utc().replace(" UTC", "Z").replace(' ', "T");
    view! { <time class=class datetime=datetime title=at.utc()>{words}</time> }.into_any()
}
