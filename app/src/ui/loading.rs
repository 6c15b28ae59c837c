use std::time::Duration;

use leptos::prelude::*;
use nixie_domain::Problem;

use super::PageTitle;
use crate::error::{Answer, PageError};

/// Counts up whenever what a page shows may have changed. Resources reload when it does.
#[derive(Clone, Copy, Default)]
pub struct Changes(RwSignal<u32>);

impl Changes {
    pub fn get(self) -> u32 {
        self.0.get()
    }

    pub fn announce(self) {
        self.0.update(|count| *count += 1);
    }

    /// Reloads the page's data for as long as the calling component is shown and `wanted`.
    pub fn poll(self, every: Duration, wanted: impl Fn() -> bool + Copy + 'static) {
        Effect::new(move || {
            let tick = move || {
                if !document().hidden() && wanted() {
                    self.announce();
                }
            };
            let timer = set_interval_with_handle(tick, every).ok();
            on_cleanup(move || timer.iter().for_each(|timer| timer.clear()));
        });
    }
}

/// Shows a resource, or why it could not be loaded. A reload updates the elements in place.
pub fn loaded<T, V>(
    resource: Resource<Answer<T>>,
    show: impl Fn(T) -> V + Clone + Send + Sync + 'static,
) -> AnyView
where
    T: Clone + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let last = StoredValue::new(None);
    let answer = move || {
        let (problem, data) = match resource.get()? {
            Ok(data) => (None, Some(data)),
            // What was typed into the page must outlast an outage or the end of a session.
            Err(PageError(problem @ (Problem::Unavailable(_) | Problem::Unauthenticated(_)))) => {
                (Some(problem), last.get_value())
            }
            Err(PageError(problem)) => (Some(problem), None),
        };
        last.set_value(data.clone());
        let problem = problem.map(|problem| match data {
            Some(_) => view! { <Stale problem /> }.into_any(),
            None => view! { <Trouble problem /> }.into_any(),
        });
        Some((problem, data.map(|data| show(data).into_any())))
    };
    view! { <Transition fallback=|| view! { <p class="loading">"Loading…"</p> }>{answer}</Transition> }.into_any()
}

#[component]
fn Stale(problem: Problem) -> impl IntoView {
    let sign_in = matches!(problem, Problem::Unauthenticated(_))
        .then(|| view! { " " <a href="/sign-in" target="_blank">"Sign in in a new tab"</a> });
    view! { <p class="notice warn" role="alert"><strong>"This page is out of date. "</strong>{problem.to_string()} {sign_in}</p> }
}

/// Stands in for a whole page, and gives it its HTTP status.
#[component]
pub fn Trouble(problem: Problem) -> impl IntoView {
    #[cfg(feature = "ssr")]
    if let (Some(response), Ok(status)) = (
        use_context::<leptos_axum::ResponseOptions>(),
        problem.status().try_into(),
    ) {
        response.set_status(status);
    }
    let (href, way_out) = match problem {
        Problem::Unauthenticated(_) => ("/sign-in", "Sign in"),
        Problem::Unavailable(_) | Problem::Internal => ("", "Try again"),
        _ => ("/", "Go to the inbox"),
    };
    view! {
        <PageTitle text=problem.title() />
        <div class="empty" role="alert">
            <h1>{problem.title()}</h1>
            <p>{problem.to_string()}</p>
            <a class="button" href=href rel="external">{way_out}</a>
        </div>
    }
}
