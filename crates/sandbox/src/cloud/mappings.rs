//! Lambda's `ListEventSourceMappings` and `GetFunctionConfiguration`.

use std::{collections::HashMap, sync::Mutex};

use anyhow::Result;
use serde_json::{Value, json};

use super::{functions::bare_name, lock};
use crate::{
    exchange::Call,
    protocol::{Refusal, Reply, Service},
};

#[derive(Default)]
pub struct Mappings {
    /// Each with its function's timeout.
    all: Mutex<Vec<(Value, u32)>>,
    /// By function.
    log_groups: Mutex<HashMap<String, String>>,
}

impl Mappings {
    pub fn add(&self, mapping: Value, timeout_seconds: u32) {
        lock(&self.all).push((mapping, timeout_seconds));
    }

    pub fn set_log_group(&self, function: &str, group: &str) {
        lock(&self.log_groups).insert(function.into(), group.into());
    }

    /// One to a page, so that a caller who does not follow the marker is found out.
    pub fn list(&self, call: &Call) -> Result<Reply> {
        let parameter = |wanted: &str| {
            form_urlencoded::parse(call.query().as_bytes())
                .find_map(|(name, value)| (name == wanted).then(|| value.into_owned()))
        };
        let index: usize = parameter("Marker").map_or(Ok(0), |marker| marker.parse())?;
        let (source, all) = (parameter("EventSourceArn"), lock(&self.all));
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
            lock(&self.all),
        );
        let is_its = |mapping: &Value| {
            mapping["FunctionArn"]
                .as_str()
                .is_some_and(|arn| arn.split(':').nth(6) == Some(name))
        };
        let (_, timeout) = mappings
            .iter()
            .find(|(mapping, _)| is_its(mapping))
            .ok_or_else(|| Refusal::not_found(format!("Function not found: {name}")))?;
        let group = lock(&self.log_groups).get(name).cloned();
        Service::Lambda.reply(&json!({
            "FunctionName": name,
            "Timeout": timeout,
            "LoggingConfig": group.map(|group| json!({ "LogGroup": group })),
        }))
    }
}
