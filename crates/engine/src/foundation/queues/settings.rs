//! What the config file says about one queue.

use std::time::Duration;

use nixie_aws::{AwsLocation, PayloadBucket};
use nixie_domain::{Capacity, IntakeMode, Policy, Retention};

use super::ProtobufType;

#[derive(Clone)]
pub struct QueueSettings {
    /// The queue's identity in the database.
    pub name: String,
    pub url: String,
    pub location: AwsLocation,
    pub intake: IntakeMode,
    pub owner: Option<String>,
    /// Where messages that name no source go back to.
    pub source: Option<String>,
    /// JSON Pointers into the payload. Only `pointers_of` also has those that were taught.
    pub business_keys: Vec<String>,
    /// JSON Pointers to the payload's secrets, beyond those that Nixie knows by itself.
    pub masked: Vec<String>,
    /// JSON Pointers to where the payload has its error, and its kind.
    pub errors: Vec<String>,
    pub kinds: Vec<String>,
    pub protobuf: Option<ProtobufType>,
    /// The CloudWatch Logs groups of its consumers, and a filter pattern for their events.
    pub log_groups: Vec<String>,
    pub log_filter: Option<String>,
    /// The URLs of other queues that a replay may be sent to.
    pub destinations: Vec<String>,
    /// The names or ARNs of the Lambda functions that a replay may invoke.
    pub functions: Vec<String>,
    /// Where in S3 a message's pointer may be followed to.
    pub payload_buckets: Vec<PayloadBucket>,
    pub staging: Option<Staging>,
    pub stale_after: Option<Duration>,
    pub capacity: Option<Capacity>,
    pub policy: Policy,
    pub retention: Retention,
    pub alerts: Thresholds,
    /// Whether a drill may send messages to its source.
    pub drill: bool,
}

/// Where a rehearsal's copies go, and where they come back.
#[derive(Clone)]
pub struct Staging {
    pub url: String,
    pub dead_letter_url: String,
}

impl QueueSettings {
    /// The settings of a queue for which nothing optional is set.
    pub fn new(name: String, url: String, intake: IntakeMode) -> Self {
        Self {
            name,
            location: AwsLocation::of_url(&url),
            url,
            intake,
            owner: None,
            source: None,
            business_keys: vec![],
            masked: vec![],
            errors: vec![],
            kinds: vec![],
            protobuf: None,
            log_groups: vec![],
            log_filter: None,
            destinations: vec![],
            functions: vec![],
            payload_buckets: vec![],
            staging: None,
            stale_after: None,
            capacity: None,
            policy: Policy::default(),
            retention: Retention::default(),
            alerts: Thresholds::default(),
            drill: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Thresholds {
    pub depth: Option<i64>,
    pub oldest_age: Option<Duration>,
    pub near_expiry: Duration,
    pub stalled_after: Duration,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            depth: None,
            oldest_age: None,
            near_expiry: Duration::from_hours(24),
            stalled_after: Duration::from_mins(2),
        }
    }
}
