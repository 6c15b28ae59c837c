//! The single keys, none of which changes anything, and the clicks that go with them.

use leptos::{ev, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlTextAreaElement, KeyboardEvent, MouseEvent};

use crate::{dom, forms, live::Page};

const ROWS: &str = "main .subject";
const OPEN_MENU: &str = "details.menu[open]";
const TYPING: &str = "textarea, select, input:not([type=checkbox], [type=radio])";

pub fn bind(page: Page) {
    window_event_listener(ev::keydown, |event| {
        if press(&event).is_some() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::click, move |event| _ = click(page, &event));
}

/// None if the key is left to the browser.
fn press(event: &KeyboardEvent) -> Option<()> {
    if event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || event.default_prevented()
        || event.is_composing()
    {
        return None;
    }
    let typing = dom::closest_to_target(event, TYPING);
    if event.key() == "Escape" {
        return escape(typing);
    }
    dom::first("#app[data-keys]").filter(|_| typing.is_none())?;
    match &*event.key() {
        "j" => step(1),
        "k" => step(-1),
        "x" => dom::first("main tr:focus-within [type=checkbox]").map(|tick| tick.click()),
        "/" => dom::first("#search")?.focus().ok(),
        "?" => dom::first("[popovertarget=help]").map(|button| button.click()),
        _ => None,
    }
}

/// Closes the innermost thing that is open, or else goes back a page.
fn escape(typing: Option<HtmlElement>) -> Option<()> {
    if dom::first(":popover-open").is_some() {
        None
    } else if let Some(menu) = dom::first(OPEN_MENU) {
        forms::close(&menu)
    } else if let Some(field) = typing {
        field.blur().ok()
    } else if let Some(close) = dom::first("#close-preview") {
        close.click();
        Some(())
    } else if has_unsent_text() {
        // Going back would lose what was typed.
        None
    } else {
        window().history().ok()?.back().ok()
    }
}

fn has_unsent_text() -> bool {
    dom::all("textarea").iter().any(|field| {
        let field: &HtmlTextAreaElement = field.unchecked_ref();
        Ok(field.value()) != field.default_value()
    })
}

/// An open preview follows the focus.
fn step(by: isize) -> Option<()> {
    let rows = dom::all(ROWS);
    let current = rows
        .iter()
        .position(|row| dom::closest(row, "tr:focus-within").is_some());
    let row = rows.get(current.map_or(Some(0), |current| current.checked_add_signed(by))?)?;
    row.focus().ok()?;
    if dom::first("#close-preview").is_some() {
        dom::inside(&*dom::closest(row, "tr")?, "[data-switch]")?.click();
    }
    Some(())
}

fn click(page: Page, event: &MouseEvent) -> Option<()> {
    let inside_menu = dom::closest_to_target(event, OPEN_MENU);
    if let Some(menu) = dom::first(OPEN_MENU).filter(|menu| Some(menu) != inside_menu.as_ref()) {
        forms::close(&menu);
    }
    let link = dom::closest_to_target(event, "a[data-switch]")
        .filter(|_| !event.ctrl_key() && !event.meta_key() && !event.shift_key())?;
    event.prevent_default();
    page.switch_to(&link.get_attribute("href")?);
    Some(())
}
