//! How Lambda reads a queue.

use nixie_aws::{Consumer, function_name};
use nixie_domain::{Finding, Severity::Disruption, count};

use super::Check;
use crate::observers::doctor::{
    fix::Fix,
    survey::{Survey, Surveyed},
};

const TIMEOUTS_A_VISIBILITY: i64 = 6;
const FIRST_CONCURRENCY: i64 = 50;

pub fn findings(survey: &Survey) -> Vec<Finding> {
    let mut findings = vec![];
    for consumer in &survey.consumers {
        let queue = &survey.queues[&consumer.queue_arn];
        findings.extend(visibility(survey, queue, consumer));
        findings.extend(partial_batches(queue, consumer));
        findings.extend(concurrency(queue, consumer));
    }
    findings
}

fn visibility(survey: &Survey, queue: &Surveyed, consumer: &Consumer) -> Option<Finding> {
    let need_of = |consumer: &Consumer| {
        Some(
            survey.timeouts.get(&consumer.function_arn)? * TIMEOUTS_A_VISIBILITY
                + consumer.window_seconds,
        )
    };
    let needed = need_of(consumer).filter(|&needed| needed > queue.facts.visibility_seconds)?;
    // Of several functions, the slowest decides. Otherwise one fix could undo another.
    let mut others = survey
        .consumers
        .iter()
        .filter(|other| other.queue_arn == consumer.queue_arn);
    if others.any(|other| (need_of(other), &other.uuid) > (Some(needed), &consumer.uuid)) {
        return None;
    }
    let message = format!(
        "Its visibility timeout is {}, and {} may run for {}. AWS recommends six times that plus \
         the batching window: {}. With less, a throttled or slow batch is delivered again, and \
         uses up its receives.",
        count(queue.facts.visibility_seconds, "second"),
        function_name(&consumer.function_arn),
        count(survey.timeouts[&consumer.function_arn], "second"),
        count(needed, "second"),
    );
    Some(queue.finding(
        Check::VisibilityTimeout,
        Disruption,
        message,
        Fix::visibility(&queue.facts, needed),
    ))
}

fn partial_batches(queue: &Surveyed, consumer: &Consumer) -> Option<Finding> {
    let message = format!(
        "{} takes up to {} at a time, and cannot report which failed. One error returns the \
         whole batch, and failures that it lists in batchItemFailures are deleted as successes.",
        function_name(&consumer.function_arn),
        count(consumer.batch_size.into(), "message"),
    );
    (!consumer.reports_item_failures).then(|| {
        queue.finding(
            Check::PartialBatch,
            Disruption,
            message,
            Fix::partial_batches(&queue.facts, consumer),
        )
    })
}

fn concurrency(queue: &Surveyed, consumer: &Consumer) -> Option<Finding> {
    let message = format!(
        "{} has no maximum concurrency, so a backlog or a replay can swamp what it calls, and \
         throttled batches use up their receives. The fix says {FIRST_CONCURRENCY}: put what its \
         dependencies can take.",
        function_name(&consumer.function_arn),
    );
    (!consumer.is_bounded).then(|| {
        queue.finding(
            Check::MaxConcurrency,
            Disruption,
            message,
            Fix::concurrency(&queue.facts, consumer, FIRST_CONCURRENCY),
        )
    })
}
