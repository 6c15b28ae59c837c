use leptos::prelude::*;

/// Strokes on a grid of 16.
#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const INBOX: Self = Self("M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14");
    pub const LOOK_UP: Self = Self("M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3L14 14");
    pub const APPROVALS: Self = Self("M8 2a6 6 0 100 12A6 6 0 008 2zM5.5 8.2l1.8 1.8 3.2-3.8");
    pub const REQUESTS: Self = Self("M14 2L2 7l4.5 2.5L9 14zM14 2L6.5 9.5");
    pub const REPLAYS: Self = Self("M2.7 9.5A5.5 5.5 0 103.2 5.3M2.5 2.5v3.2h3.2");
    pub const DOUBT: Self =
        Self("M8 2a6 6 0 100 12A6 6 0 008 2zM6.3 6.5A1.7 1.7 0 118 8.2v.6M8 11v.1");
    pub const ALARM: Self = Self("M8 2.5l6 11H2zM8 7v2.5M8 11.5v.1");
    pub const ALERTS: Self = Self("M4 11V7a4 4 0 018 0v4l1.2 1H2.8zM6.8 14h2.4");
    pub const QUEUES: Self = Self("M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3");
    pub const LOGS: Self = Self("M2 3h12v10H2zM4.5 6l2 2-2 2M8.5 10h3");
    pub const AUDIT: Self = Self("M8 2l5 1.8V8c0 3-2 5-5 6-3-1-5-3-5-6V3.8zM6 8l1.5 1.5 2.5-3");
    pub const SETTINGS: Self = Self("M2 5h12M2 11h12M10.5 3v4M5.5 9v4");

    pub fn view(self) -> AnyView {
        view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=self.0 /></svg> }
            .into_any()
    }
}

pub fn brand() -> impl IntoView {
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
