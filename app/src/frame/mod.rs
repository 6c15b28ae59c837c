//! What surrounds every page: navigation, the rail of queues, search and the account.

pub mod demo;
mod rail;

use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use leptos_router::{
    components::{Form, Outlet},
    hooks::use_location,
};
use nixie_domain::{Action, Actor, Queue, Role, number};
use serde::{Deserialize, Serialize};

use self::demo::{Banner, Demo};
use crate::{
    error::Answer,
    ui::{Brand, Changes, query},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Desk {
    actor: Actor,
    queues: Vec<Queue>,
    /// How many replays wait for an approval, and for a review.
    waiting: (i64, i64),
    demo: Option<Demo>,
}

#[server(prefix = "/forms", endpoint = "desk", input = Json)]
async fn load_desk() -> Answer<Desk> {
    let (engine, actor) = crate::request::asker()?;
    Ok(Desk {
        demo: crate::request::attached(),
        queues: engine
            .queues(
                &actor,
                &nixie_domain::Paging::new(nixie_domain::MAX_PAGE_SIZE, None),
            )
            .await?
            .items,
        waiting: engine.waiting_replays(&actor).await?,
        actor,
    })
}

#[component]
pub fn Frame() -> impl IntoView {
    let (changes, path) = (expect_context::<Changes>(), use_location().pathname);
    let desk = Resource::new(move || (changes.get(), path.get()), |_| load_desk());
    changes.poll(Duration::from_secs(5), || true);
    // A page says for itself why it cannot load, so these stay empty.
    let part = move |show: fn(Desk) -> AnyView| view! { <Transition>{move || desk.get()?.ok().map(show)}</Transition> };
    let q = query("q");
    view! {
        <a class="skip" href="#page">"Skip to the page"</a>
        {part(|desk| desk.demo.map(|demo| view! { <Banner demo current=desk.actor.name /> }).into_any())}
        <div class="frame">
            <aside class="rail">
                <Brand />
                {part(|desk| view! { <Sections desk=desk.clone() /> <rail::Queues queues=desk.queues /> }.into_any())}
            </aside>
            <div class="desk">
                <header class="top">
                    <Form action="/search" attr:role="search">
                        <input type="search" name="q" aria-label="Search messages" placeholder="Search by order id, message id or any word" value=q prop:value=move || q.get().unwrap_or_default() />
                    </Form>
                    {part(|desk| view! { <Account actor=desk.actor /> }.into_any())}
                </header>
                <main id="page">
                    {part(|desk| view! { <rail::IntakeProblems queues=desk.queues /> }.into_any())}
                    <Outlet />
                </main>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Sections(desk: Desk) -> impl IntoView {
    let path = use_location().pathname;
    let current = move |is: fn(&str) -> bool| move || is(&path.read()).then_some("page");
    let badge = |count: i64, tone: &str, title: &'static str| {
        (count > 0).then(
            || view! { <span class=format!("badge {tone}") title=title>{number(count)}</span> },
        )
    };
    let (pending, unreviewed) = (
        badge(desk.waiting.0, "warn", "Awaiting approval"),
        badge(desk.waiting.1, "bad", "Awaiting review"),
    );
    let unreviewed = unreviewed
        .map(|count| view! { <a href="/replays?state=unreviewed">"Break glass " {count}</a> });
    let in_doubt = badge(
        desk.queues.iter().map(|queue| queue.counts.in_doubt).sum(),
        "warn",
        "Awaiting a person's word",
    );
    let audit = match desk.actor.may(Action::ReadAudit) {
        Ok(()) => view! { <a href="/audit" aria-current=current(|path| path == "/audit")>"Audit trail"</a> }.into_any(),
        Err(why) => view! { <a role="link" aria-disabled="true" title=why.to_string()>"Audit trail"</a> }.into_any(),
    };
    view! {
        <nav aria-label="Sections">
            <a href="/" aria-current=current(|path| path == "/" || path.starts_with("/classes") || path.starts_with("/rules"))>"Inbox"</a>
            <a href="/replays" aria-current=current(|path| path.starts_with("/replays"))>"Replays " {pending}</a>
            {unreviewed}
            <a href="/in-doubt" aria-current=current(|path| path == "/in-doubt")>"In doubt " {in_doubt}</a>
            <a href="/failures" aria-current=current(|path| path == "/failures")>"Failure logs"</a>
            {audit}
        </nav>
    }
}

#[component]
fn Account(actor: Actor) -> impl IntoView {
    let roles: Vec<_> = actor.roles.iter().map(Role::to_string).collect();
    view! {
        <form class="account" method="post" action="/sign-out">
            <span title=format!("Roles: {}", roles.join(", "))>{actor.name}</span>
            <button class="small">"Sign out"</button>
        </form>
    }
}
