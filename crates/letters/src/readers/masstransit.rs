//! A message that MassTransit moved to an `_error` or `_skipped` queue.

use super::{Original, Payload, Report, addresses::queue_name};
use crate::{Letter, Remark, json::Object, logs::timestamp};

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let reason = letter.header("MT-Reason");
    let urn = body
        .get("messageType")
        .and_then(|types| types.items().next())
        .map(|urn| urn.text());
    let message_type = urn
        .as_deref()
        .and_then(|urn| urn.strip_prefix("urn:message:"));
    // The raw serializer writes no envelope.
    let message = body.get("message").filter(|_| message_type.is_some());
    if reason.is_none() && message.is_none() {
        return None;
    }

    let address = letter.header("MT-Fault-InputAddress");
    let repeats = [
        letter.count("MT-Fault-RetryCount"),
        body.object("headers").count("MT-Redelivery-Count"),
    ];
    let stripped = reason
        .is_some()
        .then(|| letter.without_attributes(is_failure_header));
    Some(Report {
        format: "masstransit",
        error_type: letter.header("MT-Fault-ExceptionType"),
        error_text: letter.header("MT-Fault-Message"),
        stack: letter.header("MT-Fault-StackTrace"),
        attempts: repeats
            .into_iter()
            .flatten()
            .reduce(u32::saturating_add)
            .map(|repeats| repeats.saturating_add(1)),
        failed_at_ms: letter
            .header("MT-Fault-Timestamp")
            .and_then(|time| timestamp::of_value(&time)),
        consumer_version: letter.header("MT-Host-AssemblyVersion"),
        payload: message.map_or(Payload::Body, |message| {
            Payload::Inner(message.raw().into())
        }),
        kind: message_type
            .map(String::from)
            .or_else(|| letter.header("MT-Fault-MessageType")),
        aliases: Vec::from_iter(message.and_then(|_| body.string("messageId"))),
        original: Original::without_headers(stripped, Remark::DropsMassTransitHeaders),
        // Never the envelope's `destinationAddress`, which can be a topic.
        claimed_destination: address.as_deref().and_then(queue_name),
        origin: address,
        remarks: Vec::from_iter(
            (reason.as_deref() == Some("dead-letter")).then_some(Remark::NoConsumer),
        ),
        ..Report::default()
    })
}

/// `MT-Fault-Address` says where faults are to be sent.
fn is_failure_header(name: &str) -> bool {
    name == "MT-Reason"
        || name.starts_with("MT-Host-")
        || name.starts_with("MT-Fault-") && name != "MT-Fault-Address"
}
