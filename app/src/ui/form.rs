//! Mutations are real forms, so they work before the wasm arrives.

use leptos::prelude::*;
pub use leptos::server_fn::ServerFn;
use nixie_domain::Problem;

use crate::{
    error::{PageError, PageResult},
    request::{FormStamp, extension},
};

/// Whether someone may take an action, or else why not.
pub type Allowed = Result<(), Problem>;

/// Posts to the server function at `to`.
#[component]
pub fn Form(
    to: &'static str,
    #[prop(default = "stack")] class: &'static str,
    children: Children,
) -> impl IntoView {
    view! { <form method="post" action=to class=class>{stamp_fields()}{children()}</form> }
}

/// The fields of the page's [`FormStamp`], which a [`Form`] already includes. There are none before sign-in.
pub fn stamp_fields() -> Option<AnyView> {
    let FormStamp { once, seen } = extension()?;
    Some((hidden("once", once), hidden("seen", seen)).into_any())
}

/// A button that opens a small panel.
#[component]
pub fn Menu(#[prop(into)] label: String, children: Children) -> impl IntoView {
    view! {
        <details class="menu" name="menu">
            <summary class="button">{label}</summary><div class="panel">{children()}</div>
        </details>
    }
}

/// A submit button. If the action is not allowed, it is disabled and shows why.
pub fn submit(words: impl Into<String>, class: &'static str, allowed: &Allowed) -> AnyView {
    view! {
        <div class="actions">
            <button class=class disabled=allowed.is_err()>{words.into()}</button>{refusal(allowed)}
        </div>
    }
    .into_any()
}

/// A submit button for tight spaces, which shows why it is disabled only on hover.
pub fn small_submit(words: &'static str, allowed: &Allowed) -> AnyView {
    let why = allowed.as_ref().err().map(Problem::to_string);
    view! { <button class="small" disabled=allowed.is_err() title=why>{words}</button> }.into_any()
}

/// Why the control beside it is disabled.
pub fn refusal(of: &Allowed) -> Option<AnyView> {
    Some(view! { <span class="refusal">{of.as_ref().err()?.to_string()}</span> }.into_any())
}

/// A link to a form, or the same disabled with its reason.
pub fn action_link(href: String, words: impl Into<String>, allowed: &Allowed) -> AnyView {
    match allowed {
        Ok(()) => view! {
            <div class="actions"><a class="button primary" href=href>{words.into()}</a></div>
        }
        .into_any(),
        Err(_) => submit(words, "primary", allowed),
    }
}

/// The only `<textarea>`. The server would write its children unescaped, so `text` is escaped here.
#[component]
pub fn TextBox(
    label: &'static str,
    name: &'static str,
    #[prop(optional)] text: String,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] required: bool,
    #[prop(optional)] disabled: bool,
    #[prop(optional)] code: bool,
) -> impl IntoView {
    view! {
        <label>
            {label}
            <textarea
                name=name
                rows="2"
                class:code=code
                placeholder=placeholder
                required=required
                disabled=disabled
                inner_html=super::text::escape(&text)
            ></textarea>
        </label>
    }
}

pub fn hidden(name: &str, value: impl ToString) -> AnyView {
    view! { <input type="hidden" name=name.to_owned() value=value.to_string() /> }.into_any()
}

/// Carries parameters through a form that is sent by GET.
pub fn hidden_parameters(parameters: Vec<(&str, Option<String>)>) -> Vec<AnyView> {
    parameters
        .into_iter()
        .filter_map(|(name, value)| Some(hidden(name, value?)))
        .collect()
}

/// Carries a value through a form, for [`from_json`] to read.
pub fn hidden_json(name: &str, value: &impl serde::Serialize) -> AnyView {
    hidden(
        name,
        serde_json::to_string(value).expect("a wire type encodes"),
    )
}

pub fn from_json<T: serde::de::DeserializeOwned>(field: &str) -> PageResult<T> {
    serde_json::from_str(field)
        .map_err(|error| PageError::from_server_fn_error(ServerFnErrorErr::Args(error.to_string())))
}

/// Each choice is a value and its label.
pub fn options(
    choices: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    chosen: Option<&str>,
) -> Vec<AnyView> {
    let option = |(value, words): (String, String)| {
        let selected = chosen == Some(&value);
        view! { <option value=value selected=selected>{words}</option> }.into_any()
    };
    choices
        .into_iter()
        .map(|(value, words)| option((value.to_string(), words.to_string())))
        .collect()
}

pub fn new_password(label: &'static str) -> AnyView {
    view! {
        <label>
            {label}
            <input
                type="password"
                name="password"
                autocomplete="new-password"
                placeholder="At least 8 characters"
                required
            />
        </label>
    }
    .into_any()
}
