//! Where a class's messages came from, and where they went.

use leptos::prelude::*;
use nixie_domain::{Class, ClassMoves, ClassStatus, MovedMessages, count};

use super::title_of;
use crate::ui::*;

/// Leads on from a link, such as an alert's, to a class whose messages have all moved.
pub fn gone_notice(class: &Class, moves: &ClassMoves) -> Option<AnyView> {
    let is_gone = class.counts.open() == 0 && class.merged_into.is_none() && !moves.to.is_empty();
    is_gone.then(|| {
        view! {
            <section class="notice plain stack" aria-label="Moved">
                <p><strong>"Its messages have moved,"</strong> " because a log, a rule, a regrouping or a later failure gave them another class."</p>
                {list(moves.to.clone())}
            </section>
        }
        .into_any()
    })
}

pub fn card(ClassMoves { from, to }: ClassMoves) -> Option<AnyView> {
    if from.is_empty() && to.is_empty() {
        return None;
    }
    let side = |words: &'static str, moves: Vec<MovedMessages>| {
        (!moves.is_empty()).then(|| view! { <h3>{words}</h3> {list(moves)} })
    };
    let (from, to) = (side("Came from", from), side("Went to", to));
    Some(view! { <Card title="Moved messages">{from} {to}</Card> }.into_any())
}

fn list(moves: Vec<MovedMessages>) -> AnyView {
    let item = |moved: MovedMessages| {
        view! {
            <li>
                <a class="error" href=format!("/classes/{}", moved.class.id)>{title_of(&moved.class.title)}</a>
                <div class="meta">
                    <span>{count(moved.messages, "message")}</span>
                    {(moved.status != ClassStatus::Open).then(|| moved.status.badge())}
                    {moved.assignee.map(|name| view! { <span>{format!("Assigned to {name}")}</span> })}
                </div>
            </li>
        }
    };
    view! { <ul class="moves">{moves.into_iter().map(item).collect_view()}</ul> }.into_any()
}
