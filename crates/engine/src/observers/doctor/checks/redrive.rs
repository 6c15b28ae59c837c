//! Where a failing message goes, when, and how long it lasts there.

use nixie_aws::Arn;
use nixie_domain::{Finding, Severity::*, count, number};

use super::{Check, exactly};
use crate::observers::doctor::{
    fix::{ENOUGH_RECEIVES, Fix, LONGEST_RETENTION},
    survey::{Survey, Surveyed},
};

const MAX_NAME_BYTES: usize = 80;
const EXAMPLE_FAILING: i64 = 1000;

pub fn findings(survey: &Survey) -> Vec<Finding> {
    let checks = [
        retention,
        no_dead_letter_queue,
        missing_target,
        receive_count,
        own_redrive_policy,
    ];
    let queues = survey.queues.values();
    queues
        .flat_map(|queue| {
            checks
                .into_iter()
                .filter_map(move |check| check(survey, queue))
        })
        .collect()
}

fn retention(survey: &Survey, queue: &Surveyed) -> Option<Finding> {
    let source = &survey
        .sources_of(queue)
        .max_by_key(|source| source.facts.retention_seconds)?
        .facts;
    let (kept, source_keeps) = (queue.facts.retention_seconds, source.retention_seconds);
    if queue.facts.fifo || kept > source_keeps || kept >= LONGEST_RETENTION {
        return None;
    }
    let message = format!(
        "It keeps messages for {kept}, and its source {source} for {source_keeps}. A standard \
         message keeps its first send time, so one that has waited {} {kept} in the source \
         expires on arrival. Raise this queue's retention to 14 days.",
        if kept == source_keeps {
            "nearly"
        } else {
            "over"
        },
        kept = exactly(kept),
        source = source.name(),
        source_keeps = exactly(source_keeps),
    );
    Some(queue.finding(
        Check::DlqRetention,
        Loss,
        message,
        Fix::retention(&queue.facts),
    ))
}

fn no_dead_letter_queue(survey: &Survey, queue: &Surveyed) -> Option<Finding> {
    let facts = &queue.facts;
    if facts.dead_letter_arn.is_some() || queue.is_dead_letter_queue() {
        return None;
    }
    let mut consumers = survey
        .consumers
        .iter()
        .filter(|consumer| consumer.queue_arn == facts.arn);
    let a_try = consumers
        .find_map(|consumer| survey.timeouts.get(&consumer.function_arn).copied())
        .unwrap_or(1);
    let between = facts.visibility_seconds.max(a_try).max(1);
    let message = format!(
        "It has no dead-letter queue, so a poison message is retried until it expires after {}, \
         and is then lost. Retries cost workers too: {} failing messages × {} a try ÷ {} between \
         tries keep {} busy.",
        exactly(facts.retention_seconds),
        number(EXAMPLE_FAILING),
        count(a_try, "second"),
        count(between, "second"),
        count((EXAMPLE_FAILING * a_try + between / 2) / between, "worker"),
    );
    let ending = if facts.fifo { "-dlq.fifo" } else { "-dlq" };
    let stem = facts.name().trim_end_matches(".fifo");
    let name = format!(
        "{}{ending}",
        &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - ending.len())]
    );
    let target = facts.address().beside("sqs", &name);
    let redrive = Fix::redrive(facts, &target);
    let fix = match survey.queues.get(&target) {
        Some(known) if known.facts.retention_seconds < LONGEST_RETENTION => {
            Fix::retention(&known.facts).then(redrive)
        }
        Some(_) => redrive,
        None => Fix::new_dead_letter_queue(facts, &name).then(redrive),
    };
    Some(queue.finding(Check::NoDlq, Loss, message, fix))
}

fn missing_target(survey: &Survey, queue: &Surveyed) -> Option<Finding> {
    let target = queue
        .facts
        .dead_letter_arn
        .as_ref()
        .filter(|target| survey.gone.contains(*target))?;
    let name = Arn::of_queue(target)?.name;
    let message = format!(
        "Its redrive policy names {name}, which does not exist. A poison message has nowhere to \
         go, and is lost when it expires after {}.",
        exactly(queue.facts.retention_seconds)
    );
    Some(queue.finding(
        Check::MissingDlq,
        Loss,
        message,
        Fix::new_dead_letter_queue(&queue.facts, name),
    ))
}

fn receive_count(_: &Survey, queue: &Surveyed) -> Option<Finding> {
    let facts = &queue.facts;
    let receives = facts
        .max_receive_count
        .filter(|&receives| receives < ENOUGH_RECEIVES && !queue.is_dead_letter_queue())?;
    let outage = match receives {
        ..=1 => "any short outage".into(),
        _ => format!(
            "an outage of {}",
            exactly(facts.visibility_seconds * (receives - 1))
        ),
    };
    let message = format!(
        "A message is parked after {}, so {outage} parks valid messages. AWS recommends at least {ENOUGH_RECEIVES}.",
        count(receives, "receive")
    );
    Some(queue.finding(
        Check::MaxReceiveCount,
        Disruption,
        message,
        Fix::redrive(facts, facts.dead_letter_arn.as_ref()?),
    ))
}

/// A queue that a function consumes is a retry stage, and needs its policy.
fn own_redrive_policy(survey: &Survey, queue: &Surveyed) -> Option<Finding> {
    if survey
        .consumers
        .iter()
        .any(|consumer| consumer.queue_arn == queue.facts.arn)
    {
        return None;
    }
    let target = Arn::of_queue(
        queue
            .facts
            .dead_letter_arn
            .as_ref()
            .filter(|_| queue.is_dead_letter_queue())?,
    )?
    .name;
    let message = format!(
        "This dead-letter queue has its own redrive policy, to {target} after {}. Receives count \
         across queues, and every look is one, so reading a parked message can move it away. \
         Remove the policy only if nothing consumes this queue.",
        count(queue.facts.max_receive_count?, "receive")
    );
    Some(queue.finding(
        Check::DlqRedrive,
        Disruption,
        message,
        Fix::no_redrive(&queue.facts),
    ))
}
