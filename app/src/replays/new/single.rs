//! The form for someone who may ask only for one message, as it is. It has nothing to choose but an unsure form.

use leptos::prelude::*;
use nixie_domain::{Preview, Problem};

use super::RequestReplay;
use crate::{
    replays::{forms, plan},
    ui::*,
};

/// `statements` are the reason and the ticks.
pub fn form(preview: &Preview, statements: AnyView, approvers: String) -> AnyView {
    let plan = &preview.plan;
    let warnings = plan::warnings(plan, |_| ().into_any());
    let (outcome, allowed) = match plan.destinations.first() {
        Some(to) => {
            let how = match preview.forms {
                Some(_) => "in the form that you choose",
                None => "unchanged",
            };
            let words = format!(
                "Once it is approved, the message is sent to {} again, {how}.",
                to.name
            );
            let facts = plan::facts(plan, &preview.classes, plan.rate_per_second);
            let outcome = view! { <p>{words}</p> <details><summary>"The plan in detail"</summary>{facts}</details> };
            (Some(outcome), Ok(()))
        }
        None => (
            None,
            Err(Problem::invalid(
                "It cannot be sent as it is. Ask an engineer.",
            )),
        ),
    };
    let choice = (preview.forms.as_ref()).map(|example| forms::choice(example, "", false));
    view! {
        <Form to=RequestReplay::PATH class="stack narrow">
            <Card title="What will happen">{warnings} {outcome} {choice}</Card>
            <Card title="Your request">
                {statements}
                <p class="quiet">"Ask an engineer if you are not sure of either. " {approvers}</p>
                {submit("Request replay", "primary", &allowed)}
            </Card>
        </Form>
    }
    .into_any()
}
