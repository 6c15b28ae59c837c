//! Which copies a plan sends to the staging queue first.

use nixie_aws::Aws;
use nixie_domain::{DEFAULT_REHEARSAL, Plan, Problem, Rehearsal, ReplayRequest};

use super::{draft::PlanEntry, object_checks::ObjectChecks, routing::Route};
use crate::{Result, foundation::queues::QueueSettings};

pub async fn plan(
    aws: &Aws,
    request: &ReplayRequest,
    settings: &QueueSettings,
    plan: &Plan,
    entries: &[PlanEntry],
    objects: &ObjectChecks<'_>,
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
            .filter(|entry| can_be_copied(entry, destination.fifo, objects))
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
    } else if destination.messages == 0 && entries.iter().any(|it| objects.is_pointer(it.message)) {
        "A rehearsal copies no message that points to S3, because an extended client in staging would delete the object. That leaves none to copy."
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

/// A copy of a pointer shares its object with the original, and an extended client deletes that with the copy.
fn can_be_copied(entry: &PlanEntry, is_fifo: bool, objects: &ObjectChecks<'_>) -> bool {
    (entry.has_group || !is_fifo) && !objects.is_pointer(entry.message)
}

/// The first that the staging queue can take.
pub fn entries(plan: &Plan, ranked: &[PlanEntry], objects: &ObjectChecks<'_>) -> Vec<PlanEntry> {
    let Some(Rehearsal { destination, .. }) = &plan.rehearsal else {
        return vec![];
    };
    let fit = ranked
        .iter()
        .filter(|entry| can_be_copied(entry, destination.fifo, objects));
    fit.take(destination.messages as usize).copied().collect()
}
