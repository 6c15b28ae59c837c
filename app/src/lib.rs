//! Everything a person sees, rendered on the server. A page or a server function only translates and calls the engine.
#![recursion_limit = "256"]

mod alerts;
mod audit;
mod bulk;
mod classes;
mod error;
mod failures;
mod fields;
mod frame;
mod inbox;
mod lookup;
mod messages;
mod queues;
mod replays;
pub mod request;
mod rules;
mod search;
mod settings;
mod sign_in;
mod ui;

use leptos::prelude::*;
use leptos_router::{
    SsrMode::Async,
    components::{FlatRoutes, Route, Router},
    path,
};

use self::frame::{live_page, static_page};
pub use self::{
    audit::evidence_summary,
    frame::demo::{Demo, DemoCause},
};

/// A `live_page` refreshes itself when data changes. On a `static_page`, only the frame does.
#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    view! {
        <Router>
            <FlatRoutes fallback=|| ()>
                <Route path=path!("/sign-in") view=sign_in::page ssr=Async />
                <Route path=path!("") view=live_page(inbox::page) ssr=Async />
                <Route path=path!("/classes/:id") view=live_page(classes::page) ssr=Async />
                <Route path=path!("/messages/:id") view=live_page(messages::page) ssr=Async />
                <Route path=path!("/search") view=static_page(search::page) ssr=Async />
                <Route path=path!("/lookup") view=live_page(lookup::page) ssr=Async />
                <Route path=path!("/compare") view=static_page(messages::compare::page) ssr=Async />
                <Route path=path!("/affected") view=static_page(bulk::affected::page) ssr=Async />
                <Route path=path!("/bulk/:id") view=static_page(bulk::confirm::page) ssr=Async />
                <Route path=path!("/tasks/:id") view=live_page(bulk::task::page) ssr=Async />
                <Route path=path!("/approvals") view=live_page(replays::list::approvals) ssr=Async />
                <Route path=path!("/requests") view=live_page(replays::list::requests) ssr=Async />
                <Route path=path!("/replays") view=live_page(replays::list::all) ssr=Async />
                <Route path=path!("/replays/new") view=static_page(replays::new::page) ssr=Async />
                <Route path=path!("/replays/:id") view=live_page(replays::page) ssr=Async />
                <Route path=path!("/in-doubt") view=live_page(replays::in_doubt::page) ssr=Async />
                <Route path=path!("/key-lists/new") view=static_page(replays::key_lists::form) ssr=Async />
                <Route path=path!("/key-lists/:id") view=static_page(replays::key_lists::report) ssr=Async />
                <Route path=path!("/queues") view=live_page(queues::page) ssr=Async />
                <Route path=path!("/alerts") view=live_page(alerts::page) ssr=Async />
                <Route path=path!("/failures") view=live_page(failures::page) ssr=Async />
                <Route path=path!("/rules") view=live_page(rules::list::page) ssr=Async />
                <Route path=path!("/rules/new") view=static_page(rules::new::page) ssr=Async />
                <Route path=path!("/suggestions") view=live_page(rules::suggestions::page) ssr=Async />
                <Route path=path!("/fields/new") view=static_page(fields::new::page) ssr=Async />
                <Route path=path!("/audit") view=static_page(audit::page) ssr=Async />
                <Route path=path!("/settings") view=static_page(settings::page) ssr=Async />
            </FlatRoutes>
        </Router>
    }
}
