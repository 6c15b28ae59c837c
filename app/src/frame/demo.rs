//! Shown only where the server attaches a [`Demo`]. The routes that these forms post to exist only there too.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use nixie_domain::Role;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Demo {
    pub causes: Vec<DemoCause>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DemoCause {
    pub id: String,
    pub problem: String,
    pub remedy: String,
    pub breakage: String,
    pub fixed: bool,
}

#[component]
pub fn Banner(demo: Demo, current: String) -> impl IntoView {
    let location = use_location();
    let next = Signal::derive(move || {
        format!(
            "{}?{}",
            location.pathname.get(),
            location.search.get().trim_start_matches('?')
        )
        .trim_end_matches('?')
        .to_owned()
    });
    let cause = move |cause: DemoCause| {
        let (tone, words, hint) = match cause.fixed {
            true => ("good", cause.breakage, "This works now".into()),
            false => ("bad", cause.remedy, cause.problem),
        };
        view! {
            <form method="post" action="/demo/fix">
                <input type="hidden" name="next" value=next />
                <input type="hidden" name="id" value=cause.id />
                <button class="small" name="fixed" value=(!cause.fixed).to_string() title=hint>
                    <span class=format!("dot {tone}")></span>{words}
                </button>
            </form>
        }
    };
    view! {
        <section class="demo" aria-label="Demo controls">
            <div><strong>"Demo"</strong> "Act as" <RoleButtons next current /></div>
            <div>"The shop" {demo.causes.into_iter().map(cause).collect_view()}</div>
        </section>
    }
}

#[component]
pub fn RoleButtons(
    #[prop(into)] next: Signal<String>,
    #[prop(optional)] current: String,
) -> impl IntoView {
    let button = |role: &Role| {
        let role = role.to_string();
        view! { <button class="small" name="role" value=role.clone() aria-current=(role == current).then_some("true")>{role.clone()}</button> }
    };
    view! {
        <form class="roles" method="post" action="/demo/sign-in">
            <input type="hidden" name="next" value=next />
            {Role::ALL.iter().map(button).collect_view()}
        </form>
    }
}
