//! Takes the original message and its payload out of a letter. Nothing here is masked.

use crate::{
    Letter, ParsedLetter, Pointers,
    readers::{DecodedLetter, Original},
};

/// What the consumer first received, or `None` if that cannot be taken from the letter.
pub fn original(letter: &Letter) -> Option<Letter> {
    // What SQS moved is its own original, so it need not be taken apart.
    if letter.source_arn().is_some() {
        return Some(letter.clone());
    }
    match DecodedLetter::original_of(letter) {
        Original::Unchanged => Some(letter.clone()),
        Original::Changed(original, _) => Some(original),
        Original::Unavailable(_) => None,
    }
}

/// As [`ParsedLetter::payload`].
pub fn payload(letter: &Letter, pointers: &Pointers) -> Option<String> {
    ParsedLetter::new(letter, pointers)
        .payload()
        .map(String::from)
}
