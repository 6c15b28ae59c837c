//! The two forms of a message whose original Nixie cannot tell, side by side.

use leptos::prelude::*;
use nixie_domain::{Forms, SendMode, indent_json};

use crate::ui::{Card, truncate, verbatim};

const SHOWN_BYTES: usize = 8 << 10;

/// `heading` goes above each form.
fn side_by_side(forms: &Forms, heading: impl Fn(SendMode, &'static str) -> AnyView) -> AnyView {
    let side = |send: SendMode, name: &'static str, body: &str, note: Option<String>| {
        let laid_out = indent_json(body).unwrap_or_else(|| body.into());
        let (heading, text) = (heading(send, name), truncate(&laid_out, SHOWN_BYTES));
        let note = note.map(|words| view! { <p class="quiet">{words}</p> });
        view! {
            <div role="group" aria-label=name>
                <div class="stack">{heading} {verbatim(text)} {note}</div>
            </div>
        }
        .into_any()
    };
    let whole = side(SendMode::Verbatim, Forms::WHOLE, &forms.whole, None);
    let note = forms.attributes_in_words();
    let inner = side(SendMode::Original, Forms::INNER, &forms.inner, note);
    let id = forms.message;
    view! {
        <div class="fields">{whole} {inner}</div>
        <p class="quiet">
            "The example is " <a href=format!("/messages/{id}")>{format!("message {id}")}</a> "."
        </p>
    }
    .into_any()
}

/// `chosen` is the form's `send`. AWS's own redrive cannot send the part inside.
pub fn choice(forms: &Forms, chosen: &str, is_native: bool) -> AnyView {
    let sides = side_by_side(forms, |send, name| {
        let value = send.to_string();
        let (is_chosen, is_out) = (value == chosen, is_native && send == SendMode::Original);
        view! {
            <label class="tick">
                <input type="radio" name="form[send]" value=value checked=is_chosen disabled=is_out required />
                {name}
            </label>
        }
        .into_any()
    });
    view! { <h3>"Which does the consumer expect?"</h3> {sides} }.into_any()
}

/// For the approver.
pub fn card(forms: &Forms, chosen: SendMode) -> AnyView {
    let sides = side_by_side(forms, |send, name| {
        let mark = if send == chosen { "chosen" } else { "not sent" };
        view! { <h3>{format!("{name}: {mark}")}</h3> }.into_any()
    });
    view! { <Card title="The requester's choice">{sides}</Card> }.into_any()
}
