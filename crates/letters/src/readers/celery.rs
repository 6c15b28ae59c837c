//! A Celery task as kombu sends it, which names no error. It is usually inside base64.

use super::{Payload, Report, addresses::legal_queue_name};
use crate::{Letter, Remark, encodings::decode_base64, json::Object};

/// `headers.retries` counts only explicit retries, so the attempts are not known.
pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let (headers, properties) = (body.object("headers"), body.object("properties"));
    let (task, arguments) = (headers.string("task")?, body.string("body")?);
    let is_base64 = properties
        .text("body_encoding")
        .is_none_or(|encoding| encoding == "base64");
    let decoded = is_base64.then(|| decode_base64(&arguments)).flatten();
    let routing_key = properties.object("delivery_info").string("routing_key");
    Some(Report {
        format: "celery",
        payload: Payload::Inner(decoded.unwrap_or(arguments.into())),
        kind: Some(task),
        aliases: Vec::from_iter(headers.string("id")),
        claimed_destination: routing_key.as_deref().map(legal_queue_name),
        origin: routing_key,
        remarks: Vec::from_iter(headers.has("expires").then_some(Remark::MayHaveExpired)),
        ..Report::default()
    })
}
