//! Takes the original message and its payload out of a letter. Nothing here is masked.

use crate::{
    Letter,
    readers::{DecodedLetter, Original},
};

/// What the consumer first received, or `None` if that cannot be taken from the letter.
pub fn original(letter: &Letter) -> Option<Letter> {
    // SQS moves a message unchanged, so this is what the consumer got, whatever it looks like.
    if letter.source_arn().is_some() {
        return Some(letter.clone());
    }
    match DecodedLetter::new(letter).report.original {
        Original::Unchanged => Some(letter.clone()),
        Original::Changed(original, _) => Some(original),
        Original::Unavailable(_) => None,
    }
}

/// The innermost payload, decoded for display. Binary is base64, and a PHP object is JSON.
pub fn payload(letter: &Letter) -> Option<String> {
    let decoded_letter = DecodedLetter::new(letter);
    decoded_letter
        .has_payload
        .then(|| decoded_letter.innermost().into())
}

/// The SQS id of the message that an envelope says it wraps. Any sender can forge it.
pub fn claimed_message_id(letter: &Letter) -> Option<String> {
    const MAX_SQS_ID_BYTES: usize = 100;
    let id = DecodedLetter::new(letter).report.message_id?;
    (id.len() <= MAX_SQS_ID_BYTES).then_some(id)
}
