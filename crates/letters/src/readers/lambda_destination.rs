//! The record that Lambda sends to the destination of an asynchronous invoke.

use super::{Report, function_name};
use crate::{Letter, json::Object};

pub fn read<'a>(_: &'a Letter, body: &Object<'a>) -> Option<Report<'a>> {
    let request = body.object("requestContext");
    let (condition, function_arn) = (request.text("condition")?, request.text("functionArn")?);
    body.keys().find(|&key| key == "requestPayload")?;

    let response = body.object("responsePayload");
    let mut report = Report {
        format: "lambda-destination",
        attempts: request.count("approximateInvokeCount"),
        consumer_version: body.object("responseContext").text("executedVersion"),
        payload: body
            .get("requestPayload")
            .map(|payload| payload.raw().into()),
        ..Report::default()
    };
    if condition != "Success" {
        report.error_type = response.text("errorType");
        report.error_text = response.text("errorMessage");
        report.stack = response.first_lines(&["stackTrace", "trace", "stack"]);
        if !report.has_error() {
            // A condition names no cause, so two functions must not share it.
            report.error_text = Some(condition);
            report.qualifier = function_name(&function_arn).map(|name| format!("function {name}"));
        }
    }
    Some(Report {
        origin: Some(function_arn),
        ..report
    })
}
