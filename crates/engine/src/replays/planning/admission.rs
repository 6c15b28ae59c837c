//! Whether a message can be sent at all, and whether AWS can send what a plan holds.

use nixie_domain::{LeftOut, Omission, Plan, Problem, ReplayRequest};

use super::{
    routing::{Route, Router},
    store::candidates::Candidate,
};
use crate::Result;

/// Where a message can go, or why it cannot.
pub async fn admit<'a>(
    candidate: &Candidate,
    request: &ReplayRequest,
    router: &'a mut Router<'_>,
) -> Result<Result<&'a Route, Omission>> {
    Ok(Err(match candidate.size {
        _ if candidate.held => Omission::Held,
        _ if candidate.may_be_held => Omission::MayBeHeld,
        _ if candidate.applied => Omission::AlreadyApplied,
        _ if request.native && !candidate.in_sqs => Omission::NotInSqs,
        None => Omission::NoOriginal,
        _ if candidate.edit_failure.is_some() => Omission::EditFails,
        Some(size) => match router.route(candidate).await? {
            None => Omission::NoDestination,
            Some(route) if size > route.destination.max_message_size => Omission::TooLarge,
            Some(route) if route.destination.fifo && candidate.group_digest.is_none() => {
                Omission::NoGroup
            }
            Some(route) => return Ok(Ok(route)),
        },
    }))
}

pub async fn check_native(plan: &Plan, router: &Router<'_>) -> Result<()> {
    let omitted = plan
        .left_out
        .iter()
        .filter(|out| out.why != Omission::NotInSqs);
    let unwanted = plan.warnings.iter().filter(|warning| warning.left_out);
    let mut moved_anyway = omitted
        .map(LeftOut::words)
        .chain(unwanted.map(|warning| warning.words()));
    let why = if plan.destinations.len() > 1 && router.needed_settings() {
        "Some messages name no source, and AWS can be given only one destination. Choose one, or \
         use a staged replay."
            .into()
    } else if let Some(words) = moved_anyway.next() {
        format!("AWS can leave nothing out, and Nixie would have to. {words}")
    } else if !router.has_a_source().await? {
        "AWS redrives only a queue that another queue's redrive policy points at, and Nixie sees \
         none. Use a staged replay."
            .into()
    } else {
        return Ok(());
    };
    Err(Problem::Invalid(why).into())
}
