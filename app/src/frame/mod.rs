//! What surrounds every page: navigation, the rail of queues, search and the account.

mod account;
pub mod demo;
mod rail;

use leptos::prelude::*;
use nixie_domain::{Actor, Problem, on_one_line};
use nixie_engine::Engine;
use nixie_islands::{Live, SearchBox};

pub use self::account::Preferences;
use crate::{
    bulk::task,
    error::{PageError, PageResult},
    queues::all_queues,
    request,
    ui::{page_title, path, query},
};

/// What a page puts into the frame.
pub struct Screen {
    title: String,
    body: AnyView,
}

pub fn screen(title: impl Into<String>, body: impl IntoView + 'static) -> PageResult<Screen> {
    Ok(Screen {
        title: title.into(),
        body: body.into_any(),
    })
}

pub fn redirect(to: &str) -> PageResult<Screen> {
    leptos_axum::redirect(to);
    set_status(303);
    screen("Moved", view! { <a href=to.to_owned()>"Continue"</a> })
}

pub fn live_page<Loading>(load: fn(Engine, Actor) -> Loading) -> impl Fn() -> AnyView + Clone + Send
where
    Loading: Future<Output = PageResult<Screen>> + Send + 'static,
{
    move || page(load, false)
}

pub fn static_page<Loading>(
    load: fn(Engine, Actor) -> Loading,
) -> impl Fn() -> AnyView + Clone + Send
where
    Loading: Future<Output = PageResult<Screen>> + Send + 'static,
{
    move || page(load, true)
}

fn page<Loading>(load: fn(Engine, Actor) -> Loading, is_static: bool) -> AnyView
where
    Loading: Future<Output = PageResult<Screen>> + Send + 'static,
{
    let framed = async move {
        let (engine, actor) = request::caller()?;
        let content = match is_static && request::is_background() {
            true => screen("", view! { <div id="content" data-kept></div> }),
            false => {
                load(engine.clone(), actor.clone())
                    .await
                    .and_then(|Screen { title, body }| {
                        screen(title, view! { <div id="content">{body}</div> })
                    })
            }
        };
        let listens = content.is_ok();
        frame(
            &engine,
            &actor,
            content.unwrap_or_else(error_screen),
            listens,
        )
        .await
    };
    Suspend::new(async move {
        framed
            .await
            .unwrap_or_else(|error| frameless(error_screen(error)))
    })
    .into_any()
}

async fn frame(
    engine: &Engine,
    actor: &Actor,
    screen: Screen,
    listens: bool,
) -> PageResult<AnyView> {
    let queues = all_queues(engine, actor).await?;
    let waiting = engine.replays().waiting(actor).await?;
    let tasks = engine.discards().unfinished_tasks(actor).await?;
    let undelivered = engine
        .alerts()
        .routes(actor)
        .await?
        .iter()
        .map(|route| route.failing)
        .sum();
    let preferences = Preferences::of_request();
    let q = query("q")
        .filter(|_| path() == "/search")
        .map(|q| on_one_line(&q))
        .unwrap_or_default();
    let to = String::from(if actor.is_only_support() {
        "/lookup"
    } else {
        "/search"
    });
    let page = view! {
        {page_title(&screen.title)}
        <div id="app" data-theme=preferences.theme data-keys=preferences.keys>
            <a class="skip" href="#page">"Skip to the page"</a>
            {demo::banner(&actor.name)}
            <div class="frame">
                {rail::rail(actor, &queues, waiting, undelivered)}
                <div class="workspace">
                    <header class="top"><SearchBox q to />{account::menu(actor, preferences)}</header>
                    <main id="page" tabindex="-1">
                        {rail::intake_problems(&queues)}
                        {crate::replays::blockers::notices(actor, &queues)}
                        {task::under_way(tasks)}
                        {screen.body}
                    </main>
                </div>
            </div>
        </div>
        <Live listens />
    };
    Ok(page.into_any())
}

/// A page with no frame.
pub fn frameless(screen: Screen) -> AnyView {
    view! {
        {page_title(&screen.title)}
        <main class="frameless" data-theme=Preferences::of_request().theme>
            {screen.body} {account::sign_out()}
        </main>
        <Live listens=false />
    }
    .into_any()
}

/// Stands in for a page, and gives it its HTTP status.
pub fn error_screen(PageError(problem): PageError) -> Screen {
    set_status(problem.status());
    let (href, link_text) = match problem {
        Problem::Unauthenticated(_) => ("/sign-in", "Sign in"),
        Problem::Unavailable(_) | Problem::Internal => ("", "Try again"),
        _ => ("/", "Go to the inbox"),
    };
    let body = view! {
        <div class="empty" role="alert">
            <h1>{problem.title()}</h1>
            <p>{problem.to_string()}</p>
            <a class="button" href=href>{link_text}</a>
        </div>
    };
    Screen {
        title: problem.title().into(),
        body: body.into_any(),
    }
}

pub fn set_status(status: u16) {
    expect_context::<leptos_axum::ResponseOptions>()
        .set_status(status.try_into().expect("a real status"));
}
