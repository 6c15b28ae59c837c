//! Message counts that are not a queue's true ones, as SQS's are not for a while.

use std::{collections::HashMap, sync::Mutex};

use anyhow::Result;
use http_body_util::BodyExt;
use serde_json::Value;

use super::lock;
use crate::{
    exchange::{Call, Upstream},
    protocol::{Reply, Service},
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub visible: u64,
    pub in_flight: u64,
    pub delayed: u64,
}

/// By queue name.
#[derive(Default)]
pub struct PinnedCounts(Mutex<HashMap<String, Counts>>);

impl PinnedCounts {
    pub fn pin(&self, queue_name: &str, counts: Counts) {
        lock(&self.0).insert(queue_name.into(), counts);
    }

    pub fn unpin(&self, queue_name: &str) {
        lock(&self.0).remove(queue_name);
    }

    /// Answers `GetQueueAttributes`.
    pub async fn attributes(&self, call: Call, sqs: &Upstream) -> Result<Reply> {
        let request: Value = serde_json::from_slice(&call.body).unwrap_or_default();
        let name = request["QueueUrl"]
            .as_str()
            .and_then(|url| url.rsplit('/').next());
        let pinned = name.and_then(|name| lock(&self.0).get(name).copied());
        let reply = sqs.forward(call).await?;
        let Some(counts) = pinned.filter(|_| reply.status().is_success()) else {
            return Ok(reply);
        };
        let mut reply: Value =
            serde_json::from_slice(&reply.into_body().collect().await?.to_bytes())?;
        for (name, count) in [
            ("ApproximateNumberOfMessages", counts.visible),
            ("ApproximateNumberOfMessagesNotVisible", counts.in_flight),
            ("ApproximateNumberOfMessagesDelayed", counts.delayed),
        ] {
            if let Some(shown) = reply["Attributes"].get_mut(name) {
                *shown = count.to_string().into();
            }
        }
        Service::Sqs.reply(&reply)
    }
}
