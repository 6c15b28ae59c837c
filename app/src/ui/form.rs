//! Mutations are real forms, so they work before the wasm arrives.

use leptos::{html, prelude::*, server_fn::ServerFn, web_sys::HtmlFormElement};
use nixie_domain::Problem;

use super::Changes;
use crate::error::{Answer, PageError};

/// A form's action. It belongs to the page, so that it outlives each reload of the page's data.
pub struct Mutation<S: ServerFn<Error = PageError, Output = ()> + 'static> {
    pub action: ServerAction<S>,
    pub form: NodeRef<html::Form>,
}

impl<S: ServerFn<Error = PageError, Output = ()>> Copy for Mutation<S> {}

impl<S: ServerFn<Error = PageError, Output = ()>> Clone for Mutation<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ServerFn<Error = PageError, Output = ()> + Clone + Send + Sync> Mutation<S> {
    /// Success clears the form and reloads the page's data. Failure keeps what was typed.
    pub fn new() -> Self {
        let (action, form) = (ServerAction::<S>::new(), NodeRef::<html::Form>::new());
        let changes = expect_context::<Changes>();
        Effect::new(move || {
            if let Some(Ok(())) = action.value().get() {
                form.get_untracked().as_ref().map(HtmlFormElement::reset);
                changes.announce();
            }
        });
        Self { action, form }
    }

    pub fn outcome(self) -> AnyView {
        view! { <Outcome of=self.action.value().into() /> }.into_any()
    }

    pub fn button(
        self,
        words: impl Into<String>,
        class: &'static str,
        allowed: Result<(), Problem>,
    ) -> AnyView {
        let (pending, refused) = (self.action.pending(), allowed.is_err());
        view! {
            <div class="actions">
                <button class=class disabled=refused aria-busy=move || pending.get().to_string() on:click=once(pending)>{words.into()}</button>
                <Refusal of=allowed />
            </div>
        }
        .into_any()
    }
}

#[component]
pub fn Outcome(of: Signal<Option<Answer<()>>>) -> impl IntoView {
    move || {
        of.get()?.err().map(|PageError(problem)| view! { <p class="notice bad" role="alert">{problem.to_string()}</p> })
    }
}

/// Why the control beside it is disabled.
#[component]
pub fn Refusal(of: Result<(), Problem>) -> impl IntoView {
    of.err()
        .map(|problem| view! { <span class="refusal">{problem.to_string()}</span> })
}

/// A link to a form, or the same disabled with its reason.
#[component]
pub fn ActionLink(
    href: String,
    #[prop(into)] words: String,
    allowed: Result<(), Problem>,
) -> impl IntoView {
    let control = match allowed {
        Ok(()) => view! { <a class="button primary" href=href>{words}</a> }.into_any(),
        Err(_) => view! { <button class="primary" disabled>{words}</button> }.into_any(),
    };
    view! { <div class="actions">{control} <Refusal of=allowed /></div> }
}

/// The only `<textarea>`. The server would write its children unescaped, so `text` is escaped here.
#[component]
pub fn TextBox(
    label: &'static str,
    name: &'static str,
    #[prop(optional)] text: String,
    #[prop(optional)] placeholder: &'static str,
    #[prop(optional)] required: bool,
    #[prop(optional)] disabled: bool,
    #[prop(optional)] code: bool,
) -> impl IntoView {
    view! {
        <label>
            {label}
            <textarea name=name rows="2" class:code=code placeholder=placeholder required=required disabled=disabled inner_html=super::escape(&text)></textarea>
        </label>
    }
}

/// Carries a value through a form as JSON, for [`hidden`] to read.
#[component]
pub fn Hidden<T: serde::Serialize>(name: &'static str, value: T) -> impl IntoView {
    view! { <input type="hidden" name=name value=serde_json::to_string(&value).ok() /> }
}

#[cfg(feature = "ssr")]
pub fn hidden<T: serde::de::DeserializeOwned>(field: &str) -> Answer<T> {
    serde_json::from_str(field)
        .map_err(|error| PageError::from_server_fn_error(ServerFnErrorErr::Args(error.to_string())))
}

/// Stops a second click while the first is on its way. Disabling the button would drop the focus.
pub fn once(pending: Memo<bool>) -> impl Fn(leptos::ev::MouseEvent) {
    move |click| {
        if pending.get_untracked() {
            click.prevent_default();
        }
    }
}
