use std::time::Duration;

use leptos::{prelude::*, web_sys::js_sys::Date};
use nixie_domain::{Timestamp, span};
use time::{OffsetDateTime, UtcOffset};

/// The browser's time, once the page is live. The server knows no time zone and does not tick.
#[derive(Clone, Copy)]
pub struct Clock(RwSignal<Option<OffsetDateTime>>);

impl Clock {
    pub fn start() {
        let now = RwSignal::new(None);
        provide_context(Self(now));
        Effect::new(move || {
            let tick = move || now.set(Some(OffsetDateTime::now_utc()));
            tick();
            set_interval(tick, Duration::from_secs(1));
            // Browser tests wait for this.
            _ = document()
                .body()
                .map(|body| body.set_attribute("data-live", ""));
        });
    }

    pub fn seconds_until(self, at: Timestamp) -> i64 {
        self.0.track();
        (at.0 - OffsetDateTime::now_utc()).whole_seconds()
    }
}

pub fn utc(at: Timestamp) -> String {
    let at = at.0.to_offset(UtcOffset::UTC);
    format!(
        "{} {:02}:{:02}:{:02} UTC",
        at.date(),
        at.hour(),
        at.minute(),
        at.second()
    )
}

/// A relative time, with the exact one on hover.
#[component]
pub fn When(at: Timestamp) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let words = move || match clock.seconds_until(at) {
        ahead @ 60.. => format!("in {}", span(ahead)),
        -9.. => "just now".into(),
        behind => format!("{} ago", span(-behind)),
    };
    let exact = move || match clock.0.get() {
        Some(_) => format!(
            "{}\n{}",
            Date::new(&(at.0.unix_timestamp() as f64 * 1000.0).into()).to_string(),
            utc(at)
        ),
        None => utc(at),
    };
    view! { <time datetime=utc(at).replace(" UTC", "Z") title=exact>{words}</time> }
}
