//! An event that only carries a record of a failure, as EventBridge does for Lambda.

use super::{
    Payload, Reader, Report, context_envelope::speaks_of_failure, eventbridge_pipes,
    lambda_destination, lambda_stream, step_functions,
};
use crate::{
    Letter,
    json::{Json, Object},
};

const CONTENT_KEYS: [&str; 5] = ["detail", "data", "payload", "message", "body"];
/// A team's own envelope is judged together with what stands around it, so it is not here.
const RECORDS: [Reader; 3] = [
    lambda_destination::read,
    lambda_stream::read,
    eventbridge_pipes::read,
];

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let is_content = |key: &str| CONTENT_KEYS.iter().any(|it| it.eq_ignore_ascii_case(key));
    let (_, content) = body.pairs().find(|(key, value)| {
        is_content(key) && (value.raw().contains("condition") || value.raw().contains("Cause"))
    })?;
    // With an error of its own, it is an envelope around a message that is such a record.
    if body.keys().any(speaks_of_failure) {
        return None;
    }
    let service = [
        ("detail-type", "eventbridge"),
        ("specversion", "cloudevents"),
    ];
    let service = service.into_iter().find(|(key, _)| body.has(key));
    let inner = Letter::default().with_body(content.text());
    is_record(&inner, service.is_some()).then(|| Report {
        is_wrapper: true,
        wrapper_name: Some(service.map_or("event", |(_, name)| name)),
        payload: Payload::Inner(inner.body.into()),
        aliases: Vec::from_iter(body.string("id")),
        ..Report::default()
    })
}

/// In any other object, a caught error is part of a workflow's input.
fn is_record(inner: &Letter, is_in_event: bool) -> bool {
    let members = (Json::parse(&inner.body).map(Json::members)).unwrap_or_default();
    RECORDS.iter().any(|read| read(inner, &members).is_some())
        || is_in_event && step_functions::read(inner, &members).is_some()
}
