//! Masks and bounds an error, whether a letter carried it or a consumer reported it.

use crate::{
    Mask, Reading,
    class::{Class, without_colours},
    readers::Report,
    terms::letter_terms,
    text::{MAX_FIELD_BYTES, MAX_LINE_CHARS, bounded, one_line},
};

const MAX_TEXT_BYTES: usize = 32 * 1024;

/// An error told apart from its message, in the clear.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    pub error_type: Option<String>,
    pub error_text: Option<String>,
    pub stack: Option<String>,
}

/// Masks and classes an error as if a letter had carried it.
pub fn read_failure(failure: &Failure, mask: &Mask) -> Reading {
    let Failure {
        error_type,
        error_text,
        stack,
    } = failure.clone();
    let report = mask_error(
        &Report {
            error_type,
            error_text,
            stack,
            ..Report::default()
        },
        mask,
    );
    let class = Class::of_error(&report);
    let texts = [&report.error_type, &report.error_text, &report.stack];
    Reading {
        terms: letter_terms(texts.into_iter().flatten().map(String::as_str)),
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

/// Texts are cut only after masking, because half a secret may not look like one.
pub fn mask_error(clear: &Report, mask: &Mask) -> Report {
    let masked = |text: &Option<String>, max_bytes| {
        Some(bounded(
            &mask.text(&without_colours(text.as_ref()?)),
            max_bytes,
        ))
    };
    Report {
        error_type: masked(&clear.error_type, MAX_FIELD_BYTES),
        error_text: masked(&clear.error_text, MAX_TEXT_BYTES),
        qualifier: masked(&clear.qualifier, MAX_FIELD_BYTES),
        stack: masked(&clear.stack, MAX_TEXT_BYTES),
        ..Report::default()
    }
}
