//! A payload's tree in which a field can be picked. Its radio buttons are one stop for the keyboard.

use leptos::prelude::*;
use nixie_domain::FieldRole;

use super::path::{Walk, pointer};
use crate::ui::*;

pub fn tree(queue: &str, text: &str) -> AnyView {
    let (mut walk, mut has_fields) = (Walk::default(), false);
    let tree = payload_with(text, &mut |line| {
        let steps = walk.follow(line)?;
        let value = serde_json::to_string(&steps).expect("steps encode");
        let name = pointer(&steps, FieldRole::BusinessKey);
        has_fields = true;
        Some(view! { <input type="radio" name="at" value=value aria-label=name /> }.into_any())
    });
    if !has_fields {
        return tree;
    }
    let choice = |role: &FieldRole| {
        let (value, words) = (role.to_string(), role.choice());
        view! { <button class="small" name="role" value=value>{words}</button> }.into_any()
    };
    let (queue, choices) = (
        hidden("queue", queue),
        Vec::from_iter(FieldRole::ALL.iter().map(choice)),
    );
    view! {
        <form class="stack picker" action="/fields/new" autocomplete="off">
            {queue} {tree}
            <p class="quiet">"Pick a field to teach Nixie what it is."</p>
            <div class="actions">{choices}</div>
        </form>
    }
    .into_any()
}
