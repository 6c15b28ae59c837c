//! CloudWatch Logs' `FilterLogEvents`, as awkward as its documentation allows: every other page is empty.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::lock;
use crate::{
    exchange::Call,
    ids::uuid,
    protocol::{Refusal, Reply, Service},
};

const PAGE_SIZE: usize = 5;

#[derive(Default)]
pub struct Logs(Mutex<State>);

#[derive(Default)]
struct State {
    groups: HashMap<String, Vec<Event>>,
    /// The query that each token continues, and the number of its next page.
    tokens: HashMap<String, (Query, usize)>,
    served: usize,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    log_stream_name: String,
    timestamp: u64,
    message: String,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Query {
    log_group_name: String,
    start_time: u64,
    end_time: u64,
    /// Only a single term is understood.
    #[serde(default)]
    filter_pattern: String,
    next_token: Option<String>,
}

impl Logs {
    pub fn add(&self, group: &str, stream: &str, at: SystemTime, text: &str) {
        let timestamp = at
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis() as u64;
        let mut state = lock(&self.0);
        let events = state.groups.entry(group.into()).or_default();
        let place = events.partition_point(|event| event.timestamp <= timestamp);
        events.insert(
            place,
            Event {
                log_stream_name: stream.into(),
                timestamp,
                message: text.into(),
            },
        );
    }

    pub fn served(&self) -> usize {
        lock(&self.0).served
    }

    pub fn expire_tokens(&self) {
        lock(&self.0).tokens.clear();
    }

    pub fn filter(&self, call: &Call) -> Result<Reply> {
        let invalid = |why: &str| Refusal::bad_request("InvalidParameterException", why);
        let mut query: Query =
            serde_json::from_slice(&call.body).map_err(|error| invalid(&error.to_string()))?;
        let mut state = lock(&self.0);
        let page = match query.next_token.take() {
            Some(token) => {
                state
                    .tokens
                    .get(&token)
                    .filter(|(first, _)| *first == query)
                    .ok_or_else(|| invalid("The specified nextToken is invalid."))?
                    .1
            }
            None => 0,
        };
        let group = state.groups.get(&query.log_group_name).ok_or_else(|| {
            Refusal::bad_request(
                "ResourceNotFoundException",
                "The specified log group does not exist.",
            )
        })?;
        let wanted = |event: &&Event| {
            (query.start_time..=query.end_time).contains(&event.timestamp)
                && event.message.contains(&query.filter_pattern)
        };
        let mut rest = group
            .iter()
            .filter(wanted)
            .skip(page / 2 * PAGE_SIZE)
            .cloned();
        let events: Vec<_> = rest.by_ref().take(page % 2 * PAGE_SIZE).collect();
        let next = rest.next().map(|_| uuid());
        state.served += events.len();
        state
            .tokens
            .extend(next.clone().map(|token| (token, (query, page + 1))));
        Service::Logs.reply(&json!({ "events": events, "nextToken": next }))
    }
}
