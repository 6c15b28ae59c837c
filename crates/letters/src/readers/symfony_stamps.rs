//! What the stamps of a Symfony Messenger envelope say, whichever serializer wrote them.

use super::Report;
use crate::{
    Remark,
    json::{Json, Object},
    logs::timestamp,
};

const NAMESPACE: &str = r"Symfony\Component\Messenger\Stamp\";
const PARKED: &str = "SentToFailureTransportStamp";
const FAILURE_STAMPS: [&str; 4] = [PARKED, "RedeliveryStamp", "DelayStamp", "ErrorDetailsStamp"];
const MAX_CAUSES: usize = 8;

pub fn is_failure_stamp(class: &str) -> bool {
    class
        .strip_prefix(NAMESPACE)
        .is_some_and(|name| FAILURE_STAMPS.contains(&name))
}

/// `lists` gives the JSON text of all the stamps of a class. The flag is whether Symfony itself
/// parked the message, after which it never does so again.
pub fn report(lists: impl Fn(&str) -> Option<String>) -> (Report, bool) {
    let [parkings, redeliveries, _, errors] =
        FAILURE_STAMPS.map(|name| lists(&[NAMESPACE, name].concat()).unwrap_or_default());
    // Before there was an `ErrorDetailsStamp`, a `RedeliveryStamp` held the error.
    let with_error = stamps(&redeliveries).filter(|stamp| stamp.has("exceptionMessage"));
    let error = with_error.chain(stamps(&errors)).last().unwrap_or_default();
    let exception = error.object("flattenException");
    // Parking adds a last stamp that counts from 0 again.
    let retries = stamps(&redeliveries)
        .filter_map(|stamp| stamp.count("retryCount"))
        .max();
    let receiver = stamps(&parkings)
        .last()
        .and_then(|stamp| stamp.string("originalReceiverName"));
    // The stamp of a retry is older than the failure that followed it, so only parking's counts.
    let parking = stamps(&redeliveries)
        .last()
        .filter(|_| !parkings.is_empty());
    let report = Report {
        error_type: error
            .string("exceptionClass")
            .or_else(|| exception.string("class")),
        error_text: error.string("exceptionMessage"),
        stack: stack(&exception),
        attempts: retries.map(|retries| retries.saturating_add(1)),
        failed_at_ms: parking.as_ref().and_then(redelivered_at),
        remarks: Vec::from_iter(receiver.is_some().then_some(Remark::TransportAlias)),
        origin: receiver.map(|alias| format!("transport {alias}")),
        ..Report::default()
    };
    (report, !parkings.is_empty())
}

/// JSON has it as text, and PHP as a `DateTimeImmutable`. A zone such as `Europe/Paris` gives no time,
/// because its offset is not known here.
fn redelivered_at(stamp: &Object) -> Option<i64> {
    stamp.time("redeliveredAt").or_else(|| {
        let time = stamp.object("redeliveredAt");
        let (date, zone) = (time.text("date")?, time.text("timezone")?);
        let offset = match &*zone {
            "UTC" | "Etc/UTC" | "GMT" | "Z" => "Z",
            offset if offset.starts_with(['+', '-']) => offset,
            _ => return None,
        };
        timestamp::of_value(&format!("{date}{offset}"))
    })
}

/// A list that was converted from PHP is a JSON object.
fn stamps(list: &str) -> impl Iterator<Item = Object<'_>> {
    let lists = Json::parse(list).into_iter();
    lists
        .flat_map(|list| list.items().chain(list.entries().map(|(_, stamp)| stamp)))
        .map(Json::members)
}

fn stack(exception: &Object) -> Option<String> {
    let frames = |exception: &Object| exception.first_string(&["traceAsString", "trace_as_string"]);
    let causes = std::iter::successors(exception.get("previous"), |cause| {
        cause.members().get("previous")
    });
    let causes = causes.take(MAX_CAUSES).filter_map(|cause| {
        let cause = cause.members();
        let (class, text) = (
            cause.text("class")?,
            cause.text("message").unwrap_or_default(),
        );
        Some(format!(
            "\nCaused by: {class}: {text}\n{}",
            frames(&cause).unwrap_or_default()
        ))
    });
    Some(frames(exception).into_iter().chain(causes).collect())
        .filter(|stack: &String| !stack.is_empty())
}
