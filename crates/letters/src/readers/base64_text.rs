//! Text in base64, which takes the format of what is inside it.

use super::{Payload, Report};
use crate::{
    Letter,
    encodings::{as_text, decode_base64},
    json::{Json, Object},
};

/// A word or an id can decode to shorter text by chance.
const MIN_TEXT_BYTES: usize = 12;

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let bytes = decode_base64(&letter.body)?;
    let text = as_text(&bytes)?;
    if text.len() < MIN_TEXT_BYTES && Json::parse_delimited(text).is_none() {
        return None;
    }
    Some(Report {
        is_wrapper: true,
        wrapper_name: Some("base64"),
        payload: Payload::Inner(bytes),
        ..Report::default()
    })
}
