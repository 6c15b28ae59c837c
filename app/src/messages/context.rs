//! The holds and the assignee that reach a message through its classes. Each names the class that it was given to.

use leptos::prelude::*;
use nixie_domain::{Class, ClassId, Hold, MessageContext, count};

use crate::ui::notice;

/// For the page of the class whose messages it holds. It names another class that it came from.
pub fn hold_notice(hold: &Hold) -> AnyView {
    let origin = origin_of(hold).map(|class| {
        let held = count(hold.messages, "message");
        (class, format!(", and holds {held} here")).into_any()
    });
    labelled(hold, origin)
}

pub fn holds(context: &MessageContext) -> Vec<AnyView> {
    let own = || class_link(context.class.id, &context.class.title);
    let shown = |hold: &Hold| labelled(hold, Some(origin_of(hold).unwrap_or_else(own)));
    context.holds.iter().map(shown).collect()
}

pub fn assignee(class: &Class) -> AnyView {
    let Some(name) = class.assignee.clone() else {
        return view! { <p class="quiet">"Nobody is assigned to it."</p> }.into_any();
    };
    let given = match &class.assigned_in {
        Some(other) => class_link(other.id, &other.title),
        None => class_link(class.id, &class.title),
    };
    view! { <p><strong>{name}</strong> " is assigned to " {given}</p> }.into_any()
}

fn labelled(hold: &Hold, put_on: Option<AnyView>) -> AnyView {
    let (by, reason) = (format!("On hold by {}: ", hold.by), hold.reason.clone());
    let put_on = put_on.map(|class| view! { <br /> "It was put on " {class} });
    notice("warn", view! { <strong>{by}</strong> {reason} {put_on} })
}

fn origin_of(hold: &Hold) -> Option<AnyView> {
    let title = hold.from_title.as_deref().unwrap_or("another class");
    Some(class_link(hold.from?, title))
}

fn class_link(id: ClassId, title: &str) -> AnyView {
    let title = title.to_owned();
    view! { <a href=format!("/classes/{id}")>{title}</a> }.into_any()
}
