//! A letter that is taken apart once, for a caller with several questions about it.

use crate::{
    DecodedText, Letter, Mask, Pointers, Reading,
    readers::{DecodedLetter, Original},
    reading::read_decoded,
};

const MAX_SQS_ID_BYTES: usize = 100;

/// Has no `Debug`, because it holds the letter's secrets unmasked.
pub struct ParsedLetter<'a> {
    letter: &'a Letter,
    pointers: &'a Pointers,
    decoded: DecodedLetter<'a>,
}

impl<'a> ParsedLetter<'a> {
    pub fn new(letter: &'a Letter, pointers: &'a Pointers) -> Self {
        Self {
            letter,
            pointers,
            decoded: DecodedLetter::new(letter, pointers),
        }
    }

    pub fn letter(&self) -> &'a Letter {
        self.letter
    }

    /// As [`read`](crate::read).
    pub fn read(&self) -> Reading {
        read_decoded(self.letter, &self.decoded, self.pointers)
    }

    /// As [`mask_for`](crate::mask_for).
    pub fn mask(&self) -> Mask {
        self.decoded
            .mask(self.pointers)
            .with_pointers(self.pointers)
    }

    /// The innermost payload, decoded for display. Protobuf and a PHP object are JSON, and other binary is base64.
    pub fn payload(&self) -> Option<&str> {
        self.decoded
            .has_payload
            .then(|| self.decoded.layers.innermost())
    }

    /// The text in the payload's base64 fields and in binary or base64 attributes, as it may be shown.
    pub fn decoded_texts(&self, mask: &Mask) -> Vec<DecodedText> {
        let opaque = &self.decoded.opaque;
        if opaque.documents().next().is_none() {
            return Vec::new();
        }
        opaque.masked(mask, &mask.text(self.decoded.layers.innermost()))
    }

    /// Like [`Self::decoded_texts`], but **not masked**.
    pub fn revealed_texts(&self) -> Vec<DecodedText> {
        self.decoded.opaque.revealed()
    }

    /// The record of its failure that the payload was taken from, and then each layer around that. **Not masked**.
    pub fn envelopes(&self) -> impl Iterator<Item = &str> {
        self.decoded.layers.envelopes()
    }

    /// What the consumer first received, or `None` if that cannot be taken from the letter.
    pub fn original(&self) -> Option<&Letter> {
        match &self.decoded.report.original {
            // SQS moves a message unchanged, so this is what the consumer got, whatever it looks like.
            _ if self.letter.source_arn().is_some() => Some(self.letter),
            Original::Unchanged => Some(self.letter),
            Original::Changed(original, _) => Some(original),
            Original::Unavailable(_) => None,
        }
    }

    /// The SQS id of the message that an envelope says it wraps. Any sender can forge it.
    pub fn claimed_message_id(&self) -> Option<&str> {
        let id = self.decoded.report.message_id.as_deref();
        id.filter(|id| id.len() <= MAX_SQS_ID_BYTES)
    }
}
