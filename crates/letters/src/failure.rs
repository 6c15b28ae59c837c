//! Masks and bounds an error, whether a letter carried it or a consumer reported it.

use crate::{
    Mask, Reading,
    class::{Class, without_ansi_codes},
    json::Json,
    readers::Report,
    terms::letter_terms,
    text::{MAX_FIELD_BYTES, MAX_LINE_CHARS, bounded, one_line},
};

const MAX_TEXT_BYTES: usize = 32 * 1024;

/// An error that was reported separately from its message. It is not masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    pub error_type: Option<String>,
    pub error_text: Option<String>,
    pub stack: Option<String>,
}

impl Failure {
    /// Masked and shortened, so that it may be stored.
    pub fn masked(&self, mask: &Mask) -> Self {
        Self {
            error_type: masked(&self.error_type, mask, MAX_FIELD_BYTES),
            error_text: masked(&self.error_text, mask, MAX_TEXT_BYTES),
            stack: masked(&self.stack, mask, MAX_TEXT_BYTES),
        }
    }
}

/// Masks and classes an error as if a letter with this payload had carried it.
pub fn read_failure(failure: &Failure, payload: Option<&str>, mask: &Mask) -> Reading {
    let Failure {
        error_type,
        error_text,
        stack,
    } = failure.masked(mask);
    let report = Report {
        error_type,
        error_text,
        stack,
        ..Report::default()
    };
    let class = Class::of_error(&report, payload.and_then(Json::parse));
    let texts = [&report.error_type, &report.error_text, &report.stack];
    Reading {
        terms: letter_terms(texts.into_iter().flatten().map(String::as_str), mask),
        ..of_error(report, class)
    }
}

pub fn of_error(masked: Report, class: Class) -> Reading {
    Reading {
        fingerprint: class.fingerprint,
        title: one_line(&class.title, MAX_LINE_CHARS),
        has_error: masked.has_error(),
        error_type: masked.error_type,
        error_text: masked.error_text,
        stack: masked.stack,
        ..Reading::default()
    }
}

pub fn mask_error(raw: &Report, mask: &Mask) -> Report {
    Report {
        error_type: masked(&raw.error_type, mask, MAX_FIELD_BYTES),
        error_text: masked(&raw.error_text, mask, MAX_TEXT_BYTES),
        qualifier: masked(&raw.qualifier, mask, MAX_FIELD_BYTES),
        stack: masked(&raw.stack, mask, MAX_TEXT_BYTES),
        ..Report::default()
    }
}

/// A text is cut only after masking, because half a secret may not look like one.
fn masked(raw: &Option<String>, mask: &Mask, max_bytes: usize) -> Option<String> {
    Some(bounded(
        &mask.text(&without_ansi_codes(raw.as_ref()?)),
        max_bytes,
    ))
}
