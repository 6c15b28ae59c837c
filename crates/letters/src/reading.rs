//! All that may be stored in the clear about a letter.

use std::borrow::Cow;

use crate::{
    AttributeValue, Letter,
    class::Class,
    json::Json,
    mask::{MASKED, Mask},
    readers,
    terms::letter_terms,
    text::{bounded, one_line},
};

const MAX_LINE_CHARS: usize = 200;
const MAX_FIELD_BYTES: usize = 512;
const MAX_TEXT_BYTES: usize = 32 * 1024;

/// Every string here is masked, free of NUL and bounded in length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Who parked the letter, as a slug such as `context-envelope`.
    pub format: &'static str,
    /// Equal for the letters of one class.
    pub fingerprint: String,
    pub title: String,
    pub has_error: bool,
    pub error_type: Option<String>,
    pub error_text: Option<String>,
    pub stack: Option<String>,
    /// All tries, the first included.
    pub attempts: Option<u32>,
    pub consumer_version: Option<String>,
    /// The queue, function, stream or position that the letter says it came from.
    pub origin: Option<String>,
    /// Each JSON Pointer that found a value, and that value.
    pub business_keys: Vec<(String, String)>,
    /// The start of the payload, on one line.
    pub preview: String,
    /// What [`query_terms`](crate::query_terms) are looked up in.
    pub terms: Vec<String>,
}

/// Reads any letter. The JSON Pointers name the business keys in its payload.
pub fn read(letter: &Letter, business_key_pointers: &[String]) -> Reading {
    // Masking can happen to mend broken JSON, which must not change the class.
    let was_json = Json::parse(&letter.body).is_some();
    // Nothing below sees the clear letter, so nothing below can leak it.
    let letter = &mask_letter(letter);
    let body = Json::parse(&letter.body).filter(|_| was_json);

    let mut report = readers::read(letter, body);
    report.error_text = report
        .error_text
        .map(|text| bounded(&text, MAX_TEXT_BYTES).into());
    let payload = report.payload.as_deref().unwrap_or(&letter.body);
    let payload_json = if payload == letter.body {
        body
    } else {
        Json::parse(payload)
    };

    let mut class = if report.has_error() {
        Class::of_error(&report)
    } else {
        Class::of_payload(letter, payload_json)
    };
    if body.is_some_and(Json::is_too_deep) {
        class = class.too_deep();
    }

    let field =
        |text: &Option<Cow<str>>| text.as_deref().map(|text| bounded(text, MAX_FIELD_BYTES));
    Reading {
        format: report.format,
        fingerprint: class.fingerprint,
        title: one_line(&class.title, MAX_LINE_CHARS),
        has_error: report.has_error(),
        error_type: field(&report.error_type),
        stack: report
            .stack
            .as_deref()
            .map(|stack| bounded(stack, MAX_TEXT_BYTES)),
        attempts: report.attempts,
        consumer_version: field(&report.consumer_version),
        origin: field(&report.origin),
        business_keys: payload_json
            .map(|json| business_keys(json, business_key_pointers))
            .unwrap_or_default(),
        preview: one_line(payload, MAX_LINE_CHARS),
        terms: letter_terms(texts(letter)),
        error_text: report.error_text.map(Cow::into_owned),
    }
}

fn mask_letter(letter: &Letter) -> Letter {
    let (mask, mut masked) = (Mask::default(), letter.clone());
    masked.body = mask.text(&letter.body).into();
    for (name, attribute) in &mut masked.attributes {
        attribute.value = AttributeValue::Text(mask.attribute(name, attribute));
    }
    for value in masked.system.values_mut() {
        *value = mask.text(value).into();
    }
    masked
}

fn texts(masked: &Letter) -> impl Iterator<Item = &str> {
    let names = masked.attributes.keys().map(String::as_str);
    let values = names.clone().filter_map(|name| masked.text_attribute(name));
    let clear_names = names.filter(|name| crate::mask(name) == *name);
    values.chain(clear_names).chain([masked.body.as_str()])
}

fn business_keys(payload: Json, pointers: &[String]) -> Vec<(String, String)> {
    let keys = pointers.iter().filter_map(|pointer| {
        let value = payload
            .pointer(pointer)
            .filter(|value| value.raw() != "null")?;
        let key = bounded(&value.text(), MAX_FIELD_BYTES);
        (!key.is_empty() && key != MASKED).then(|| (pointer.clone(), key))
    });
    keys.collect()
}

/// An error told apart from its message, in the clear.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    pub error_type: Option<String>,
    pub error_text: Option<String>,
    pub stack: Option<String>,
}
