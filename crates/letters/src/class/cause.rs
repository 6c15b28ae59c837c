//! Reduces an error to its root cause, as one line with placeholders for the variable parts.

use super::{
    chain, frames::without_frames, normalize::normalize, own_data, statements, validators,
};
use crate::text::bounded;

const MAX_TYPE_BYTES: usize = 512;
/// These add nothing to the text, and only some runtimes report them.
const GENERIC_TYPES: [&str; 4] = ["Error", "Exception", "Sandbox.Timedout", "errorString"];

pub struct Cause {
    error_type: String,
    summary: String,
}

impl Cause {
    /// `data` are the values of the payload that the error repeats.
    pub fn new(error_type: &str, text: &str, stack: &str, data: &[String]) -> Self {
        let outer = || {
            Self::ignoring_chain(
                error_type,
                if text.is_empty() {
                    unless_only_frames(stack)
                } else {
                    text
                },
                data,
            )
        };
        let Some(root) = chain::root(stack)
            .filter(|_| stack.contains('\n'))
            .or_else(|| chain::root(text))
        else {
            return outer();
        };
        let mut cause = Self::ignoring_chain("", root, data);
        let context = if cause.summary.is_empty() {
            // A bare `NullPointerException` could be from anywhere.
            Some(outer().summary)
        } else {
            chain::called_service(&cause.summary, text, data)
                .or_else(|| chain::called_service(&cause.summary, stack, data))
        };
        match context {
            Some(context) if cause.summary.is_empty() => cause.summary = context,
            Some(context) => cause.summary += &format!(" ({context})"),
            None => {}
        }
        cause
    }

    /// A type name at the start of the text is treated as if it had been given as `error_type`.
    pub fn ignoring_chain(error_type: &str, text: &str, data: &[String]) -> Self {
        let leading_type = verbose!(
            r"^ ( ([A-Za-z0-9_]+ (\.|\\|::))+ [A-Z][A-Za-z0-9_$]* | ([A-Z][A-Za-z0-9]*)? (Error|Exception) ) (:\s
            | :?$)"
        );
        let (mut error_type, mut text) = (error_type.trim(), without_frames(text));
        text = text
            .strip_prefix(error_type)
            .and_then(|rest| rest.strip_prefix(": "))
            .unwrap_or(text);
        while let Some(inner) = leading_type.find(text) {
            let name = inner.as_str().trim_end().trim_end_matches(':');
            if !GENERIC_TYPES.contains(&name) || error_type.is_empty() {
                error_type = name;
            }
            text = text[inner.end()..].trim_start();
        }
        let text = &own_data::mark(text, data);
        Self {
            error_type: bounded(error_type, MAX_TYPE_BYTES),
            summary: validators::summary(text).unwrap_or_else(|| statements::summary(text)),
        }
    }

    pub fn title(&self) -> String {
        match (self.error_type.as_str(), self.summary.as_str()) {
            ("", "") => "An error with no text".into(),
            (only, "") | ("", only) => only.into(),
            (error_type, summary) => format!("{error_type}: {summary}"),
        }
    }

    /// Each cause that could have this title, which does not show where a type ends.
    pub fn with_title(title: &str) -> impl Iterator<Item = Self> {
        let splits = [("", title), (title, "")].into_iter();
        splits
            .chain(title.split_once(": "))
            .map(|(error_type, summary)| Self {
                error_type: error_type.into(),
                summary: summary.into(),
            })
    }

    /// The type's name and the normalized text. The package is left out, because only some loggers
    /// print it.
    pub fn fingerprint_parts(&self) -> (&str, String) {
        let is_generic =
            GENERIC_TYPES.contains(&self.error_type.as_str()) && !self.summary.is_empty();
        let name = self
            .error_type
            .rsplit(['.', '\\', ':'])
            .next()
            .filter(|_| !is_generic);
        (name.unwrap_or_default(), normalize(&self.summary))
    }
}

/// A stack stands in for a missing text, unless it begins with its first frame.
fn unless_only_frames(stack: &str) -> &str {
    if stack.starts_with([' ', '\t', '#']) {
        ""
    } else {
        stack
    }
}
