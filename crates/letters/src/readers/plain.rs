//! A message with nothing around it, which is how SQS itself parks one.

use super::Report;
use crate::{Letter, json::Json};

pub fn read<'a>(letter: &'a Letter, body: Option<Json<'a>>) -> Report<'a> {
    Report {
        format: if body.is_some() {
            "plain-json"
        } else {
            "plain-text"
        },
        origin: letter.source_arn().map(Into::into),
        payload: Some(letter.body.as_str().into()),
        ..Report::default()
    }
}
