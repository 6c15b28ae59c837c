//! Which copies a plan sends to the staging queue first.

use nixie_aws::Aws;
use nixie_domain::{DEFAULT_REHEARSAL, Plan, Problem, Rehearsal, ReplayRequest};

use super::{draft::PlanEntry, routing::Route};
use crate::{Result, foundation::queues::QueueSettings};

pub async fn plan(
    aws: &Aws,
    request: &ReplayRequest,
    settings: &QueueSettings,
    plan: &Plan,
    entries: &[PlanEntry],
) -> Result<Option<Rehearsal>> {
    let wanted = request
        .rehearsal
        .unwrap_or(if settings.policy.require_rehearsal {
            DEFAULT_REHEARSAL
        } else {
            0
        });
    if wanted == 0 || entries.is_empty() || plan.native {
        return Ok(None);
    }
    let staging = settings
        .staging
        .as_ref()
        .ok_or_else(|| Problem::invalid("This queue has no `staging` queue to rehearse on."))?;
    let (queue, dead_letters) = (
        aws.facts(&staging.url).await?,
        aws.facts(&staging.dead_letter_url).await?,
    );
    let Route {
        mut destination,
        watch_seconds,
        ..
    } = Route::to_queue(&queue);
    destination.messages = wanted.min(
        entries
            .iter()
            .filter(|entry| entry.has_group || !destination.fifo)
            .count() as i64,
    );
    let why = if plan
        .destinations
        .iter()
        .any(|real| real.arn == destination.arn)
    {
        "The staging queue is also this replay's destination, so a rehearsal would send messages twice."
    } else if queue
        .dead_letter_arn
        .is_some_and(|real| real != dead_letters.arn)
    {
        "The staging queue's redrive policy names another queue than `staging.dlq`, so Nixie would not see a copy fail."
    } else if destination.messages == 0 {
        "The staging queue is a FIFO queue, and none of these messages has a group id."
    } else {
        let observe_seconds = request
            .observe_seconds
            .unwrap_or(watch_seconds.max(settings.policy.min_observe_seconds));
        return Ok(Some(Rehearsal {
            destination,
            dead_letter_url: staging.dead_letter_url.clone(),
            observe_seconds,
        }));
    };
    Err(Problem::invalid(why).into())
}

/// The first that the staging queue can take.
pub fn entries(plan: &Plan, ranked: &[PlanEntry]) -> Vec<PlanEntry> {
    let Some(Rehearsal { destination, .. }) = &plan.rehearsal else {
        return vec![];
    };
    let fit = ranked
        .iter()
        .filter(|entry| entry.has_group || !destination.fifo);
    fit.take(destination.messages as usize).copied().collect()
}
