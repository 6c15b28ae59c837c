//! Where an error repeats a value of its payload, and whether the value is data there.

use std::{cell::LazyCell, ops::Range};

use super::{
    field::Field,
    forms::{forms, host_of, parts},
    spelling::{Spellings, folded, whole_words},
};
use crate::class::{
    quotes::is_sentence,
    replace::Span,
    vocabulary::{is_file, is_wording},
};

/// A value, or part of one, and where it stands in the error.
pub struct Found {
    pub field: Field,
    pub value: String,
    pub span: Range<usize>,
}

pub fn places(error: &Spellings, keys: [&str; 2], value: &str) -> Vec<Found> {
    let whole = forms(value).flat_map(|form| {
        let spans = error.find(form).into_iter();
        spans.map(move |span| (form, span, true))
    });
    let partial = parts(value).filter_map(|part| {
        let span = whole_words(&error.text, part).next()?;
        Some((part, span, false))
    });
    let field = LazyCell::new(|| Field::of(keys, value));
    Vec::from_iter(whole.chain(partial).map(|(form, span, is_whole)| Found {
        field: match *field {
            Field::Name if !is_whole => Field::Other,
            field => field,
        },
        value: form.to_owned(),
        span,
    }))
}

impl Found {
    /// `kinds` are the folded values of the fields that name one.
    pub fn is_data(&self, error: &str, kinds: &[String]) -> bool {
        let span = Span::new(error, self.span.clone());
        let before_field = verbose!(
            r#"(?i-u) ( \b (field|column|property|attribute|parameter) | \(reading ) s? :? \ ["'`\[]* $"#
        );
        if self.field == Field::Kind || kinds.contains(&folded(&self.value)) {
            false
        } else if self.field == Field::Name && span.text == self.value && reads_as_name(span) {
            true
        } else {
            !before_field.is_match(span.before) && !may_be_fixed_text(&self.value, kinds)
        }
    }
}

/// Whether even a common word is a name here, as in `for Reading` and `home.example.com`.
fn reads_as_name(
    Span {
        before,
        text,
        after,
    }: Span,
) -> bool {
    let starts_sentence = before.trim_end_matches(' ').is_empty()
        || before.trim_end_matches(' ').ends_with(['.', ':', '\n']);
    let starts_host = verbose!(r"^ \. [a-z0-9-]+ \. [a-z]").is_match(after);
    starts_host
        || text.contains(['.', '_', '-'])
        || text.len() > 1
            && text.starts_with(char::is_uppercase)
            && (!starts_sentence || text.chars().skip(1).any(char::is_uppercase))
}

/// Whether errors have these words for reasons of their own, so that a payload has them by chance or
/// as the name of a cause.
fn may_be_fixed_text(value: &str, kinds: &[String]) -> bool {
    if value.len() <= 2 && !value.contains(char::is_lowercase) {
        // Most of these are countries.
        return value.len() < 2 || ["DB", "ID", "IP", "OK"].contains(&value);
    }
    value.len() <= 2 && !value.starts_with(char::is_uppercase)
        || value.ends_with("Error")
        || value.ends_with("Exception")
        || is_sentence(value) && !value.contains(['.', '/', '@'])
        || !is_file(value) && is_wording(host_of(value).unwrap_or(value), kinds)
}
