//! The level, time and message of an entry that is made of fields.

use regex::Captures;

use crate::{
    json::Json,
    logs::{
        fields::{Fields, normalized_name},
        level::Level,
        timestamp,
    },
};

const MAX_HOLES: usize = 16;
pub const LEVEL_KEYS: [&str; 6] = [
    "levelname",
    "level",
    "lvl",
    "loglevel",
    "severity",
    "severitytext",
];
const TEMPLATE_KEY: &str = "messagetemplate";
pub const MESSAGE_KEYS: [&str; 10] = [
    "formattedmessage",
    "renderedmessage",
    TEMPLATE_KEY,
    "msg",
    "message",
    "event",
    "text",
    "log",
    "fullmessage",
    "shortmessage",
];
const TIME_KEYS: [&str; 11] = [
    "timestamp",
    "time",
    "ts",
    "datetime",
    "date",
    "asctime",
    "timemillis",
    "timeunixnano",
    "observedtimeunixnano",
    "instantepochsecond",
    "failedat",
];

/// `outer` is the level of the entry that this one is nested in.
pub fn level(fields: &Fields, outer: Option<Level>) -> Option<Level> {
    let named = |keys: &[&str]| fields.all(keys).find_map(|name| Level::named(&name.text()));
    named(&LEVEL_KEYS)
        .or_else(|| Level::of_severity(fields.text(&["severitynumber"])?.parse().ok()?))
        .or(outer)
        // Datadog's name for it, which a payload can have too.
        .or_else(|| named(&["status"]))
        // Serilog leaves out the level Information.
        .or_else(|| fields.get(&[TEMPLATE_KEY]).map(|_| Level::Info))
}

pub fn time(fields: &Fields) -> String {
    let times = fields.all(&TIME_KEYS).filter(|time| !time.is_object());
    let best = times
        .map(Json::text)
        .min_by_key(|time| timestamp::of_value(time).is_none());
    best.unwrap_or_default().into()
}

pub fn message(fields: &Fields) -> String {
    // Outside OpenTelemetry, a `body` is the payload.
    let has_severity = fields.get(&["severitytext", "severitynumber"]).is_some();
    let body_keys = ["bodystringvalue", "body"];
    let body_keys = body_keys.into_iter().filter(|_| has_severity);
    let found = MESSAGE_KEYS.into_iter().chain(body_keys).find_map(|key| {
        let mut all = fields.iter();
        all.find(|(path, value)| *path == key && value.is_string())
    });
    let Some((key, message)) = found else {
        return String::new();
    };
    let arguments = fields.get(&["arguments"]);
    if key == TEMPLATE_KEY || arguments.is_some() {
        return filled(&message.text(), arguments, fields);
    }
    message.text().into()
}

/// Serilog's holes are named, and Logback's take the arguments in order.
fn filled(template: &str, arguments: Option<Json>, fields: &Fields) -> String {
    let mut arguments = arguments.into_iter().flat_map(Json::items);
    let holes = pattern!(r"\{[@$]?([[:word:]]*)(?:[:,][^{}]*)?\}");
    let filled = holes.replacen(template, MAX_HOLES, |hole: &Captures| {
        let value = match &hole[1] {
            "" => arguments.next().map(|value| value.text().into_owned()),
            name => fields
                .text(&[normalized_name(name).as_str()])
                .map(String::from),
        };
        value.unwrap_or_else(|| hole[0].to_owned())
    });
    filled.into()
}
