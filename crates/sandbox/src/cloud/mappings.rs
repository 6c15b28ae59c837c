//! Lambda's `ListEventSourceMappings` and `GetFunctionConfiguration`.

use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};

use super::{functions::bare_name, lock};
use crate::{
    exchange::Call,
    protocol::{Refusal, Reply, Service},
};

/// Each with its function's timeout.
#[derive(Default)]
pub struct Mappings(Mutex<Vec<(Value, u32)>>);

impl Mappings {
    pub fn add(&self, mapping: Value, timeout_seconds: u32) {
        lock(&self.0).push((mapping, timeout_seconds));
    }

    /// One to a page, so that a caller who does not follow the marker is found out.
    pub fn list(&self, call: &Call) -> Result<Reply> {
        let parameter = |wanted: &str| {
            form_urlencoded::parse(call.query().as_bytes())
                .find_map(|(name, value)| (name == wanted).then(|| value.into_owned()))
        };
        let index: usize = parameter("Marker").map_or(Ok(0), |marker| marker.parse())?;
        let (source, all) = (parameter("EventSourceArn"), lock(&self.0));
        let mappings: Vec<_> = all
            .iter()
            .map(|(mapping, _)| mapping)
            .filter(|mapping| {
                source
                    .as_ref()
                    .is_none_or(|arn| mapping["EventSourceArn"] == *arn)
            })
            .collect();
        Service::Lambda.reply(&json!({
            "EventSourceMappings": Vec::from_iter(mappings.get(index)),
            "NextMarker": (index + 1 < mappings.len()).then(|| (index + 1).to_string()),
        }))
    }

    pub fn configuration(&self, call: &Call) -> Result<Reply> {
        let (name, mappings) = (
            bare_name(call.function().unwrap_or_default()),
            lock(&self.0),
        );
        let is_its = |mapping: &Value| {
            mapping["FunctionArn"]
                .as_str()
                .is_some_and(|arn| arn.ends_with(&format!(":{name}")))
        };
        let (_, timeout) = mappings
            .iter()
            .find(|(mapping, _)| is_its(mapping))
            .ok_or_else(|| Refusal::not_found(format!("Function not found: {name}")))?;
        Service::Lambda.reply(&json!({ "FunctionName": name, "Timeout": timeout }))
    }
}
