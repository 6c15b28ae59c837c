use leptos::prelude::*;
use nixie_domain::{Preview, Problem, TypedRequest, Warning};

use crate::{
    replays::plan,
    ui::{hidden, notice},
};

pub fn summary(preview: Result<Preview, Problem>, typed: &TypedRequest) -> AnyView {
    let body = match preview {
        Ok(preview) => outcome(preview, typed),
        Err(problem) => {
            // An error replaces the warnings and their checkboxes, so hidden fields keep what was ticked.
            let kept = [("leave_out", &typed.leave_out), ("include", &typed.include)].map(
                |(name, ticked)| {
                    Vec::from_iter(
                        ticked
                            .values()
                            .map(|kind| hidden(&format!("form[{name}][{kind}]"), kind)),
                    )
                },
            );
            (notice("bad", problem.to_string()), kept.collect_view()).into_any()
        }
    };
    view! {
        <section id="summary" class="card" aria-label="What will happen" data-previewed>
            <h2>"What will happen"</h2>{body}
        </section>
    }
    .into_any()
}

fn outcome(
    Preview {
        plan,
        policy,
        classes,
        differences,
        ..
    }: Preview,
    typed: &TypedRequest,
) -> AnyView {
    let leave_out = |Warning { kind, messages, .. }| {
        let (name, chosen, words) = match kind.is_left_out_by_default() {
            true => ("include", &typed.include, "Send anyway"),
            false => ("leave_out", &typed.leave_out, "Leave out"),
        };
        let ticked = chosen.values().any(|&each| each == kind);
        let tick = view! {
            <label class="tick">
                <input
                    type="checkbox"
                    name=format!("form[{name}][{kind}]")
                    value=kind.to_string()
                    checked=ticked
                />
                {words}
            </label>
        };
        (name == "include" || !plan.native && (ticked || messages < plan.total()))
            .then_some(tick)
            .into_any()
    };
    let objection = policy.objection_to(&plan).filter(|_| plan.total() > 0);
    let facts = match plan.total() {
        0 => view! { <p>"Nothing is left to replay."</p> }.into_any(),
        _ => plan::facts(&plan, &classes, plan.rate_per_second),
    };
    view! {
        {objection.map(|objection| notice("bad", objection))}
        {plan::warnings(&plan, leave_out)}
        {plan.edit.as_ref().map(|edit| plan::differences(edit, differences))}
        {facts}
        {(!plan.native).then(|| hidden("form[at_most]", plan.total()))}
    }
    .into_any()
}
