//! CloudWatch's `DescribeAlarms`.

use std::sync::Mutex;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lock;
use crate::{
    exchange::Call,
    protocol::{Reply, Service},
    sqs::{ACCOUNT, REGION},
};

#[derive(Default)]
pub struct Alarms(Mutex<Vec<Value>>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Query {
    alarm_types: Vec<String>,
    max_records: Option<usize>,
    next_token: String,
}

pub fn on_queue(name: &str, metric: &str) -> Value {
    json!({
        "AlarmName": format!("{name} {metric}"),
        "Namespace": "AWS/SQS",
        "MetricName": metric,
        "Dimensions": [{ "Name": "QueueName", "Value": name }],
        "ComparisonOperator": "GreaterThanThreshold",
        "ActionsEnabled": true,
        "AlarmActions": [format!("arn:aws:sns:{REGION}:{ACCOUNT}:on-call")],
    })
}

impl Alarms {
    pub fn add(&self, alarm: Value) {
        lock(&self.0).push(alarm);
    }

    /// Composite alarms come only if they are asked for.
    pub fn describe(&self, call: &Call) -> Result<Reply> {
        let (query, alarms): (Query, _) = (ciborium::from_reader(&call.body[..])?, lock(&self.0));
        let start = query.next_token.parse().unwrap_or(0);
        let end = alarms.len().min(start + query.max_records.unwrap_or(50));
        let (composite, metric): (Vec<_>, Vec<_>) = alarms[start..end]
            .iter()
            .partition(|alarm| alarm["AlarmRule"].is_string());
        let mut page = json!({ "MetricAlarms": metric });
        if query
            .alarm_types
            .iter()
            .any(|kind| kind == "CompositeAlarm")
        {
            page["CompositeAlarms"] = json!(composite);
        }
        if end < alarms.len() {
            page["NextToken"] = end.to_string().into();
        }
        Service::CloudWatch.reply(&page)
    }
}
