//! A JSON record: a logger's own entry, or the event that an export has wrapped around one.

use std::collections::BTreeMap;

use super::Each;
use crate::{
    json::Json,
    logs::{clock, fields::plain_name, streams::Event},
};

const TEXT_KEYS: [&str; 2] = ["message", "log"];
const TIME_KEYS: [&str; 2] = ["timestamp", "time"];
const STREAM_KEYS: [&str; 2] = ["logstreamname", "logstream"];
/// What else CloudWatch Logs, Docker and FireLens say about an event.
const OTHER_KEYS: [&str; 13] = [
    "containerid",
    "containername",
    "ecscluster",
    "ecstaskarn",
    "ecstaskdefinition",
    "eventid",
    "id",
    "ingestiontime",
    "loggroup",
    "loggroupname",
    "ptr",
    "source",
    "stream",
];

pub fn read(text: &str, each: &mut Each) -> Result<(), String> {
    let Some(json) = Json::parse(text) else {
        return Ok(());
    };
    if json.is_array() {
        // A row of `aws logs get-query-results`.
        let cells = json.items().map(Json::members);
        let cells = cells.filter_map(|cell| Some((cell.text("field")?, cell.text("value")?)));
        return read_row(cells.collect(), each);
    }
    let is_event = json.entries().any(|(key, _)| key == "@message")
        || json
            .entries()
            .all(|(key, _)| is_event_key(&plain_name(&key)));
    let find = |keys: &[&str]| {
        let mut entries = is_event.then(|| json.entries())?;
        let is_wanted = |key: &str| key != "@log" && keys.contains(&plain_name(key).as_str());
        let wanted = entries.by_ref().filter(|(key, _)| is_wanted(key));
        Some(
            wanted
                .min_by_key(|(key, _)| !key.starts_with('@'))?
                .1
                .text(),
        )
    };
    // Logs Insights writes UTC without saying so.
    let at = |time: &str| clock::of_value(time).or_else(|| clock::of_value(&format!("{time}Z")));
    each(Event {
        text: &find(&TEXT_KEYS).unwrap_or_else(|| json.text()),
        at: find(&TIME_KEYS).as_deref().and_then(at),
        stream: find(&STREAM_KEYS).as_deref(),
    })
}

/// Named cells are read as the JSON object that they would make.
pub fn read_row<T: Ord + serde::Serialize>(
    cells: BTreeMap<T, T>,
    each: &mut Each,
) -> Result<(), String> {
    read(&serde_json::to_string(&cells).unwrap_or_default(), each)
}

fn is_event_key(key: &str) -> bool {
    let known = [&TEXT_KEYS[..], &TIME_KEYS, &STREAM_KEYS, &OTHER_KEYS];
    known.iter().any(|keys| keys.contains(&key))
}
