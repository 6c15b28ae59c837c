//! Takes the original message and its payload out of a letter. Nothing here is masked.

use crate::{Letter, ParsedLetter, readers::DecodedLetter};

/// What the consumer first received, or `None` if that cannot be taken from the letter.
pub fn original(letter: &Letter) -> Option<Letter> {
    // What SQS moved is its own original, so it need not be taken apart.
    if letter.source_arn().is_some() {
        return Some(letter.clone());
    }
    ParsedLetter::new(letter).original().cloned()
}

/// The innermost payload, decoded for display. Binary is base64, and a PHP object is JSON.
pub fn payload(letter: &Letter) -> Option<String> {
    let decoded_letter = DecodedLetter::new(letter);
    decoded_letter
        .has_payload
        .then(|| decoded_letter.innermost().into())
}
