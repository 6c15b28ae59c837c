//! Which letters belong together.
//!
//! A class is what gets replayed, so where a rule is in doubt it keeps the text and splits.

mod codes;
mod ids;
mod payload_kind;
mod quotes;
mod shapes;
mod statements;
mod template;

use template::{skeleton, template};

use crate::{
    Letter,
    json::{Json, MAX_DEPTH},
    readers::Report,
    text::{bounded, digest},
};

/// Goes up with every change that gives some letter another fingerprint.
pub const FINGERPRINT_VERSION: i16 = 1;

const MAX_LABEL_BYTES: usize = 512;

pub struct Class {
    pub fingerprint: String,
    pub title: String,
}

impl Class {
    pub fn of_error(report: &Report) -> Self {
        let error_type = report.error_type.as_deref().unwrap_or_default().trim();
        let text = report.error_text.as_deref().unwrap_or_default();
        let text = text
            .strip_prefix(error_type)
            .and_then(|rest| rest.strip_prefix(": "))
            .unwrap_or(text);
        let text = statements::summary(text);
        let qualifier = bounded(
            report.qualifier.as_deref().unwrap_or_default(),
            MAX_LABEL_BYTES,
        );

        let mut title = match (error_type, text.as_str()) {
            ("", "") => "An error with no text".into(),
            (only, "") | ("", only) => only.into(),
            _ => format!("{error_type}: {text}"),
        };
        if !qualifier.is_empty() {
            title = format!("{title} ({qualifier})");
        }
        Self {
            fingerprint: digest(&["error", error_type, &skeleton(&text), &qualifier]),
            title,
        }
    }

    /// For a letter that carries no error.
    pub fn of_payload(letter: &Letter, payload: Option<Json>) -> Self {
        Self::of_kind(letter, &payload_kind::describe(letter, payload))
    }

    /// The same, where a framework names the task, job or event type.
    pub fn of_kind(letter: &Letter, kind: &str) -> Self {
        let source = letter.source_arn().unwrap_or_default();
        let title = match source.rsplit(':').next().unwrap_or_default() {
            "" => format!("No error known: {kind}"),
            queue => format!("No error known, from {queue}: {kind}"),
        };
        Self {
            fingerprint: digest(&["no error", source, &skeleton(&kind)]),
            title,
        }
    }

    pub fn too_deep(self) -> Self {
        Self {
            fingerprint: digest(&["too deep", &self.fingerprint]),
            title: format!(
                "JSON nested deeper than the limit of {MAX_DEPTH} levels. {}",
                self.title
            ),
        }
    }
}

/// Compiles a pattern on first use. Whitespace and `#` comments in it are ignored.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::class::compile($pattern));
        &*REGEX
    }};
}
use pattern;

/// Word boundaries are ASCII, because Unicode ones take the regex crate off its fast path.
fn compile(pattern: &str) -> regex::Regex {
    regex::Regex::new(&format!("(?x){}", pattern.replace(r"\b", r"(?-u:\b)")))
        .expect("a valid pattern")
}

/// The text just around a span, which is all that a rule may look at to stay linear.
fn context(text: &str, span: std::ops::Range<usize>) -> (&str, &str) {
    const BYTES: usize = 48;
    let (start, end) = (
        text.ceil_char_boundary(span.start.saturating_sub(BYTES)),
        text.floor_char_boundary(span.end + BYTES),
    );
    (&text[start..span.start], &text[span.end..end])
}
