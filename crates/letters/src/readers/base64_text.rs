//! Text in base64, which takes the format of what is inside it.

use super::{Payload, Report};
use crate::{
    Letter,
    encodings::decode_base64,
    json::{Json, Object},
};

/// A word or an id can decode to shorter text by chance.
const MIN_TEXT_BYTES: usize = 12;

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let text = String::from_utf8(decode_base64(&letter.body)?).ok()?;
    let is_binary = text.contains(|char: char| char.is_control() && !char.is_whitespace());
    if is_binary || text.len() < MIN_TEXT_BYTES && Json::parse_delimited(&text).is_none() {
        return None;
    }
    Some(Report {
        is_wrapper: true,
        wrapper_name: Some("base64"),
        payload: Payload::Inner(text.into()),
        ..Report::default()
    })
}
