//! One reader for each way in which a message gets parked.
//!
//! A reader knows nothing of masking, limits or classes. It asks for more than one telling field
//! before it claims a letter, because a payload mistaken for an envelope would be replayed in part.

mod context_envelope;
mod lambda_async_dlq;
mod lambda_destination;
mod lambda_stream;
mod plain;

use std::borrow::Cow;

use crate::{
    Letter,
    json::{Json, Object},
};

/// The object has the members of the body, and is empty if the body is not a JSON object.
type Reader = for<'a> fn(&'a Letter, &Object<'a>) -> Option<Report<'a>>;

/// Outermost first: a letter with Lambda's attributes can have any body.
const READERS: [Reader; 4] = [
    lambda_async_dlq::read,
    lambda_destination::read,
    lambda_stream::read,
    context_envelope::read,
];

/// What a letter says about its own failure.
#[derive(Default)]
pub struct Report<'a> {
    pub format: &'static str,
    pub error_type: Option<Cow<'a, str>>,
    pub error_text: Option<Cow<'a, str>>,
    /// Tells failures apart where their type and text do not, and so is part of the class.
    pub qualifier: Option<String>,
    pub stack: Option<Cow<'a, str>>,
    pub attempts: Option<u32>,
    pub consumer_version: Option<Cow<'a, str>>,
    pub origin: Option<Cow<'a, str>>,
    /// The SQS id of the message inside.
    pub message_id: Option<Cow<'a, str>>,
    /// The body that the consumer received.
    pub payload: Option<Cow<'a, str>>,
    /// The attributes that the consumer did not receive.
    pub added_attributes: &'static [&'static str],
}

impl Report<'_> {
    pub fn has_error(&self) -> bool {
        self.error_type.is_some() || self.error_text.is_some()
    }
}

pub fn read<'a>(letter: &'a Letter, body: Option<Json<'a>>) -> Report<'a> {
    let members = body.map(Json::members).unwrap_or_default();
    let report = READERS.iter().find_map(|read| read(letter, &members));
    report.unwrap_or_else(|| plain::read(letter, body))
}

/// The name in a Lambda function's ARN, without its version or alias.
fn function_name(arn: &str) -> Option<&str> {
    arn.split_once(":function:")?.1.split(':').next()
}
