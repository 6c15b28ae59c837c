//! Makes the page match a fresh copy of itself, and leaves alone what a person has done to it.
//!
//! A page marks three things:
//! - `data-kept`: neither copy's content counts, as with a part that the server did not render again.
//! - `data-added`: the browser put it there, so the fresh copy lacks it.
//! - `data-steady`: its rows do not move while someone points at them or has picked one.
//!
//! The browser marks a form that someone has begun with [`BEGUN`]. That form keeps its `once` and its `seen`,
//! so what they then submit is judged by the page that they began on. It marks a field with [`UNSENT`]
//! from when it is changed until its form is next sent.

use std::collections::{HashMap, VecDeque};

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::dom;

pub const IN_USE: &str = "[data-steady]:is(:hover, :focus-within, :has(:checked))";
pub const BEGUN: &str = "data-begun";
pub const UNSENT: &str = "data-unsent";
const BEGUN_STAMP: &str = "[data-begun] :is([name=once], [name=seen])";
/// These attributes hold the browser's own state, so a fresh copy does not change them.
const OWN_ATTRIBUTES: [&str; 4] = ["open", "aria-busy", BEGUN, UNSENT];

/// With `steady`, lists that are in use keep their rows.
pub fn morph(old: &Element, new: &Element, steady: bool) {
    let is_kept = [old, new]
        .iter()
        .any(|copy| copy.has_attribute("data-kept"));
    if is_kept || old.local_name() == "leptos-island" || old.is_equal_node(Some(new)) {
        return;
    }
    if old.matches(BEGUN_STAMP).unwrap_or(false) {
        return;
    }
    copy_attributes(old, new);
    if steady && old.has_attribute("data-steady") && old.matches(IN_USE).unwrap_or(false) {
        update_rows(old, new);
    } else {
        arrange_children(old, new, steady);
    }
}

fn copy_attributes(old: &Element, new: &Element) {
    let names = old.get_attribute_names().concat(&new.get_attribute_names());
    for name in names.iter().filter_map(|name| name.as_string()) {
        let value = new.get_attribute(&name);
        if value != old.get_attribute(&name) && !OWN_ATTRIBUTES.contains(&&*name) {
            _ = match value {
                Some(value) => old.set_attribute(&name, &value),
                None => old.remove_attribute(&name),
            };
        }
    }
}

/// A row that has left the list stays, and is marked.
fn update_rows(old: &Element, new: &Element) {
    for row in dom::nodes(old.child_nodes())
        .iter()
        .filter_map(|row| row.dyn_ref::<Element>())
    {
        match new.children().named_item(&row.id()) {
            Some(fresh) => morph(row, &fresh, true),
            None => _ = row.class_list().add_1("gone"),
        }
    }
}

fn arrange_children(old: &Element, new: &Element, steady: bool) {
    let is_added = |node: &Node| {
        node.dyn_ref::<Element>()
            .is_some_and(|element| element.has_attribute("data-added"))
    };
    let mut spare = HashMap::<_, VecDeque<_>>::new();
    for node in dom::nodes(old.child_nodes())
        .into_iter()
        .filter(|node| !is_added(node))
    {
        spare.entry(identity(&node)).or_default().push_back(node);
    }
    let reuse = |fresh: Node| {
        let Some(node) = spare
            .get_mut(&identity(&fresh))
            .and_then(VecDeque::pop_front)
        else {
            return fresh;
        };
        match node.dyn_ref() {
            Some(element) => morph(element, fresh.unchecked_ref(), steady),
            None if node.node_value() != fresh.node_value() => {
                node.set_node_value(fresh.node_value().as_deref())
            }
            None => {}
        }
        node
    };
    let wanted: Vec<_> = dom::nodes(new.child_nodes())
        .into_iter()
        .map(reuse)
        .collect();
    for node in spare.values().flatten() {
        _ = old.remove_child(node);
    }

    let mut cursor = old.first_child();
    for node in wanted {
        while let Some(added) = cursor.take_if(|node| is_added(node)) {
            cursor = added.next_sibling();
        }
        match cursor.as_ref() == Some(&node) {
            true => cursor = node.next_sibling(),
            false => _ = old.insert_before(&node, cursor.as_ref()),
        }
    }
}

/// Nodes with one identity are paired in order. A form, a button or a fold never turns into another.
fn identity(node: &Node) -> String {
    let mut identity = node.node_name();
    let Some(element) = node.dyn_ref::<Element>() else {
        return identity;
    };
    let label = match &*identity {
        "BUTTON" | "OPTION" => element.get_attribute("value"),
        "DETAILS" => element
            .first_element_child()
            .and_then(|summary| summary.text_content()),
        "DIV" | "P" => element.class_list().item(0),
        "SECTION" => element.get_attribute("aria-label"),
        _ => None,
    };
    let attributes = ["id", "action", "name"].map(|name| element.get_attribute(name));
    identity.extend(attributes.into_iter().chain([label]).flatten());
    identity
}
