//! Which CloudWatch alarms watch queues, and whom they would tell.

use aws_sdk_cloudwatch::{
    Client,
    types::{
        AlarmType, ComparisonOperator, CompositeAlarm, Dimension, MetricAlarm, MetricDataQuery,
    },
};

use crate::{Aws, AwsError};

pub const VISIBLE: &str = "ApproximateNumberOfMessagesVisible";
pub const AGE: &str = "ApproximateAgeOfOldestMessage";
const NAMESPACE: &str = "AWS/SQS";

/// One alarm's watch on one SQS metric.
pub struct Alarm {
    pub name: String,
    pub metric: String,
    /// None for every queue.
    pub queue: Option<String>,
    /// Empty if it would tell nobody.
    pub actions: Vec<String>,
}

impl Aws {
    /// `DescribeAlarmsForMetric` would miss metric math and composite alarms.
    pub async fn alarms(&self) -> Result<Vec<Alarm>, AwsError> {
        let listing = Client::new(&self.patient)
            .describe_alarms()
            .alarm_types(AlarmType::MetricAlarm)
            .alarm_types(AlarmType::CompositeAlarm)
            .max_records(100);
        let pages = listing.into_paginator().send().try_collect().await?;
        let composites = Vec::from_iter(pages.iter().flat_map(|page| page.composite_alarms()));
        let alarms = pages.iter().flat_map(|page| page.metric_alarms());
        Ok(alarms.flat_map(|alarm| read(alarm, &composites)).collect())
    }
}

fn read(alarm: &MetricAlarm, composites: &[&CompositeAlarm]) -> Vec<Alarm> {
    let name = alarm.alarm_name().unwrap_or_default();
    let own = (alarm.actions_enabled(), alarm.alarm_actions());
    let above = composites
        .iter()
        .filter(|composite| names(composite.alarm_rule().unwrap_or_default(), name));
    let actions = above
        .map(|composite| (composite.actions_enabled(), composite.alarm_actions()))
        .chain([own]);
    let actions = Vec::from_iter(
        actions
            .filter(|(enabled, _)| *enabled != Some(false))
            .flat_map(|(_, actions)| actions.to_vec()),
    );

    let falls = matches!(
        alarm.comparison_operator(),
        Some(
            ComparisonOperator::LessThanThreshold
                | ComparisonOperator::LessThanOrEqualToThreshold
                | ComparisonOperator::LessThanLowerThreshold
        )
    );
    let plain =
        watch(alarm.namespace(), alarm.metric_name(), alarm.dimensions()).filter(|_| !falls);
    let watches = plain
        .into_iter()
        .chain(alarm.metrics().iter().flat_map(watches_of_query));
    watches
        .map(|(metric, queue)| Alarm {
            name: name.into(),
            metric,
            queue,
            actions: actions.clone(),
        })
        .collect()
}

type WatchedMetric = (String, Option<String>);

fn watch(
    namespace: Option<&str>,
    metric: Option<&str>,
    dimensions: &[Dimension],
) -> Option<WatchedMetric> {
    // SQS publishes with this one dimension, so an alarm with any other never has data.
    let [queue] = dimensions else { return None };
    (namespace? == NAMESPACE && queue.name()? == "QueueName")
        .then_some((metric?.into(), Some(queue.value()?.into())))
}

fn watches_of_query(query: &MetricDataQuery) -> Vec<WatchedMetric> {
    match query.metric_stat().and_then(|statistic| statistic.metric()) {
        Some(metric) => Vec::from_iter(watch(
            metric.namespace(),
            metric.metric_name(),
            metric.dimensions(),
        )),
        None => watches_of_insights(query.expression().unwrap_or_default()),
    }
}

/// A Metrics Insights query watches every queue, or those that it picks by name.
fn watches_of_insights(query: &str) -> Vec<WatchedMetric> {
    let metric = [VISIBLE, AGE]
        .into_iter()
        .find(|metric| query.contains(metric));
    let Some(metric) = metric.filter(|_| query.contains(NAMESPACE) && !query.contains("!=")) else {
        return vec![];
    };
    match query
        .split_whitespace()
        .any(|word| word.eq_ignore_ascii_case("where"))
    {
        false => vec![(metric.into(), None)],
        true => query
            .split('\'')
            .skip(1)
            .step_by(2)
            .map(|queue| (metric.into(), Some(queue.into())))
            .collect(),
    }
}

/// Whether a composite alarm's rule asks for this alarm, by name or by ARN.
fn names(rule: &str, alarm: &str) -> bool {
    rule.split("ALARM(").skip(1).any(|rest| {
        let rest = rest.trim_start();
        let argument = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(')').next(),
        };
        argument.and_then(|argument| argument.trim().rsplit(":alarm:").next()) == Some(alarm)
    })
}
