//! A body that was compressed, and then put in base64 because SQS takes only text.

use super::{Payload, Report};
use crate::{
    Letter,
    encodings::{decode_base64, is_gzip},
    json::Object,
};

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let gzip = decode_base64(&letter.body).filter(|bytes| is_gzip(bytes))?;
    Some(Report {
        format: "gzip-base64",
        is_wrapper: true,
        payload: Payload::Inner(gzip),
        ..Report::default()
    })
}
