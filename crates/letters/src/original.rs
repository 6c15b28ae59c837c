//! Takes off what was put around a message when it was parked.

use crate::{Letter, json::Json, readers};

/// What the consumer first received, or `None` if the letter does not hold it.
pub fn original(letter: &Letter) -> Option<Letter> {
    // SQS moves a message unchanged, so this is what the consumer got, whatever it looks like.
    if letter.source_arn().is_some() {
        return Some(letter.clone());
    }
    let report = readers::read(letter, Json::parse(&letter.body));
    let mut attributes = letter.attributes.clone();
    attributes.retain(|name, _| !report.added_attributes.contains(&name.as_str()));
    Some(Letter {
        body: report.payload?.into_owned(),
        attributes,
        system: letter.system.clone(),
    })
}

/// The SQS id of the message that an envelope says it wraps. It is only the sender's word.
pub fn claimed_message_id(letter: &Letter) -> Option<String> {
    const MAX_SQS_ID_BYTES: usize = 100;
    let id = readers::read(letter, Json::parse(&letter.body)).message_id?;
    (id.len() <= MAX_SQS_ID_BYTES).then(|| id.into_owned())
}
