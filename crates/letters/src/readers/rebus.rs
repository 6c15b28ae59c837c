//! A message in Rebus's error queue, with all its failures as text in one header.

use regex::Regex;

use super::{Original, Payload, Report, addresses::queue_name, rebus_time};
use crate::{Letter, Remark, encodings::decode_base64, json::Object};

const FAILURE_HEADERS: [&str; 3] = [
    "rbs2-error-details",
    "rbs2-source-queue",
    "rbs2-delivery-count",
];
const FIRST_FRAME: &str = "\n   at ";

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let json = body.get("headers")?;
    let headers = json.members();
    headers.keys().find(|name| name.starts_with("rbs2-"))?;

    let cut = json.remove_members(&letter.body, |name| FAILURE_HEADERS.contains(&name));
    let queue = headers.string("rbs2-source-queue");
    Some(Report {
        format: "rebus",
        payload: Payload::of(body.string("body").and_then(decode_base64)),
        kind: headers
            .text("rbs2-msg-type")
            .and_then(|name| name.split(',').next().map(String::from)),
        aliases: Vec::from_iter(headers.string("rbs2-msg-id")),
        original: Original::without_headers(
            cut.map(|cut| letter.with_body(cut)),
            Remark::DropsRebusHeaders,
        ),
        claimed_destination: queue.as_deref().and_then(queue_name),
        origin: queue,
        remarks: Vec::from_iter(
            headers
                .has("rbs2-time-to-be-received")
                .then_some(Remark::MayHaveExpired),
        ),
        ..headers
            .text("rbs2-error-details")
            .map(|details| failure(&details, headers.time("rbs2-senttime")))
            .unwrap_or_default()
    })
}

/// From `N unhandled exceptions: <time>: <Type>: <text>`, with a blank line before each further time.
fn failure(details: &str, sent_at_ms: Option<i64>) -> Report {
    let (count, list) = details.split_once(" unhandled exception").unzip();
    let attempts = count.and_then(|count| count.rsplit(' ').next()?.parse().ok());
    let list = list.filter(|_| attempts.is_some()).unwrap_or(details);
    let exceptions: Vec<_> = time().split(list).skip(1).map(str::trim_end).collect();
    let failed_at_ms = time()
        .find_iter(list)
        .filter_map(|time| rebus_time::parse(time.as_str(), sent_at_ms))
        .max();
    // The header may be cut short, and only an exception that reaches its frames has all its text.
    let whole = exceptions
        .iter()
        .rfind(|exception| exception.contains(FIRST_FRAME));
    let Some(&exception) = whole.or(exceptions.first()) else {
        return Report {
            error_text: Some(details.into()),
            attempts,
            ..Report::default()
        };
    };
    let heading = exception
        .split(FIRST_FRAME)
        .next()
        .unwrap_or_default()
        .trim_end();
    let (name, text) = heading.split_once(": ").unzip();
    Report {
        error_type: name
            .unwrap_or(heading)
            .split_whitespace()
            .next()
            .map(String::from),
        error_text: text.map(String::from),
        stack: whole.map(|_| exception.into()),
        attempts,
        failed_at_ms,
        ..Report::default()
    }
}

/// The time before an exception, whose format depends on the consumer's locale.
fn time() -> &'static Regex {
    pattern!(r"(^(s?: )?|\n\r?\n)[0-9][^\n]{0,24}?[0-9][:.][0-9]{2}[:.][0-9]{2}[^\n]{0,24}?: ")
}
