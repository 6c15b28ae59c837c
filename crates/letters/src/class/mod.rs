//! Computes the fingerprint and title of a letter's class.
//!
//! A class is replayed as a whole, so a rule that is in doubt keeps the text, which splits the
//! class.

mod ansi;
mod cause;
mod chain;
mod codes;
mod frames;
mod ids;
mod library_phrases;
mod normalize;
mod own_data;
mod pasted_title;
mod paths;
mod payload_kind;
mod printed_objects;
mod proper_names;
mod quotes;
mod randomness;
mod replace;
mod statements;
mod template;
mod validators;
mod value_formats;
pub mod vocabulary;

pub use ansi::without_ansi_codes;
pub use cause::Cause;
pub use codes::SERVICE_PORTS;
pub use normalize::UNIT;
use normalize::normalize;
use own_data::Repeated;
pub use pasted_title::PastedTitle;
pub use payload_kind::kind_of;
pub use randomness::rare_pairs;
use template::template;

use crate::{
    Letter,
    json::Json,
    memo::Memo,
    readers::Report,
    text::{bounded, digest},
};

/// Goes up with every change that gives some letter another fingerprint.
pub const FINGERPRINT_VERSION: i16 = 2;

const MAX_LABEL_BYTES: usize = 512;

#[derive(Clone)]
pub struct Class {
    pub fingerprint: String,
    pub title: String,
}

impl Class {
    /// `report` must be masked already, which also removes its ANSI codes.
    pub fn of_error(report: &Report, payload: Option<Json>) -> Self {
        static CLASSES: Memo<Class> = Memo::new();
        let [error_type, text, stack, qualifier] = [
            &report.error_type,
            &report.error_text,
            &report.stack,
            &report.qualifier,
        ]
        .map(|part| part.as_deref().unwrap_or_default());
        let class_of = |qualifier: &str, data: &[String]| {
            let parts = [error_type, text, stack, qualifier];
            let arguments = parts.into_iter().chain(data.iter().map(String::as_str));
            CLASSES.get(arguments, || Self::of_parts(parts, data))
        };
        let class = class_of(qualifier, &[]);
        match payload.map(|payload| own_data::repeated_in(payload, &class.title, [text, stack])) {
            Some(Repeated { data, mut kinds }) if !data.is_empty() || !kinds.is_empty() => {
                kinds.extend((!qualifier.is_empty()).then(|| qualifier.to_owned()));
                class_of(&kinds.join(", "), &data)
            }
            _ => class,
        }
    }

    fn of_parts([error_type, text, stack, qualifier]: [&str; 4], data: &[String]) -> Self {
        let cause = Cause::new(error_type, text, stack, data);
        let qualifier = bounded(qualifier, MAX_LABEL_BYTES);

        let mut title = cause.title();
        if !qualifier.is_empty() {
            title = format!("{title} ({qualifier})");
        }
        Self {
            fingerprint: fingerprint(&cause, &qualifier),
            title,
        }
    }

    /// For a letter that carries no error.
    pub fn of_kind(letter: &Letter, kind: &str) -> Self {
        let source = letter.source_arn().unwrap_or_default();
        let title = match source.rsplit(':').next().unwrap_or_default() {
            "" => format!("No error known: {kind}"),
            queue => format!("No error known, from {queue}: {kind}"),
        };
        Self {
            fingerprint: digest(&["no error", source, &normalize(kind)]),
            title,
        }
    }
}

fn fingerprint(cause: &Cause, qualifier: &str) -> String {
    let (name, normalized) = cause.fingerprint_parts();
    digest(&["error", name, &normalized, qualifier])
}
