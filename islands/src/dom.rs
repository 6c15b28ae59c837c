use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{DomParser, Element, Event, HtmlElement, Node, NodeList, SupportedType};

pub fn nodes(list: NodeList) -> Vec<Node> {
    (0..list.length())
        .filter_map(|index| list.item(index))
        .collect()
}

pub fn all(selector: &str) -> Vec<HtmlElement> {
    let root = document().document_element();
    root.map_or(vec![], |root| all_inside(&root, selector))
}

pub fn all_inside(parent: &Element, selector: &str) -> Vec<HtmlElement> {
    let found = parent.query_selector_all(selector).map(nodes);
    found
        .into_iter()
        .flatten()
        .map(JsCast::unchecked_into)
        .collect()
}

pub fn first(selector: &str) -> Option<HtmlElement> {
    inside(&document().document_element()?, selector)
}

pub fn inside(parent: &Element, selector: &str) -> Option<HtmlElement> {
    Some(parent.query_selector(selector).ok()??.unchecked_into())
}

/// The element itself, or its nearest ancestor.
pub fn closest(element: &Element, selector: &str) -> Option<HtmlElement> {
    Some(element.closest(selector).ok()??.unchecked_into())
}

pub fn closest_to_target(event: &Event, selector: &str) -> Option<HtmlElement> {
    closest(event.target()?.dyn_ref()?, selector)
}

/// The body of a page, or of one that holds a fragment. Its scripts do not run.
pub fn parse(html: &str) -> Option<HtmlElement> {
    DomParser::new()
        .ok()?
        .parse_from_string(html, SupportedType::TextHtml)
        .ok()?
        .body()
}
