//! Replaces secrets with `[masked]`, and leaves every other byte as it is.

mod arguments;
mod assignments;
mod binary;
mod cards;
mod causes;
mod complaints;
mod credentials;
mod encoded;
mod escaped;
mod found;
mod ibans;
mod json;
mod known;
mod links;
mod names;
mod naming;
mod php;
mod phrases;
mod pointers;
mod remarks;
mod repeats;
mod scanner;
mod shaped;
mod shapes;
mod spared;
mod surroundings;
mod topics;
mod values;
mod words;
mod xml;

use std::{borrow::Cow, ops::Range};

use base64::{Engine, prelude::BASE64_STANDARD};

pub use self::{
    encoded::EncodedSecrets, found::MAX_SECRETS, names::names_a_secret, spared::SparedKeys,
};
use self::{known::KnownSecrets, names::Name, scanner::Scanner};
use crate::{Attribute, AttributeValue, Pointers};

/// Raised when a built-in rule changes, so that stored messages are read again.
pub const MASKING_VERSION: i16 = 2;

pub const MASKED: &str = "[masked]";

/// Masks by the built-in rules alone.
pub fn mask(text: &str) -> Cow<'_, str> {
    Mask::default().text(text)
}

/// Masks what a person wrote, in which a remark such as `Authorization: pending` is no secret.
pub fn mask_prose(text: &str) -> Cow<'_, str> {
    replace(text, find_in_prose(text))
}

/// The parts of the text that [`mask_prose`] replaces.
pub fn secrets_in_prose(text: &str) -> Vec<&str> {
    let secrets = find_in_prose(text).into_iter();
    secrets.map(|secret| &text[secret.span]).collect()
}

fn find_in_prose(text: &str) -> Vec<Secret> {
    let mut secrets = Scanner::of_prose(&KnownSecrets::default()).find(text);
    secrets.retain(|secret| text[secret.span.clone()] != *MASKED);
    secrets
}

/// `secrets` are in order and without overlap.
fn replace(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len() + secrets.len() * (MASKED.len() + 2));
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

/// The built-in rules and one letter's own secrets. Has no `Debug`, because it holds those.
#[derive(Clone, Default)]
pub struct Mask {
    known: KnownSecrets,
    /// Kept if they name business keys, whose values an edit can change.
    pointers: Option<Pointers>,
}

impl Mask {
    /// Collects the secrets in `documents`, which are the unmasked body and its decoded layers, to
    /// mask them wherever else they appear. The values at the JSON Pointers are secrets too.
    pub fn new<'a>(pointers: &[String], documents: impl IntoIterator<Item = &'a str>) -> Self {
        Self::with_exceptions(SparedKeys::default(), &[], pointers, documents)
    }

    /// Like `new`, for a log entry or a report, which can have the payload as one of its members.
    pub fn of_entry<'a>(pointers: &[String], documents: impl IntoIterator<Item = &'a str>) -> Self {
        let nested = pointers.iter().map(|pointer| format!("/*{pointer}"));
        Self::new(
            &Vec::from_iter(nested.chain(pointers.iter().cloned())),
            documents,
        )
    }

    /// Like `new`, but does not hide one of `spared` for its looks. `attributes` are the letter's names and texts.
    pub(crate) fn with_exceptions<'a>(
        spared: SparedKeys,
        attributes: &[(&str, &str)],
        pointers: &[String],
        documents: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::of(KnownSecrets::new(pointers, spared, attributes, documents))
    }

    fn of(known: KnownSecrets) -> Self {
        Self {
            known,
            pointers: None,
        }
    }

    pub(crate) fn with_pointers(self, pointers: &Pointers) -> Self {
        let pointers = (!pointers.business_keys.is_empty()).then(|| pointers.clone());
        Self { pointers, ..self }
    }

    pub(crate) fn with_encoded(mut self, encoded: EncodedSecrets) -> Self {
        self.known.encoded = encoded;
        self
    }

    pub(crate) fn pointers(&self) -> Option<&Pointers> {
        self.pointers.as_ref()
    }

    /// Borrows when there is no secret. Valid JSON stays valid, and so does JSON held in its strings.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.secrets(text))
    }

    /// Masks only what the built-in rules alone would not, for text in which a person has had the last word on those.
    pub fn beyond_built_in<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = self.secrets(text);
        if !secrets.is_empty() {
            let usual = Self::default().secrets(text);
            secrets.retain(|secret| {
                let same = usual.binary_search_by_key(&secret.span.start, |usual| usual.span.start);
                !same.is_ok_and(|place| usual[place].span == secret.span)
            });
        }
        replace(text, secrets)
    }

    /// An attribute's value for display, masked by its name and by its content. Binary is base64.
    pub fn attribute(&self, name: &str, attribute: &Attribute) -> String {
        let name = Name::of(name);
        let shown = match &attribute.value {
            _ if name == Some(Name::Credential) => return MASKED.into(),
            AttributeValue::Text(text) => self.text(text).into_owned(),
            AttributeValue::Binary(bytes)
                if encoded::holds_secret(&mut Scanner::new(&self.known), bytes) =>
            {
                return MASKED.into();
            }
            AttributeValue::Binary(bytes) => BASE64_STANDARD.encode(bytes),
        };
        match name.is_some_and(|name| self.known.hides(name, &shown)) {
            true => MASKED.into(),
            false => shown,
        }
    }

    /// The values at the queue's pointers. These are **not masked**: they may be digested, but never stored or shown.
    pub fn configured_values(&self) -> impl Iterator<Item = &str> {
        self.known.configured_values()
    }

    /// Whether `text` became `masked` for having more than [`MAX_SECRETS`].
    pub(crate) fn is_past_limit(&self, text: &str, masked: &str) -> bool {
        if masked.trim_matches('"') != MASKED {
            return false;
        }
        let mut scanner = Scanner::new(&self.known);
        scanner.find(text);
        scanner.is_past_limit
    }

    /// In order and without overlap.
    pub(crate) fn secrets(&self, text: &str) -> Vec<Secret> {
        Scanner::new(&self.known).find_standalone(text)
    }

    /// The mask that must still hide the secrets of `body` once `edited` replaces it. `spared`
    /// are the business keys of `edited`.
    pub(crate) fn after_edit(&self, body: &str, edited: &str, spared: SparedKeys) -> Self {
        // A secret that was copied to an ordinary key would be masked only as a repeat, and the
        // edit would pass. So repeats count only if `body` has some already.
        let mut without_repeats = Self::of(self.known.without_values());
        if without_repeats.text(body) == self.text(body) {
            without_repeats.known.spared = spared;
            return without_repeats;
        }
        Self::of(self.known.after_edit(body, edited, spared))
    }
}

pub struct Secret {
    pub span: Range<usize>,
    /// The quote to put around `[masked]` where it replaces a JSON value that was not a string.
    pub quote: String,
}

impl Secret {
    fn offset_by(self, offset: usize) -> Self {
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
