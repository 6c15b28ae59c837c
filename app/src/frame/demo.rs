//! Shown only where the server attaches a [`Demo`]. The routes that these forms post to exist only there too.

use leptos::prelude::*;
use nixie_domain::Role;

use crate::{request, ui::hidden};

#[derive(Clone)]
pub struct Demo {
    pub causes: Vec<DemoCause>,
}

#[derive(Clone)]
pub struct DemoCause {
    pub id: &'static str,
    pub problem: &'static str,
    pub remedy: &'static str,
    pub breakage: &'static str,
    pub fixed: bool,
}

pub fn banner(current: &str) -> Option<AnyView> {
    let demo: Demo = request::extension()?;
    let here =
        request::of_request(|request| request.uri.path_and_query().map(ToString::to_string))?;
    let cause = |cause: DemoCause| {
        let (tone, words, hint) = match cause.fixed {
            true => ("good", cause.breakage, "This works now"),
            false => ("bad", cause.remedy, cause.problem),
        };
        view! {
            <form method="post" action="/demo/fix">
                {hidden("next", &here)} {hidden("id", cause.id)}
                <button class="small" name="fixed" value=(!cause.fixed).to_string() title=hint>
                    <span class=format!("dot {tone}")></span>{words}
                </button>
            </form>
        }
    };
    let banner = view! {
        <section class="demo" aria-label="Demo controls">
            <div><strong>"Demo"</strong> {role_buttons(&here, current)}</div>
            <div>{demo.causes.into_iter().map(cause).collect_view()}</div>
        </section>
    };
    Some(banner.into_any())
}

pub fn role_buttons(next: &str, current: &str) -> AnyView {
    let button = |&role: &Role| {
        let role: &str = role.into();
        view! {
            <button
                class="small"
                name="role"
                value=role
                aria-current=(role == current).then_some("true")
            >
                {role}
            </button>
        }
    };
    view! {
        <form class="roles" method="post" action="/demo/sign-in">
            {hidden("next", next)} {Role::PEOPLE.iter().map(button).collect_view()}
        </form>
    }
    .into_any()
}
