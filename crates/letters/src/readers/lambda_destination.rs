//! The record that Lambda sends to the destination of an asynchronous invoke.

use super::{Original, Payload, Report, addresses::function_name};
use crate::{Letter, Remark, json::Object};

const MAX_CAUSES: usize = 8;

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let request = body.object("requestContext");
    let (condition, function_arn) = (request.string("condition")?, request.string("functionArn")?);
    body.keys().find(|&key| key == "requestPayload")?;

    let event = body.get("requestPayload").map(|event| event.raw());
    let mut report = Report {
        format: "lambda-destination",
        attempts: request.count("approximateInvokeCount"),
        consumer_version: body.object("responseContext").string("executedVersion"),
        origin: Some(function_arn.clone()),
        payload: Payload::of(event),
        aliases: Vec::from_iter(request.string("requestId")),
        original: Original::inside(letter, event, Remark::EventOnly),
        claimed_destination: Some(function_arn.clone()),
        ..Report::default()
    };
    if condition == "Success" {
        report.remarks.push(Remark::AlreadySucceeded);
        return Some(report);
    }
    report.failed_at_ms = body.time("timestamp");
    let response = body.object("responsePayload");
    report.error_type = response.string("errorType");
    report.error_text = response.string("errorMessage");
    report.stack = stack(&response);
    if !report.has_error() {
        // A condition does not name a cause, so each function gets its own class.
        report.error_text = Some(condition);
        report.qualifier = function_name(&function_arn).map(|name| format!("function {name}"));
    }
    Some(report)
}

/// With the causes that the Java and .NET runtimes nest in an error.
fn stack(error: &Object) -> Option<String> {
    let frames = |error: &Object| {
        error
            .first_lines(&["stackTrace", "trace", "stack"])
            .map(String::from)
    };
    let causes = std::iter::successors(error.get("cause"), |cause| cause.members().get("cause"));
    let causes = causes.take(MAX_CAUSES).filter_map(|cause| {
        let cause = cause.members();
        let (name, text) = (
            cause.text("errorType")?,
            cause.text("errorMessage").unwrap_or_default(),
        );
        let indented = frames(&cause).map(|frames| format!("\n{frames}").replace('\n', "\n\tat "));
        Some(format!(
            "\nCaused by: {name}: {text}{}",
            indented.unwrap_or_default()
        ))
    });
    Some(frames(error).into_iter().chain(causes).collect())
        .filter(|stack: &String| !stack.is_empty())
}
