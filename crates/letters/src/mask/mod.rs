//! Replaces secrets with `[masked]`, and leaves every other byte as it is.

mod assignments;
mod binary;
mod cards;
mod credentials;
mod echoes;
mod encoded;
mod escaped;
mod json;
mod keys;
mod known;
mod pairs;
mod php;
mod pointers;
mod search;
mod values;
mod words;
mod xml;

use std::{borrow::Cow, ops::Range};

use base64::{Engine, prelude::BASE64_STANDARD};

pub use self::cards::{Numbers, card_numbers};
use self::{known::Known, search::Search};
use crate::{Attribute, AttributeValue, Pointers};

/// Raised when a built-in rule changes, so that stored messages are read again.
pub const MASKING_VERSION: i16 = 1;

pub const MASKED: &str = "[masked]";

/// Masks by the built-in rules alone.
pub fn mask(text: &str) -> Cow<'_, str> {
    Mask::default().text(text)
}

/// The built-in rules and one letter's own secrets. Has no `Debug`, because it holds those.
#[derive(Clone, Default)]
pub struct Mask {
    known: Known,
    /// Kept if they name business keys, whose values an edit can change.
    pointers: Option<Pointers>,
}

impl Mask {
    /// Learns the secrets in `documents`, the clear body and its decoded layers, to hide them
    /// wherever else they show. The values at the JSON Pointers are secrets too.
    pub fn new<'a>(pointers: &[String], documents: impl IntoIterator<Item = &'a str>) -> Self {
        Self::sparing(Numbers::new(), pointers, documents)
    }

    /// Like `new`, but takes none of `spared` for a card number.
    pub(crate) fn sparing<'a>(
        spared: Numbers,
        pointers: &[String],
        documents: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::of(Known::new(pointers, spared, documents))
    }

    fn of(known: Known) -> Self {
        Self {
            known,
            pointers: None,
        }
    }

    pub(crate) fn with_pointers(self, pointers: &Pointers) -> Self {
        let pointers = (!pointers.business_keys.is_empty()).then(|| pointers.clone());
        Self { pointers, ..self }
    }

    pub(crate) fn pointers(&self) -> Option<&Pointers> {
        self.pointers.as_ref()
    }

    /// Borrows when there is no secret. Valid JSON stays valid, and so does JSON held in its strings.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let secrets = self.secrets(text);
        if secrets.is_empty() {
            return text.into();
        }
        let mut masked = String::with_capacity(text.len());
        let mut position = 0;
        for Secret { span, quote } in secrets {
            masked.extend([&text[position..span.start], &quote, MASKED, &quote]);
            position = span.end;
        }
        masked.push_str(&text[position..]);
        if masked == text {
            text.into()
        } else {
            masked.into()
        }
    }

    /// An attribute's value for display, masked by its name and by its content. Binary is base64.
    pub fn attribute(&self, name: &str, attribute: &Attribute) -> String {
        match &attribute.value {
            _ if keys::is_telling(name) => MASKED.into(),
            AttributeValue::Text(text) => self.text(text).into_owned(),
            AttributeValue::Binary(bytes)
                if encoded::holds_secret(&mut Search::new(&self.known), bytes) =>
            {
                MASKED.into()
            }
            AttributeValue::Binary(bytes) => BASE64_STANDARD.encode(bytes),
        }
    }

    /// In order and without overlap.
    pub(crate) fn secrets(&self, text: &str) -> Vec<Secret> {
        Search::new(&self.known).whole(text)
    }

    /// The mask that must still hide the secrets of `body` once `edited` takes its place, with the
    /// business keys `spared`.
    pub(crate) fn after_edit(&self, body: &str, edited: &str, spared: Numbers) -> Self {
        // A copy under an ordinary key would pass for an echo, so echoes count only if `body` has some.
        let mut by_place = Self::of(self.known.without_values());
        if by_place.text(body) == self.text(body) {
            by_place.known.spared = spared;
            return by_place;
        }
        Self::of(self.known.after_edit(body, edited, spared))
    }
}

pub struct Secret {
    pub span: Range<usize>,
    /// Goes around the mask where that takes the place of a JSON value which was not a string.
    pub quote: String,
}

impl Secret {
    fn shifted(self, offset: usize) -> Self {
        Self {
            span: offset + self.span.start..offset + self.span.end,
            ..self
        }
    }
}

impl From<Range<usize>> for Secret {
    fn from(span: Range<usize>) -> Self {
        Self {
            span,
            quote: String::new(),
        }
    }
}
