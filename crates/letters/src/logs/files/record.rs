//! A JSON record: a logger's own entry, or the event that an export has wrapped around one.

use std::collections::BTreeMap;

use super::OnEvent;
use crate::{
    json::Json,
    logs::{fields::normalized_name, streams::Event, timestamp},
};

const TEXT_KEYS: [&str; 2] = ["message", "log"];
const TIME_KEYS: [&str; 2] = ["timestamp", "time"];
const STREAM_KEYS: [&str; 2] = ["logstreamname", "logstream"];
/// What else CloudWatch Logs and Docker say about an event.
const OTHER_KEYS: [&str; 7] = [
    "eventid",
    "id",
    "ingestiontime",
    "loggroup",
    "loggroupname",
    "ptr",
    "stream",
];
/// The lists within lists in which OTLP holds its logs, and its spans.
const OTLP_PATHS: [[&str; 3]; 2] = [
    ["resourceLogs", "scopeLogs", "logRecords"],
    ["resourceSpans", "scopeSpans", "spans"],
];

pub fn read(text: &str, each: &mut OnEvent) -> Result<(), String> {
    let Some(json) = Json::parse(text) else {
        return Ok(());
    };
    if json.is_array() {
        // A row of `aws logs get-query-results`.
        let cells = json.items().map(Json::members);
        let cells = cells.filter_map(|cell| Some((cell.text("field")?, cell.text("value")?)));
        return read_row(cells.collect(), each);
    }
    let members = json.members();
    if let Some(path) = OTLP_PATHS.iter().find(|path| members.has(path[0])) {
        return read_nested(json, path, each);
    }
    if !is_event(json) {
        return each(Event::bare(&json.text()));
    }
    // Logs Insights lists an entry's own fields too, and its `@log` is the group.
    let find = |keys: &[&str]| {
        let is_wanted = |key: &str| key != "@log" && keys.contains(&normalized_name(key).as_str());
        let wanted = json.entries().filter(|(key, _)| is_wanted(key));
        let (_, value) = wanted.min_by_key(|(key, _)| !key.starts_with('@'))?;
        Some(value.text())
    };
    // Logs Insights writes UTC without saying so.
    let at =
        |time: &str| timestamp::of_value(time).or_else(|| timestamp::of_value(&format!("{time}Z")));
    each(Event {
        text: &find(&TEXT_KEYS).unwrap_or_default(),
        at: find(&TIME_KEYS).as_deref().and_then(at),
        stamp: "",
        stream: find(&STREAM_KEYS).as_deref(),
    })
}

fn read_nested(json: Json, path: &[&str], each: &mut OnEvent) -> Result<(), String> {
    let Some((key, rest)) = path.split_first() else {
        return each(Event::bare(json.raw()));
    };
    let list = json.members().get(key);
    let mut items = list.into_iter().flat_map(Json::items);
    items.try_for_each(|item| read_nested(item, rest, each))
}

/// Named cells are read as the JSON object that they would make.
pub fn read_row<T: Ord + serde::Serialize>(
    cells: BTreeMap<T, T>,
    each: &mut OnEvent,
) -> Result<(), String> {
    read(&serde_json::to_string(&cells).unwrap_or_default(), each)
}

fn is_event(json: Json) -> bool {
    let known = [&TEXT_KEYS[..], &TIME_KEYS, &STREAM_KEYS, &OTHER_KEYS];
    let is_known = |key: String| known.iter().any(|keys| keys.contains(&key.as_str()));
    let members = json.members();
    members.has("@message") || json.is_object() && members.keys().map(normalized_name).all(is_known)
}
