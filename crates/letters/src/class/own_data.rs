//! Finds the values of a payload that its error repeats. They are data in any language, unless they
//! name a kind.

mod field;
mod marked_kinds;
mod spelling;

use std::{borrow::Cow, cell::LazyCell, ops::Range};

use field::{Field, for_each_value};
use spelling::{Spellings, WordSet, folded, whole_words};

use super::{
    quotes::is_sentence,
    replace::{Span, replace},
    vocabulary::{is_file, is_wording},
};
use crate::json::Json;

/// Each is looked for in the whole error, so this keeps the time linear.
const MAX_CANDIDATES: usize = 512;
const MAX_PARTS: usize = 6;

#[derive(Default)]
pub struct Repeated {
    /// As the error spells them, longest first.
    pub data: Vec<String>,
    /// The kinds that the title has as marks.
    pub kinds: Vec<String>,
}

/// A value, or part of one, and where it stands in the error.
struct Found {
    field: Field,
    value: String,
    span: Range<usize>,
}

/// `title` is that of the error alone. Only a value that shares a word with it can be data, since the
/// others have become marks already.
pub fn repeated_in(payload: Json, title: &str, [text, stack]: [&str; 2]) -> Repeated {
    let title_words = WordSet::new(title);
    let error = LazyCell::new(|| Spellings::new([text, stack].join("\n")));
    let (mut repeated, mut found, mut candidates) =
        (Repeated::default(), Vec::<Found>::new(), 0_usize);
    for_each_value(payload, &mut |keys, value| {
        if candidates + found.len() >= MAX_CANDIDATES {
            return;
        }
        if field::surely_names_a_kind(keys[1]) && marked_kinds::is_one(keys[1], value, text, title)
        {
            candidates += 1;
            repeated.kinds.push(value.to_owned());
        }
        if title_words.has_any_of(value) {
            candidates += 1;
            found.extend(places(&error, keys, value));
        }
    });

    let kinds = found.iter().filter(|one| one.field == Field::Kind);
    let kinds = Vec::from_iter(kinds.map(|kind| folded(&kind.value)));
    let data = found.iter().filter(|one| one.is_data(&error.text, &kinds));
    repeated.data = Vec::from_iter(data.map(|one| error.text[one.span.clone()].to_owned()));
    for values in [&mut repeated.data, &mut repeated.kinds] {
        values.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        values.dedup();
    }
    repeated
}

/// Replaces each of `values`. A payload can hold a copy of its error, so a value that is the whole text stays.
pub fn mark<'a>(text: &'a str, values: &[String]) -> Cow<'a, str> {
    let found = values.iter().flat_map(|value| whole_words(text, value));
    let mut spans = Vec::from_iter(found.filter(|span| span.len() < text.trim().len()));
    spans.sort_by_key(|span| span.start);
    let mut end = 0;
    spans.retain(|span| {
        let is_free = span.start >= end;
        if is_free {
            end = span.end;
        }
        is_free
    });
    replace(text, spans.into_iter(), |_| Some("<value>".into()))
}

fn places(error: &Spellings, keys: [&str; 2], value: &str) -> Vec<Found> {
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

/// The value, and what programs take from it: a link's host, an address's domain, a path's file. A
/// route says which call failed, so it is left out.
fn forms(value: &str) -> impl Iterator<Item = &str> {
    let route = verbose!(r"^ / [^.]* $ | :// [^/]+ / (api|v[0-9]+) / [^.]* $");
    let domain = value.rsplit_once('@').map(|(_, domain)| domain);
    let file = value.rsplit_once(['/', '\\']).map(|(_, file)| file);
    let parts = [host_of(value), domain, file].into_iter().flatten();
    let whole = (!route.is_match(value)).then_some(value);
    parts.filter(|part| part.contains('.')).chain(whole)
}

fn host_of(link: &str) -> Option<&str> {
    let authority = link.split_once("://")?.1.split(['/', '?']).next()?;
    authority.rsplit('@').next()?.split(':').next()
}

/// The parts of a person's full name or of an address, of which an error may have one.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let is_name = verbose!(r"^ \p{Lu}\p{Ll}+ (\ \p{Lu}[\p{L}'’-]+){1,2} $").is_match(value);
    let parts = value.split(if is_name { " " } else { ", " });
    let names = parts.filter(|part| part.len() > 1 && part.starts_with(char::is_uppercase));
    names
        .filter(move |part| part.len() < value.len())
        .take(MAX_PARTS)
}

impl Found {
    /// `kinds` are the folded values of the fields that name one.
    fn is_data(&self, error: &str, kinds: &[String]) -> bool {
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
