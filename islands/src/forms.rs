//! Sends a form without leaving its page, so that what was typed survives a refusal.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::{ev, prelude::*, task::spawn_local};
use nixie_domain::{FormReply, Problem};
use wasm_bindgen::JsCast;
use web_sys::{
    Element, FormData, HtmlElement, HtmlFormElement, SubmitEvent, UrlSearchParams, js_sys::Math,
};

use crate::{
    dom,
    live::Page,
    morph::{BEGUN, UNSENT, morph},
};

const TYPING_PAUSE: Duration = Duration::from_millis(300);
const NO_ANSWER: &str = "Nixie did not answer. Check your connection, and look at the page again before you repeat an action.";

pub fn enhance(page: Page) {
    window_event_listener(ev::submit, move |event| _ = submit(page, &event));
    let typed = StoredValue::new(0_u32);
    window_event_listener(ev::input, move |event| {
        _ = dom::closest_to_target(&event, "form").map(|form| form.set_attribute(BEGUN, ""));
        _ = dom::closest_to_target(&event, "form [name]")
            .map(|field| field.set_attribute(UNSENT, ""));
        let Some(form) = dom::closest_to_target(&event, "form [data-previewed]")
            .and_then(|field| dom::closest(&field, "form"))
        else {
            return;
        };
        let turn = typed.get_value() + 1;
        typed.set_value(turn);
        let is_latest = move || typed.get_value() == turn;
        set_timeout(
            move || {
                if is_latest() {
                    spawn_local(async move { _ = preview(form.unchecked_into(), is_latest).await })
                }
            },
            TYPING_PAUSE,
        );
    });
}

async fn post(action: &str, fields: UrlSearchParams) -> Result<FormReply, Problem> {
    let reply = async {
        let response = Request::post(action).body(fields).ok()?.send().await.ok()?;
        let text = response.text().await.ok()?;
        Some(match response.ok() {
            true => Ok(serde_json::from_str(&text).ok()?),
            false => Err(serde_json::from_str(&text).ok()?),
        })
    };
    reply
        .await
        .unwrap_or_else(|| Err(Problem::Unavailable(NO_ANSWER.into())))
}

fn fields(form: &HtmlFormElement) -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(form).ok()?.into())
        .ok()
}

fn submit(page: Page, event: &SubmitEvent) -> Option<()> {
    let form: HtmlFormElement =
        dom::closest_to_target(event, "form[action^='/forms/']")?.unchecked_into();
    let (button, fields) = (event.submitter()?, fields(&form)?);
    event.prevent_default();
    // Disabling the button against a second click would drop the focus.
    if button.has_attribute("aria-busy") {
        return None;
    }
    if let Some((name, value)) = button
        .get_attribute("name")
        .zip(button.get_attribute("value"))
    {
        fields.append(&name, &value);
    }
    let action = button
        .get_attribute("formaction")
        .or(form.get_attribute("action"))?;
    button.set_attribute("aria-busy", "true").ok()?;
    // The form keeps its `once` from here on, so that a retry after a lost response counts as a repeat.
    form.set_attribute(BEGUN, "").ok()?;
    for field in unsent_fields(&form) {
        _ = field.remove_attribute(UNSENT);
    }
    remove_refusal(&form);
    spawn_local(async move {
        match post(&action, fields).await {
            Ok(FormReply::GoTo(url)) => _ = window().location().assign(&url),
            Ok(FormReply::Show(html)) => {
                renew_stamp(&form);
                // The reply is about what was sent, so a form that has changed since is still ahead of it.
                if !unsent_fields(&form).is_empty() {
                    _ = form.set_attribute(BEGUN, "");
                }
                show(&html);
            }
            // A conflict means that the page is out of date.
            Err(Problem::Conflict(why)) => {
                renew_stamp(&form);
                page.refresh().await;
                // The refreshed page was rendered without what was typed, so its preview is redone.
                preview(form, || true).await;
                show_refusal(&button, &why);
            }
            Ok(FormReply::Done) => {
                renew_stamp(&form);
                clear_what_was_sent(&form);
                page.refresh().await;
            }
            Err(problem) => _ = show_refusal(&button, &problem.to_string()),
        }
        _ = button.remove_attribute("aria-busy");
    });
    Some(())
}

fn unsent_fields(form: &HtmlFormElement) -> Vec<HtmlElement> {
    dom::all_inside(form, &format!("[{UNSENT}]"))
}

/// Resets the form and closes its fold, but spares what was typed while it was being saved.
fn clear_what_was_sent(form: &HtmlFormElement) {
    let unsent = unsent_fields(form);
    // A field that names no form is passed over by the reset, so it also keeps its caret and its undo history.
    for field in &unsent {
        _ = field.set_attribute("form", "");
    }
    form.reset();
    for field in &unsent {
        _ = field.remove_attribute("form");
    }
    if unsent.is_empty() {
        _ = dom::closest(form, "details").map(|fold| close(&fold));
    }
}

/// Gives the form a new `once`, and lets the next refresh update its `seen`.
fn renew_stamp(form: &HtmlFormElement) -> Option<()> {
    form.remove_attribute(BEGUN).ok()?;
    let once = (Math::random() * 1e15) as u64;
    dom::inside(form, "[name=once]")?
        .set_attribute("value", &once.to_string())
        .ok()
}

/// Makes the same request as the form's preview button.
async fn preview(form: HtmlFormElement, is_latest: impl Fn() -> bool) -> Option<()> {
    let button = dom::inside(&form, "[data-preview]")?;
    let reply = post(&button.get_attribute("formaction")?, fields(&form)?).await;
    is_latest().then(|| remove_refusal(&form))?;
    match reply {
        Ok(FormReply::Show(html)) => show(&html),
        Err(problem) => show_refusal(&button, &problem.to_string()),
        Ok(_) => None,
    }
}

fn show(html: &str) -> Option<()> {
    for fresh in dom::nodes(dom::parse(html)?.child_nodes())
        .iter()
        .filter_map(|node| node.dyn_ref::<Element>())
    {
        let old = document().get_element_by_id(&fresh.id())?;
        match fresh.has_attribute("data-kept") {
            true => old.replace_with_with_node_1(fresh).ok()?,
            false => morph(&old, fresh, false),
        }
    }
    Some(())
}

fn show_refusal(button: &HtmlElement, why: &str) -> Option<()> {
    let notice =
        dom::parse(r#"<p class="notice bad" role="alert" data-added>"#)?.first_element_child()?;
    notice.set_text_content(Some(why));
    if !button.is_connected() {
        dom::first("#page")?.prepend_with_node_1(&notice).ok()?;
        notice.scroll_into_view_with_bool(false);
        return Some(());
    }
    let anchor = dom::closest(button, ".controls").or(dom::closest(button, "form .actions"));
    anchor
        .as_ref()
        .unwrap_or(button)
        .before_with_node_1(&notice)
        .ok()
}

fn remove_refusal(form: &HtmlFormElement) {
    let of_removed_form = dom::first("#page > [data-added]");
    dom::inside(form, "[data-added]")
        .into_iter()
        .chain(of_removed_form)
        .for_each(|notice| notice.remove());
}

/// The focus goes to its summary, which stays in view.
pub fn close(fold: &HtmlElement) -> Option<()> {
    if fold.matches(":focus-within").ok()? {
        dom::inside(fold, "summary")?.focus().ok()?;
    }
    fold.remove_attribute("open").ok()
}
