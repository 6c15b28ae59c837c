//! Listens for changes, and brings the page up to date.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{EventSource, FocusOptions, HtmlElement, js_sys::Date};

use crate::{clock, dom, double_clicks, forms, keys, morph};

/// The header that marks an automatic refresh. The server may leave out what does not change by itself.
pub const BACKGROUND: &str = "nixie-background";
const TICK: Duration = Duration::from_millis(250);
const MIN_REFRESH_GAP_MS: f64 = 750.0;
const RETRY_MS: f64 = 5000.0;

#[derive(Clone, Copy, PartialEq)]
enum LoadError {
    Unreachable,
    SignedOut,
}

#[derive(Default)]
struct State {
    events: Option<EventSource>,
    listen_from: f64,
    outdated: bool,
    /// Whether a list was left as it was, because it was in use.
    held_back: bool,
    refresh_from: f64,
    /// Only the latest refresh is shown.
    started: u32,
}

#[derive(Clone, Copy)]
pub struct Page {
    state: StoredValue<State, LocalStorage>,
    load_error: RwSignal<Option<LoadError>>,
}

/// Takes over the page's forms and keys. With `listens`, it follows the server's events too.
#[island]
pub fn Live(listens: bool) -> impl IntoView {
    let load_error = RwSignal::new(None);
    Effect::new(move || {
        let page = Page {
            state: StoredValue::new_local(State::default()),
            load_error,
        };
        forms::enhance(page);
        double_clicks::ignore();
        keys::bind(page);
        clock::tick();
        set_interval(clock::tick, Duration::from_secs(1));
        if listens {
            set_interval(move || page.tick(), TICK);
            // The person may have signed in again in another tab, so reconnect at once.
            window_event_listener(leptos::ev::focus, move |_| {
                page.state.write_value().listen_from = 0.0
            });
        }
        // Browser tests wait for this.
        _ = document()
            .body()
            .map(|body| body.set_attribute("data-live", ""));
    });
    move || {
        let advice = match load_error.get()? {
            LoadError::Unreachable => "Nixie is not answering. The page keeps trying.".into_any(),
            LoadError::SignedOut => view! {
                "Your session has ended. "
                <a href="/sign-in" target="_blank">"Sign in in a new tab"</a>
            }
            .into_any(),
        };
        Some(view! {
            <p class="notice warn stale" role="alert">
                <strong>"This page is out of date. "</strong>{advice}
            </p>
        })
    }
}

impl Page {
    fn tick(self) {
        let (now, mut state) = (Date::now(), self.state.write_value());
        // A browser has few connections to one host, so a hidden tab gives its own up.
        let is_over = |events: &mut EventSource| {
            document().hidden() || events.ready_state() == EventSource::CLOSED
        };
        if let Some(events) = state.events.take_if(is_over) {
            events.close();
            state.outdated = true;
        }
        if document().hidden() {
            return;
        }
        if state.events.is_none() && now >= state.listen_from {
            (state.events, state.listen_from) = (self.listen(), now + RETRY_MS);
        }
        let is_free = || dom::first(morph::IN_USE).is_none();
        if (state.outdated || state.held_back && is_free()) && now >= state.refresh_from {
            spawn_local(self.load(true));
        }
    }

    fn listen(self) -> Option<EventSource> {
        let events = EventSource::new("/events").ok()?;
        let changed = Closure::<dyn Fn()>::new(move || self.state.write_value().outdated = true)
            .into_js_value();
        let source = events.clone();
        let ended = Closure::once_into_js(move || {
            source.close();
            self.state.write_value().listen_from = f64::MAX;
        });
        for (name, handler) in [
            ("changed", &changed),
            ("error", &changed),
            ("ended", &ended),
        ] {
            events
                .add_event_listener_with_callback(name, handler.unchecked_ref())
                .ok()?;
        }
        Some(events)
    }

    /// Refreshes after the person's own action, so rows are allowed to move.
    pub async fn refresh(self) {
        self.load(false).await;
    }

    /// Shows another view of this page, and keeps its scroll position and what was typed or picked.
    pub fn switch_to(self, url: &str) {
        _ = window().history().map(|history| {
            history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(url))
        });
        spawn_local(self.refresh());
    }

    async fn load(self, background: bool) {
        let (started_at, turn) = (Date::now(), self.state.read_value().started + 1);
        self.state.update_value(|state| {
            (state.started, state.outdated, state.refresh_from) = (turn, false, f64::MAX)
        });
        let fresh = fetch(background).await;
        if self.state.read_value().started != turn {
            return;
        }
        if let Ok(fresh) = &fresh {
            show(fresh, background);
        }
        let (load_error, mut state) = (fresh.err(), self.state.write_value());
        state.held_back = load_error.is_none() && background && dom::first(morph::IN_USE).is_some();
        // A page that is slow to load is loaded less often.
        state.refresh_from =
            Date::now() + ((Date::now() - started_at) * 3.0).clamp(MIN_REFRESH_GAP_MS, RETRY_MS);
        match load_error {
            Some(LoadError::SignedOut) => state.listen_from = f64::MAX,
            Some(LoadError::Unreachable) => {
                (state.outdated, state.refresh_from) = (true, Date::now() + RETRY_MS)
            }
            None => {}
        }
        if self.load_error.get_untracked() != load_error {
            self.load_error.set(load_error);
        }
    }
}

async fn fetch(background: bool) -> Result<HtmlElement, LoadError> {
    let request = Request::get(&window().location().href().unwrap_or_default());
    let request = if background {
        request.header(BACKGROUND, "1")
    } else {
        request
    };
    let response = request
        .send()
        .await
        .ok()
        .filter(|response| response.status() < 500)
        .ok_or(LoadError::Unreachable)?;
    if response.redirected() {
        let (location, moved_to) = (window().location(), response.url());
        if moved_to.starts_with(&(location.origin().unwrap_or_default() + "/sign-in")) {
            return Err(LoadError::SignedOut);
        }
        // The page now leads elsewhere, as a search does once it finds a single message.
        _ = location.replace(&moved_to);
    }
    let html = response.text().await.ok();
    html.and_then(|html| dom::parse(&html))
        .ok_or(LoadError::Unreachable)
}

fn show(fresh: &HtmlElement, steady: bool) -> Option<()> {
    let focused = document().active_element();
    let (old, new) = (dom::first("#app")?, dom::inside(fresh, "#app")?);
    morph::morph(&old, &new, steady);
    clock::tick();
    // An element loses the focus when it moves.
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    focused?
        .dyn_ref::<HtmlElement>()?
        .focus_with_options(&options)
        .ok()
}
