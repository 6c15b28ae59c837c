//! CloudWatch's `PutMetricData`, and `GetMetricStatistics` for what a test says of a queue.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lock;
use crate::{
    exchange::Call,
    protocol::{Refusal, Reply, Service},
};

/// CBOR's tag 1: seconds since the epoch.
type Timestamp = ciborium::tag::Required<f64, 1>;

type Series = BTreeMap<SystemTime, f64>;

#[derive(Default)]
pub struct Metrics {
    /// By queue name and metric name.
    samples: Mutex<HashMap<(String, String), Series>>,
    published: Mutex<Vec<(String, f64)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Put {
    namespace: String,
    metric_data: Vec<Datum>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Datum {
    metric_name: String,
    #[serde(default)]
    dimensions: Vec<Dimension>,
    value: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Query {
    namespace: String,
    metric_name: String,
    #[serde(default)]
    dimensions: Vec<Dimension>,
    start_time: Timestamp,
    end_time: Timestamp,
    period: i32,
    statistics: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Dimension {
    name: String,
    value: String,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Statistics<'a> {
    label: &'a str,
    datapoints: Vec<Datapoint>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Datapoint {
    timestamp: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    maximum: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sum: Option<f64>,
}

impl Metrics {
    pub fn set(&self, queue_name: &str, metric: &str, at: SystemTime, value: f64) {
        lock(&self.samples)
            .entry((queue_name.into(), metric.into()))
            .or_default()
            .insert(at, value);
    }

    pub fn put(&self, call: &Call) -> Result<Reply> {
        let put: Put = ciborium::from_reader(&call.body[..])?;
        for datum in put.metric_data {
            let dimensions = String::from_iter(
                datum
                    .dimensions
                    .iter()
                    .map(|dimension| format!("/{}={}", dimension.name, dimension.value)),
            );
            lock(&self.published).push((
                format!("{}/{}{dimensions}", put.namespace, datum.metric_name),
                datum.value,
            ));
        }
        Service::CloudWatch.reply(&serde_json::json!({}))
    }

    pub fn published(&self) -> Vec<(String, f64)> {
        lock(&self.published).clone()
    }

    /// Each sample is a datapoint of its own, so that a test need not wait for minutes to go by.
    pub fn statistics(&self, call: &Call) -> Result<Reply> {
        let query = Query::read(call)?;
        let samples = lock(&self.samples);
        let series = query.series().and_then(|key| samples.get(&key));
        let is_asked = |statistic| query.statistics.iter().any(|asked| asked == statistic);
        let datapoints = series.into_iter().flatten().filter_map(|(at, &value)| {
            let at = at.duration_since(UNIX_EPOCH).ok()?.as_secs_f64();
            query.covers(at).then_some(Datapoint {
                timestamp: ciborium::tag::Required(at),
                maximum: is_asked("Maximum").then_some(value),
                sum: is_asked("Sum").then_some(value),
            })
        });
        Service::CloudWatch.reply(&Statistics {
            label: &query.metric_name,
            datapoints: datapoints.collect(),
        })
    }
}

impl Query {
    fn read(call: &Call) -> Result<Query, Refusal> {
        let query: Query = ciborium::from_reader(&call.body[..])
            .map_err(|error| Refusal::bad_request("MissingParameter", error.to_string()))?;
        let problem = if query.start_time.0 >= query.end_time.0 {
            "The parameter StartTime must be less than parameter EndTime."
        } else if query.period <= 0 || query.period % 60 != 0 {
            "The parameter Period must be a multiple of 60."
        } else if (query.end_time.0 - query.start_time.0) / f64::from(query.period) > 1440.0 {
            "The number of datapoints requested exceeds the limit of 1,440."
        } else if query.statistics != ["Maximum"] && query.statistics != ["Sum"] {
            "The sandbox implements only the statistics Maximum and Sum, one at a time."
        } else {
            return Ok(query);
        };
        Err(Refusal::invalid(problem))
    }

    /// Any other metric is not an error to CloudWatch, only one without data.
    fn series(&self) -> Option<(String, String)> {
        let [dimension] = &self.dimensions[..] else {
            return None;
        };
        let known = self.namespace == "AWS/SQS" && dimension.name == "QueueName";
        known.then(|| (dimension.value.clone(), self.metric_name.clone()))
    }

    /// CloudWatch rounds both a sample's time and the start down to the minute.
    fn covers(&self, at: f64) -> bool {
        let minute = |seconds: f64| (seconds / 60.0).floor() * 60.0;
        (minute(self.start_time.0)..self.end_time.0).contains(&minute(at))
    }
}
