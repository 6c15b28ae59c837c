//! Everything a person sees. A server function only translates and calls the engine.
#![recursion_limit = "256"]

mod audit;
mod error;
mod failures;
mod frame;
mod inbox;
mod messages;
mod replays;
#[cfg(feature = "ssr")]
pub mod request;
mod rules;
mod sign_in;
mod ui;

use leptos::prelude::*;
use leptos_router::{
    SsrMode::Async,
    components::{ParentRoute, Route, Router, Routes},
    path,
};
use nixie_domain::Problem;

pub use self::frame::demo::{Demo, DemoCause};

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    ui::Clock::start();
    provide_context(ui::Changes::default());
    let missing = || {
        let problem = Problem::NotFound("Nixie has no page at this address.".into());
        view! { <main class="alone"><ui::Trouble problem /></main> }
    };
    view! {
        <Router>
            <Routes fallback=missing>
                <Route path=path!("/sign-in") view=sign_in::SignInPage ssr=Async />
                <ParentRoute path=path!("") view=frame::Frame ssr=Async>
                    <Route path=path!("") view=inbox::InboxPage ssr=Async />
                    <Route path=path!("/classes/:id") view=inbox::ClassPage ssr=Async />
                    <Route path=path!("/messages/:id") view=messages::MessagePage ssr=Async />
                    <Route path=path!("/failures") view=failures::FailuresPage ssr=Async />
                    <Route path=path!("/rules") view=rules::RulesPage ssr=Async />
                    <Route path=path!("/rules/new") view=rules::NewRulePage ssr=Async />
                    <Route path=path!("/search") view=messages::SearchPage ssr=Async />
                    <Route path=path!("/replays") view=replays::ReplaysPage ssr=Async />
                    <Route path=path!("/replays/new") view=replays::NewReplayPage ssr=Async />
                    <Route path=path!("/replays/:id") view=replays::ReplayPage ssr=Async />
                    <Route path=path!("/in-doubt") view=replays::DoubtsPage ssr=Async />
                    <Route path=path!("/key-lists/new") view=replays::NewKeyListPage ssr=Async />
                    <Route path=path!("/key-lists/:id") view=replays::KeyListPage ssr=Async />
                    <Route path=path!("/audit") view=audit::AuditPage ssr=Async />
                </ParentRoute>
            </Routes>
        </Router>
    }
}
