//! Reads a letter into what may be shown and searched of it.

use serde::{Deserialize, Serialize};

use crate::{
    Letter, Mask, ParsedLetter, Pointers, Remark, Terms,
    business_keys::BusinessKeys,
    class::Class,
    failure::{mask_error, of_error},
    masked_letter::MaskedLetter,
    readers::{DecodedLetter, Limit},
    taught::TaughtError,
};

const MAX_ALIASES: usize = 8;
const MAX_ALIAS_BYTES: usize = 128;
const MAX_QUICK_BYTES: usize = 4 << 10;

/// Every string here is free of NUL and bounded in length, and all but `hidden_keys` are masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Who parked the letter, as a slug such as `context-envelope`.
    pub format: &'static str,
    /// Each `sns`, `base64`, `gzip`, `zlib` or `protobuf` that was taken off, outermost first.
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

/// The built-in rules, and this letter's own secrets: those that they find or that `pointers` name.
/// Its business keys are not hidden for their looks.
pub fn mask_for(letter: &Letter, pointers: &Pointers) -> Mask {
    ParsedLetter::new(letter, pointers).mask()
}

/// What [`read`] gives of these, without its slower steps.
pub fn summarize(letter: &Letter, pointers: &Pointers) -> Summary {
    let decoded = DecodedLetter::new(letter, pointers);
    let mask = decoded.mask(pointers);
    let masked = MaskedLetter::new(letter, &decoded, &mask);
    masked.summary(&masked.kind(pointers), &masked.labels())
}

pub(crate) fn read_decoded(
    letter: &Letter,
    decoded: &DecodedLetter,
    pointers: &Pointers,
) -> Reading {
    let keys = BusinessKeys::find(decoded, pointers);
    let mask = decoded.mask_sparing(&keys, pointers);
    let masked = MaskedLetter::new(letter, decoded, &mask);
    let report = &decoded.report;

    let taught = TaughtError::find(&masked.lookup(), pointers);
    let (error, data) = match &taught {
        Some(error) => (&error.report, error.rest_of_payload()),
        None => (report, masked.json()),
    };
    let (error, kind) = (mask_error(error, &mask), masked.kind(pointers));
    let mut class = match error.has_error() {
        true => Class::of_error(&error, data),
        false => Class::of_kind(&masked.letter, &kind),
    };
    let has_too_many = mask.is_past_limit(decoded.layers.innermost(), masked.payload());
    if let Some(limit) = decoded.limit.or(has_too_many.then_some(Limit::Secrets)) {
        class = limit.add_to_class(class);
    }

    let labels = masked.labels();
    let Summary { preview, facets } = masked.summary(&kind, &labels);
    let [consumer_version, origin] = labels;
    let [business_keys, hidden_keys] = keys.shown_and_hidden(&mask, &masked.lookup());
    Reading {
        format: report.format,
        wrappers: decoded.wrappers.clone(),
        attempts: report.attempts,
        failed_at_ms: report.failed_at_ms,
        consumer_version,
        origin,
        fetch_command: (report.kafka_position.as_ref())
            .and_then(|position| position.command(|part| masked.shown(part) == part)),
        aliases: aliases(&report.aliases, &masked),
        claimed_destination: (report.claimed_destination.as_deref()).map(|it| masked.shown(it)),
        remarks: report.remarks.clone(),
        business_keys,
        hidden_keys,
        facets,
        preview,
        is_quick: is_quick(letter, decoded),
        terms: masked.terms(),
        ..of_error(error, class)
    }
}

/// Gzip that is broken or past a limit leaves no text to show how much work it was.
fn is_quick(letter: &Letter, decoded: &DecodedLetter) -> bool {
    letter.size() <= MAX_QUICK_BYTES
        && decoded.is_small(MAX_QUICK_BYTES)
        && decoded.limit.is_none()
        && !decoded.wrappers.contains(&"gzip")
}

/// An id that was masked or cut would match the wrong log lines, so it is left out.
fn aliases(ids: &[String], masked: &MaskedLetter) -> Vec<String> {
    let is_whole = |id: &&String| id.len() <= MAX_ALIAS_BYTES && masked.shown(id) == **id;
    ids.iter()
        .filter(is_whole)
        .take(MAX_ALIASES)
        .cloned()
        .collect()
}
