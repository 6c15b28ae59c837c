//! A Lambda function's dead-letter queue: the event, with three attributes added.

use super::{Original, Report};
use crate::{Letter, Remark, json::Object, logs::timestamp};

const ATTRIBUTES: [&str; 3] = ["RequestID", "ErrorCode", "ErrorMessage"];
/// The invoke's status when it was the function that failed, and not Lambda.
const FUNCTION_RAN: &str = "200";

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let [Some(request_id), Some(status), Some(message)] =
        ATTRIBUTES.map(|name| letter.text_attribute(name))
    else {
        return None;
    };
    let event = letter.without_attributes(|name| ATTRIBUTES.contains(&name));
    Some(Report {
        format: "lambda-async-dlq",
        error_text: Some(message.into()),
        qualifier: (status != FUNCTION_RAN).then(|| format!("status {status}")),
        // Of Lambda's own texts, only this one can start with a time.
        failed_at_ms: timestamp::near_start(message).filter(|_| message.contains("Task timed out")),
        aliases: vec![request_id.into()],
        original: Original::without_headers(Some(event), Remark::DropsLambdaAttributes),
        remarks: vec![Remark::FunctionNotNamed],
        ..Report::default()
    })
}
