//! The text inside a payload's base64 fields, and inside attributes that are binary or base64.
//!
//! Fields are masked in a copy of the payload that has each decoded in its place. So every rule that
//! goes by a name, a neighbour or a pointer applies to them as it does to JSON held in a string.

mod decoder;
mod runs;
mod strings;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use decoder::Decoder;
use strings::{for_each_string, replace_strings};

use crate::{
    Attribute, AttributeValue, MASKED, Mask,
    encodings::quoted,
    json::{Json, unescape},
    mask::EncodedSecrets,
    readers::Limit,
    text::MAX_FIELD_BYTES,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodedText {
    /// A JSON Pointer into the payload, or an attribute's name.
    pub name: String,
    pub is_attribute: bool,
    pub text: String,
}

/// Has no `Debug`, because it holds the letter's secrets unmasked.
#[derive(Default)]
pub struct Opaque {
    fields: Vec<Encoded<String>>,
    attributes: Vec<Encoded<Attribute>>,
    /// The payload with its fields decoded in place, if it has any.
    expanded: Option<String>,
}

struct Encoded<T> {
    name: String,
    raw: T,
    text: Result<String, Limit>,
}

impl Opaque {
    /// A payload that is not JSON counts as one field.
    pub fn new(
        payload: &str,
        json: Option<Json>,
        attributes: [&BTreeMap<String, Attribute>; 2],
        mut decoder: Decoder,
    ) -> Self {
        let mut opaque = Self::default();
        if let Some(json) = json {
            opaque.decode_fields(json, &mut decoder);
        } else if let Some(text) = decoder.base64(payload.trim_ascii(), 0) {
            let (name, raw) = (String::new(), payload.into());
            opaque.expanded = text.as_deref().ok().map(quoted);
            opaque.fields.push(Encoded { name, raw, text });
        }
        for (name, attribute) in attributes.into_iter().flatten() {
            let decoded = match &attribute.value {
                AttributeValue::Text(text) => decoder.base64(text, 0),
                AttributeValue::Binary(bytes) => decoder.bytes(bytes),
            };
            if let Some(text) = decoded {
                let (name, raw) = (name.clone(), attribute.clone());
                opaque.attributes.push(Encoded { name, raw, text });
            }
        }
        opaque
    }

    fn decode_fields(&mut self, payload: Json, decoder: &mut Decoder) {
        let mut found = Vec::new();
        self.expanded = replace_strings(payload, |string, depth| {
            let text = decoder.base64(string, depth)?;
            found.push((string.to_owned(), text.clone()));
            text.ok()
        });
        // Most payloads have none, and so need no pointers.
        if found.is_empty() {
            return;
        }
        let mut found = found.into_iter().peekable();
        for_each_string(payload, |pointer, string| {
            let Some((_, text)) = found.next_if(|(next, _)| next == string) else {
                return false;
            };
            self.fields.push(Encoded {
                name: pointer[..pointer.floor_char_boundary(MAX_FIELD_BYTES)].into(),
                raw: unescape(string).into(),
                text,
            });
            true
        });
    }

    /// The first limit that kept something from being decoded.
    pub fn limit(&self) -> Option<Limit> {
        let fields = self.fields.iter().map(|field| &field.text);
        let mut texts = fields.chain(self.attributes.iter().map(|attribute| &attribute.text));
        texts.find_map(|text| text.as_ref().err().copied())
    }

    /// The texts in which the letter can have secrets that its layers do not show.
    pub fn documents(&self) -> impl Iterator<Item = &str> {
        let attributes = (self.attributes.iter()).filter_map(|it| it.text.as_deref().ok());
        self.expanded.as_deref().into_iter().chain(attributes)
    }

    /// Adds each field whose text has a secret or was not read, and says whether there was one.
    pub fn add_secret_fields(&self, mask: &Mask, secrets: &mut EncodedSecrets) -> bool {
        let (masked, mut has_one) = (self.masked_fields(mask), false);
        for field in &self.fields {
            if !(field.text.as_ref()).is_ok_and(|text| masked.get(&field.name) == Some(text)) {
                secrets.add_text(&field.raw);
                has_one = true;
            }
        }
        has_one
    }

    pub fn add_secret_attributes(&self, mask: &Mask, secrets: &mut EncodedSecrets) {
        for attribute in &self.attributes {
            let text = attribute.text.as_ref();
            match &attribute.raw.value {
                _ if text.is_ok_and(|text| mask.text(text) == text.as_str()) => {}
                AttributeValue::Text(text) => secrets.add_text(text),
                AttributeValue::Binary(bytes) => secrets.add_bytes(bytes),
            }
        }
    }

    /// These are **not masked**.
    pub fn revealed(&self) -> Vec<DecodedText> {
        let fields =
            (self.fields.iter()).filter_map(|it| Some(it.with(it.text.clone().ok()?, false)));
        let attributes =
            (self.attributes.iter()).filter_map(|it| Some(it.with(it.text.clone().ok()?, true)));
        fields.chain(attributes).collect()
    }

    /// Leaves out what is masked as it stands, unless a secret in its text explains that.
    pub fn masked(&self, mask: &Mask, masked_payload: &str) -> Vec<DecodedText> {
        let (texts, raws) = (self.masked_fields(mask), self.fields_in(masked_payload));
        let fields = self.fields.iter().filter_map(|field| {
            let (clear, text) = (field.text.as_ref().ok()?, texts.get(&field.name)?);
            let is_shown = text != clear || raws.get(&field.name) == Some(&field.raw);
            is_shown.then(|| field.with(text.clone(), false))
        });
        let attributes = self.attributes.iter().filter_map(|attribute| {
            let (name, clear) = (&attribute.name, attribute.text.as_ref().ok()?);
            let text = mask.attribute(name, &Attribute::text(clear.clone()));
            let is_shown = text != *clear || mask.attribute(name, &attribute.raw) != MASKED;
            let has_clear_name = mask.text(name) == name.as_str();
            (is_shown && has_clear_name).then(|| attribute.with(text, true))
        });
        let has_more = |decoded: &DecodedText| decoded.text.trim_matches('"') != MASKED;
        fields.chain(attributes).filter(has_more).collect()
    }

    fn masked_fields(&self, mask: &Mask) -> HashMap<String, String> {
        let expanded = self.expanded.as_deref();
        expanded.map_or_else(HashMap::new, |it| self.fields_in(&mask.text(it)))
    }

    /// What some form of the payload has at the fields' pointers.
    fn fields_in(&self, payload: &str) -> HashMap<String, String> {
        let mut texts = HashMap::new();
        if self.fields.is_empty() {
            return texts;
        }
        let Some(json) = Json::parse(payload) else {
            return HashMap::from([(String::new(), payload.to_owned())]);
        };
        let wanted = HashSet::<&str>::from_iter(self.fields.iter().map(|it| it.name.as_str()));
        for_each_string(json, |pointer, string| {
            let is_field = pointer.len() <= MAX_FIELD_BYTES && wanted.contains(pointer);
            if is_field {
                texts.insert(pointer.into(), unescape(string).into());
            }
            is_field
        });
        texts
    }
}

impl<T> Encoded<T> {
    fn with(&self, text: String, is_attribute: bool) -> DecodedText {
        DecodedText {
            name: self.name.clone(),
            is_attribute,
            text,
        }
    }
}
