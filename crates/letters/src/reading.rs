//! Reads a letter into what may be shown and searched of it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{
    Attribute, AttributeValue, DecodedText, Letter, ParsedLetter, Remark, Schema, Terms,
    class::{Class, kind_of},
    envelope_keys,
    facets::{facets, source},
    failure::{mask_error, of_error},
    json::Json,
    mask::{MASKED, Mask, names_a_secret},
    readers::{DecodedLetter, Limit},
    taught::{self, TaughtError},
    terms::letter_terms,
    text::{MAX_FIELD_BYTES, MAX_LINE_CHARS, bounded, one_line},
};

const MAX_ALIASES: usize = 8;
const MAX_ALIAS_BYTES: usize = 128;
/// The limit for each decoded text, which can be many times the size of its letter.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
const MAX_QUICK_BYTES: usize = 4 << 10;

/// What a queue says of its payloads. The lists hold JSON Pointers into them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pointers {
    pub business_keys: Vec<String>,
    pub masked: Vec<String>,
    /// The first that finds a value gives the error.
    pub errors: Vec<String>,
    /// The first that finds a value gives the kind.
    pub kinds: Vec<String>,
    pub schema: Option<Schema>,
}

impl Pointers {
    pub const NONE: &Self = &Self {
        business_keys: Vec::new(),
        masked: Vec::new(),
        errors: Vec::new(),
        kinds: Vec::new(),
        schema: None,
    };

    /// Whether a value under this name is masked, or may be where a pointer leads.
    pub(crate) fn masks_name(&self, name: &str) -> bool {
        let has_step = |pointer: &String| pointer.split('/').any(|step| step == name);
        !name.is_empty() && (names_a_secret(name) || self.masked.iter().any(has_step))
    }

    /// Whether Protobuf that cannot be read, as when it is cut short, may hold a field to be masked.
    pub(crate) fn masks_unnamed_fields(&self) -> bool {
        let is_number = |step: &str| step.parse::<u32>().is_ok();
        match &self.schema {
            Some(schema) => schema.has_secret_field() || !self.masked.is_empty(),
            None => (self.masked.iter()).any(|it| it.rsplit('/').next().is_some_and(is_number)),
        }
    }
}

/// Every string here is free of NUL and bounded in length, and all but `hidden_keys` are masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Who parked the letter, as a slug such as `context-envelope`.
    pub format: &'static str,
    /// Each `sns`, `base64`, `gzip` or `protobuf` that was taken off, outermost first.
    pub wrappers: Vec<&'static str>,
    /// Equal for the letters of one class.
    pub fingerprint: String,
    pub title: String,
    pub has_error: bool,
    pub error_type: Option<String>,
    pub error_text: Option<String>,
    pub stack: Option<String>,
    /// All tries, the first included.
    pub attempts: Option<u32>,
    /// When the letter says that it last failed, in Unix milliseconds. Any sender can forge it.
    pub failed_at_ms: Option<i64>,
    pub consumer_version: Option<String>,
    /// The queue, function, stream or position that the letter says it came from.
    pub origin: Option<String>,
    /// The `kcat` command that fetches the record, if the letter only points at one.
    pub fetch_command: Option<String>,
    /// Other ids by which a log may name this message.
    pub aliases: Vec<String>,
    /// The queue name or function ARN that the letter says it came from. Any sender can forge it.
    pub claimed_destination: Option<String>,
    /// Where there is no [`original`](crate::original), the first says why.
    pub remarks: Vec<Remark>,
    /// Each JSON Pointer that found a value, and that value as it may be shown.
    pub business_keys: Vec<(String, String)>,
    /// The pointer and real value of each business key that is masked, wholly or in part.
    /// These are **not masked**: they may be digested, but never stored, logged or shown.
    pub hidden_keys: Vec<(String, String)>,
    /// Its version, source, kind and short fields, as `NAME=VALUE`.
    pub facets: Vec<String>,
    /// The start of the payload, on one line.
    pub preview: String,
    /// Whether the letter and all that it decodes to are small, so that [`summarize`] takes little time.
    pub is_quick: bool,
    /// What [`query_terms`](crate::query_terms) are looked up in.
    pub terms: Terms,
}

/// These fields of a [`Reading`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub preview: String,
    pub facets: Vec<String>,
}

impl Reading {
    /// A stream pointer has an error, but that only says that the retries ran out.
    pub fn names_its_cause(&self) -> bool {
        self.has_error && !self.remarks.contains(&Remark::StreamPointer)
    }
}

/// Reads any letter.
pub fn read(letter: &Letter, pointers: &Pointers) -> Reading {
    ParsedLetter::new(letter, pointers).read()
}

pub(crate) fn read_decoded(
    letter: &Letter,
    decoded_letter: &DecodedLetter,
    pointers: &Pointers,
) -> Reading {
    let mask = decoded_letter.mask(pointers);
    let masked = mask_letter(letter, &mask);
    let payload = masked_payload(letter, &masked, decoded_letter, &mask);
    let payload_json = masked_json(decoded_letter, &payload);

    let taught = TaughtError::find(decoded_letter, payload_json, pointers);
    let (report, data) = match &taught {
        Some(error) => (&error.report, Some(error.rest_of_payload())),
        None => (&decoded_letter.report, payload_json),
    };
    let report = mask_error(report, &mask);
    let kind = kind(&masked, decoded_letter, &mask, payload_json, pointers);
    let mut class = match report.has_error() {
        true => Class::of_error(&report, data),
        false => Class::of_kind(&masked, &kind),
    };
    let has_too_many = mask.is_past_limit(decoded_letter.innermost(), &payload);
    if let Some(limit) = (decoded_letter.limit).or(has_too_many.then_some(Limit::Secrets)) {
        class = limit.add_to_class(class);
    }

    // An object from S3 is as much the letter's own text as its body is.
    let fetched_bytes = letter.fetched.as_ref().map_or(0, crate::Fetched::size);
    let max_searched = MAX_SEARCHED_BYTES.max(fetched_bytes);
    let decoded = decoded_letter.decoded().map(|text| {
        if text == decoded_letter.innermost() {
            bounded(&payload, max_searched)
        } else {
            bounded(&mask.text(text), max_searched)
        }
    });
    let opaque = decoded_letter.opaque.masked(&mask, &payload);
    let decoded: Vec<_> = decoded.chain(searched(&opaque)).collect();
    let shown = |text: &Option<String>| text.as_deref().map(|text| field(text, &mask));
    let (consumer_version, origin) = (
        shown(&decoded_letter.report.consumer_version),
        shown(&decoded_letter.report.origin),
    );
    let labels = labels(&masked, &consumer_version, &origin, &kind);
    let mut shown_keys = business_keys(decoded_letter, payload_json, &opaque, pointers);
    let unmasked = decoded_letter
        .json()
        .filter(|_| payload != decoded_letter.innermost());
    let revealed = decoded_letter.opaque.revealed();
    let mut hidden_keys = business_keys(decoded_letter, unmasked, &revealed, pointers);
    hidden_keys.retain(|key| !shown_keys.contains(key));
    let keys = [&mut shown_keys, &mut hidden_keys];
    envelope_keys::add(decoded_letter, &mask, pointers, keys);
    Reading {
        facets: facets(labels, payload_json),
        format: decoded_letter.report.format,
        attempts: decoded_letter.report.attempts,
        failed_at_ms: decoded_letter.report.failed_at_ms,
        consumer_version,
        origin,
        fetch_command: (decoded_letter.report.kafka_position.as_ref())
            .and_then(|position| position.command(|part| field(part, &mask) == part)),
        aliases: aliases(&decoded_letter.report.aliases, &mask),
        claimed_destination: shown(&decoded_letter.report.claimed_destination),
        business_keys: shown_keys,
        hidden_keys,
        preview: one_line(&payload, MAX_LINE_CHARS),
        is_quick: is_quick(letter, decoded_letter),
        terms: letter_terms(
            texts(&masked).chain(decoded.iter().map(String::as_str)),
            &mask,
        ),
        remarks: decoded_letter.report.remarks.clone(),
        wrappers: decoded_letter.wrappers.clone(),
        ..of_error(report, class)
    }
}

/// What [`read`] gives of these, without its slower steps.
pub fn summarize(letter: &Letter, pointers: &Pointers) -> Summary {
    let decoded_letter = DecodedLetter::new(letter, pointers);
    let mask = decoded_letter.mask(pointers);
    let masked = mask_letter(letter, &mask);
    let payload = masked_payload(letter, &masked, &decoded_letter, &mask);
    let payload_json = masked_json(&decoded_letter, &payload);
    let kind = kind(&masked, &decoded_letter, &mask, payload_json, pointers);
    let report = &decoded_letter.report;
    let [version, origin] = [&report.consumer_version, &report.origin]
        .map(|text| text.as_deref().map(|text| field(text, &mask)));
    Summary {
        preview: one_line(&payload, MAX_LINE_CHARS),
        facets: facets(labels(&masked, &version, &origin, &kind), payload_json),
    }
}

/// Gzip that is broken or past a limit leaves no text to show how much work it was.
fn is_quick(letter: &Letter, decoded_letter: &DecodedLetter) -> bool {
    letter.size() <= MAX_QUICK_BYTES
        && decoded_letter.is_small(MAX_QUICK_BYTES)
        && decoded_letter.limit.is_none()
        && !decoded_letter.wrappers.contains(&"gzip")
}

fn masked_payload<'a>(
    letter: &Letter,
    masked: &'a Letter,
    decoded_letter: &'a DecodedLetter,
    mask: &'a Mask,
) -> Cow<'a, str> {
    match decoded_letter.innermost() {
        raw if raw == letter.body => Cow::from(&masked.body),
        // Masking is the slowest step, and part of a body that has no secret needs none.
        raw if masked.body == letter.body && letter.body.contains(raw) => raw.into(),
        raw => mask.text(raw),
    }
}

/// Masking can happen to mend broken JSON, which must not change the class.
fn masked_json<'a>(decoded_letter: &DecodedLetter, payload: &'a str) -> Option<Json<'a>> {
    match decoded_letter.is_json {
        true if payload == decoded_letter.innermost() => Some(Json::of_valid(payload)),
        true => Json::parse(payload),
        false => None,
    }
}

/// A letter's decoded fields and attributes share the limit of one text.
fn searched(opaque: &[DecodedText]) -> impl Iterator<Item = String> {
    opaque.iter().scan(MAX_SEARCHED_BYTES, |left, decoded| {
        let text = (*left > 0).then(|| bounded(&decoded.text, *left))?;
        *left = left.saturating_sub(text.len());
        Some(text)
    })
}

fn kind(
    masked: &Letter,
    decoded_letter: &DecodedLetter,
    mask: &Mask,
    payload: Option<Json>,
    pointers: &Pointers,
) -> String {
    let taught = taught::kind(decoded_letter, payload, pointers);
    let kind = match taught.as_ref().or(decoded_letter.report.kind.as_ref()) {
        Some(kind) => field(kind, mask),
        None => kind_of(&with_labels(masked, decoded_letter, mask), payload),
    };
    match &decoded_letter.protobuf_kind {
        // Protobuf leaves out each field that has its default value, so its shape says nothing.
        Some(protobuf) if kind.starts_with("JSON {") => protobuf.clone(),
        _ => kind,
    }
}

fn labels<'a>(
    masked: &'a Letter,
    version: &'a Option<String>,
    origin: &'a Option<String>,
    kind: &'a str,
) -> [(&'static str, Option<&'a str>); 3] {
    let origin = masked.source_arn().or(origin.as_deref());
    [
        ("version", version.as_deref()),
        ("source", origin.map(source)),
        ("kind", Some(kind)),
    ]
}

/// The built-in rules, and this letter's own secrets: those that they find or that `pointers` name.
/// Its business keys are not hidden for their looks.
pub fn mask_for(letter: &Letter, pointers: &Pointers) -> Mask {
    ParsedLetter::new(letter, pointers).mask()
}

fn field(raw: &str, mask: &Mask) -> String {
    bounded(&mask.text(raw), MAX_FIELD_BYTES)
}

fn mask_letter(letter: &Letter, mask: &Mask) -> Letter {
    let mut masked = letter.with_body(mask.text(&letter.body));
    for (name, attribute) in &mut masked.attributes {
        attribute.value = AttributeValue::Text(mask.attribute(name, attribute));
    }
    for value in masked.system.values_mut() {
        *value = mask.text(value).into();
    }
    masked
}

/// An event type can also be among the attributes that a wrapper carries.
fn with_labels(masked: &Letter, decoded_letter: &DecodedLetter, mask: &Mask) -> Letter {
    let mut labelled = masked.with_body("");
    for (name, attribute) in &decoded_letter.report.attributes {
        if matches!(&attribute.value, AttributeValue::Text(text) if text.len() <= MAX_FIELD_BYTES) {
            let label = Attribute::text(mask.attribute(name, attribute));
            labelled.attributes.insert(name.clone(), label);
        }
    }
    if let Some(subject) = &decoded_letter.report.subject {
        let label = Attribute::text(field(subject, mask));
        labelled.attributes.insert("Subject".into(), label);
    }
    labelled
}

fn texts(masked: &Letter) -> impl Iterator<Item = &str> {
    let names = masked.attributes.keys().map(String::as_str);
    let values = names.clone().filter_map(|name| masked.text_attribute(name));
    let clear_names = names.filter(|name| crate::mask(name) == *name);
    values.chain(clear_names).chain([masked.body.as_str()])
}

/// An id that was masked or cut would match the wrong log lines, so it is left out.
fn aliases(ids: &[String], mask: &Mask) -> Vec<String> {
    let is_whole = |id: &&String| id.len() <= MAX_ALIAS_BYTES && field(id, mask) == **id;
    ids.iter()
        .filter(is_whole)
        .take(MAX_ALIASES)
        .cloned()
        .collect()
}

fn business_keys(
    decoded_letter: &DecodedLetter,
    payload: Option<Json>,
    fields: &[DecodedText],
    pointers: &Pointers,
) -> Vec<(String, String)> {
    let keys = pointers.business_keys.iter().filter_map(|pointer| {
        let key = bounded(
            &decoded_letter.find_text(payload?, fields, pointer)?,
            MAX_FIELD_BYTES,
        );
        (!key.is_empty() && key != MASKED).then(|| (pointer.clone(), key))
    });
    keys.collect()
}

/// As much of a business key as a [`Reading`] keeps.
pub fn bounded_key(key: &str) -> String {
    bounded(key, MAX_FIELD_BYTES)
}
