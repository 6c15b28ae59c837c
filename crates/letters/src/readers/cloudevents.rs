//! A CloudEvent in its JSON format, which has no place for an error.

use super::{Payload, Report};
use crate::{Letter, encodings::decode_base64, json::Object};

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    body.get("specversion")?;
    let data = body
        .get("data")
        .map(|data| data.text().into_owned().into_bytes());
    Some(Report {
        format: "cloudevents",
        origin: Some(body.string("source")?),
        kind: Some(body.string("type")?),
        aliases: vec![body.string("id")?],
        payload: Payload::of(data.or_else(|| decode_base64(body.string("data_base64")?))),
        ..Report::default()
    })
}
