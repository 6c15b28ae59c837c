//! A Lambda function's dead-letter queue: the event, with three attributes added.

use super::Report;
use crate::{Letter, json::Object};

const ATTRIBUTES: [&str; 3] = ["RequestID", "ErrorCode", "ErrorMessage"];
/// The invoke's status when it was the function that failed, and not Lambda.
const FUNCTION_RAN: &str = "200";

pub fn read<'a>(letter: &'a Letter, _: &Object<'a>) -> Option<Report<'a>> {
    let [Some(_), Some(status), Some(message)] = ATTRIBUTES.map(|name| letter.text_attribute(name))
    else {
        return None;
    };
    Some(Report {
        format: "lambda-async-dlq",
        error_text: Some(message.into()),
        qualifier: (status != FUNCTION_RAN).then(|| format!("status {status}")),
        payload: Some(letter.body.as_str().into()),
        added_attributes: &ATTRIBUTES,
        ..Report::default()
    })
}
