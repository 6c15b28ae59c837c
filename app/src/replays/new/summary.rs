use leptos::prelude::*;
use nixie_domain::{Plan, Preview, Problem, Rehearsal, TypedRequest, Warning};

use crate::{
    error::{Answer, PageError},
    replays::plan::{Differences, PlanFacts, warnings},
};

pub fn summary(preview: Answer<Preview>, typed: &TypedRequest) -> AnyView {
    let paced = preview
        .map_err(|PageError(problem)| problem)
        .and_then(|preview| Ok((paced(&preview, typed)?, preview)));
    let (plan, preview) = match paced {
        Ok(both) => both,
        Err(problem) => {
            // The boxes are gone with their warnings, and must not lose their ticks.
            let kept = typed.leave_out.values().map(|caution| view! { <input type="hidden" name=format!("form[leave_out][{caution}]") value=caution.to_string() /> });
            return view! { <p class="notice bad" role="status">{problem.to_string()}</p> {kept.collect_view()} }.into_any();
        }
    };
    let leave_out = |Warning {
                         caution, messages, ..
                     }| {
        let ticked = typed.leave_out.values().any(|&each| each == caution);
        let tick = view! {
            <label class="tick">
                <input type="checkbox" name=format!("form[leave_out][{caution}]") value=caution.to_string() prop:checked=ticked />
                "Leave out"
            </label>
        };
        (!plan.native && (ticked || messages < plan.total()))
            .then_some(tick)
            .into_any()
    };
    let objection = preview
        .policy
        .objection_to(&plan)
        .filter(|_| plan.total() > 0);
    let facts = match plan.total() {
        0 => view! { <p>"Nothing is left to replay."</p> }.into_any(),
        _ => view! { <PlanFacts rate=plan.rate_per_second plan=plan.clone() classes=preview.classes /> }.into_any(),
    };
    view! {
        {objection.map(|objection| view! { <p class="notice bad" role="status">{objection}</p> })}
        {warnings(&plan, leave_out)}
        {plan.edit.clone().map(|edit| view! { <Differences edit differences=preview.differences /> })}
        {facts}
    }
    .into_any()
}

/// The server's plan, with the pace that has been typed since.
fn paced(preview: &Preview, typed: &TypedRequest) -> Result<Plan, Problem> {
    let (request, plan) = (typed.parse()?, preview.plan.clone());
    let watched = |rehearsal: Rehearsal| Rehearsal {
        observe_seconds: request.observe_seconds.unwrap_or(rehearsal.observe_seconds),
        ..rehearsal
    };
    Ok(Plan {
        stages: request.stage_sizes(plan.total()),
        tolerance: request.tolerance.unwrap_or(plan.tolerance),
        observe_seconds: request.observe_seconds.unwrap_or(plan.observe_seconds),
        rate_per_second: request.rate_per_second.unwrap_or(plan.rate_per_second),
        max_backlog: request.max_backlog.or(plan.max_backlog),
        pause_between_stages: request.pause_between_stages || plan.pause_between_stages,
        rehearsal: plan.rehearsal.clone().map(watched),
        ..plan
    })
}
