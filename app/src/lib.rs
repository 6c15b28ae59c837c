//! Everything a person sees, rendered on the server. A page or a server function only translates and calls the engine.
#![recursion_limit = "256"]

mod alerts;
mod audit;
mod bulk;
mod classes;
mod error;
mod failures;
mod frame;
mod inbox;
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

use self::frame::{live, still};
pub use self::{
    audit::evidence_summary,
    frame::demo::{Demo, DemoCause},
};

/// A `live` page follows changes. Of a `still` one, only the frame does.
#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    view! {
        <Router>
            <FlatRoutes fallback=|| ()>
                <Route path=path!("/sign-in") view=sign_in::page ssr=Async />
                <Route path=path!("") view=live(inbox::page) ssr=Async />
                <Route path=path!("/classes/:id") view=live(classes::page) ssr=Async />
                <Route path=path!("/messages/:id") view=live(messages::page) ssr=Async />
                <Route path=path!("/search") view=still(search::page) ssr=Async />
                <Route path=path!("/compare") view=still(messages::compare::page) ssr=Async />
                <Route path=path!("/affected") view=still(bulk::affected::page) ssr=Async />
                <Route path=path!("/bulk/:id") view=still(bulk::confirm::page) ssr=Async />
                <Route path=path!("/tasks/:id") view=live(bulk::task::page) ssr=Async />
                <Route path=path!("/approvals") view=live(replays::list::approvals) ssr=Async />
                <Route path=path!("/requests") view=live(replays::list::requests) ssr=Async />
                <Route path=path!("/replays") view=live(replays::list::all) ssr=Async />
                <Route path=path!("/replays/new") view=still(replays::new::page) ssr=Async />
                <Route path=path!("/replays/:id") view=live(replays::page) ssr=Async />
                <Route path=path!("/in-doubt") view=live(replays::doubts::page) ssr=Async />
                <Route path=path!("/key-lists/new") view=still(replays::applied::form) ssr=Async />
                <Route path=path!("/key-lists/:id") view=still(replays::applied::report) ssr=Async />
                <Route path=path!("/queues") view=live(queues::page) ssr=Async />
                <Route path=path!("/alerts") view=live(alerts::page) ssr=Async />
                <Route path=path!("/failures") view=live(failures::page) ssr=Async />
                <Route path=path!("/rules") view=live(rules::list::page) ssr=Async />
                <Route path=path!("/rules/new") view=still(rules::new::page) ssr=Async />
                <Route path=path!("/audit") view=still(audit::page) ssr=Async />
                <Route path=path!("/settings") view=still(settings::page) ssr=Async />
            </FlatRoutes>
        </Router>
    }
}
