//! Sends a form without leaving its page, so that a refusal costs nothing that was typed.
//!
//! A server function answers with nothing, a redirect, a [`Problem`], or HTML. Each element of
//! that HTML updates the one that has its id.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::{ev, prelude::*, task::spawn_local};
use nixie_domain::Problem;
use wasm_bindgen::JsCast;
use web_sys::{Element, FormData, HtmlElement, HtmlFormElement, SubmitEvent, UrlSearchParams};

use crate::{dom, live::Page, morph::morph};

const TYPING_PAUSE: Duration = Duration::from_millis(300);
const NO_ANSWER: &str = "Nixie did not answer. Check your connection, and look at the page again before you repeat an action.";

enum Reply {
    Done,
    Go(String),
    Text(String),
}

pub fn enhance(page: Page) {
    window_event_listener(ev::submit, move |event| _ = submit(page, &event));
    let typed = StoredValue::new(0_u32);
    window_event_listener(ev::input, move |event| {
        let Some(form) = dom::around_target(&event, "form [data-previewed]")
            .and_then(|field| dom::around(&field, "form"))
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

async fn post(action: &str, fields: UrlSearchParams) -> Result<Reply, String> {
    let answer = async {
        let response = Request::post(action).body(fields).ok()?.send().await.ok()?;
        let text = response.text().await.ok()?;
        if !response.ok() {
            return Some(Err(serde_json::from_str::<Problem>(&text)
                .ok()?
                .to_string()));
        }
        let content = serde_json::from_str(&text).map_or(Reply::Done, Reply::Text);
        Some(Ok(response
            .headers()
            .get("location")
            .map_or(content, Reply::Go)))
    };
    answer.await.unwrap_or_else(|| Err(NO_ANSWER.into()))
}

fn fields(form: &HtmlFormElement) -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(form).ok()?.into())
        .ok()
}

fn submit(page: Page, event: &SubmitEvent) -> Option<()> {
    let form: HtmlFormElement =
        dom::around_target(event, "form[action^='/forms/']")?.unchecked_into();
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
    forget_refusal(&form);
    spawn_local(async move {
        match post(&action, fields).await {
            Ok(Reply::Go(url)) => _ = window().location().assign(&url),
            Ok(Reply::Text(html)) => _ = show(&html),
            Ok(Reply::Done) => {
                form.reset();
                _ = dom::around(&form, "details").map(|fold| close(&fold));
                page.refresh().await;
            }
            Err(why) => _ = show_refusal(&button, &why),
        }
        _ = button.remove_attribute("aria-busy");
    });
    Some(())
}

/// Asks what the form's preview button would, as the fields change.
async fn preview(form: HtmlFormElement, is_latest: impl Fn() -> bool) -> Option<()> {
    let button = dom::inside(&form, "[formaction]")?;
    let reply = post(&button.get_attribute("formaction")?, fields(&form)?).await;
    is_latest().then(|| forget_refusal(&form))?;
    match reply {
        Ok(Reply::Text(html)) => show(&html),
        Err(why) => show_refusal(&button, &why),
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
    let place = dom::around(button, ".controls").or(dom::around(button, "form .actions"));
    place
        .as_ref()
        .unwrap_or(button)
        .before_with_node_1(&notice)
        .ok()
}

fn forget_refusal(form: &HtmlFormElement) {
    dom::inside(form, "[data-added]")
        .iter()
        .for_each(|notice| notice.remove());
}

/// The focus goes to its summary, which stays in view.
pub fn close(fold: &HtmlElement) -> Option<()> {
    if fold.matches(":focus-within").ok()? {
        dom::inside(fold, "summary")?.focus().ok()?;
    }
    fold.remove_attribute("open").ok()
}
