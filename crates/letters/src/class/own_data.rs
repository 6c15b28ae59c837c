//! Finds the values of a payload that its error repeats. They are data in any language, unless they
//! name a kind.

mod field;
mod forms;
mod found;
mod marked_kinds;
mod spelling;

use std::{borrow::Cow, cell::LazyCell};

use field::{Field, for_each_value};
use found::{Found, places};
use spelling::{Spellings, WordSet, folded, whole_words, without_accents};

use super::replace::replace;
use crate::json::Json;

/// Each is looked for in the whole error, so this keeps the time linear.
const MAX_CANDIDATES: usize = 512;

#[derive(Default)]
pub struct Repeated {
    /// As the error spells them, longest first.
    pub data: Vec<String>,
    /// The kinds that the title has as marks.
    pub kinds: Vec<String>,
}

/// `title` is that of the error alone. Only a value that shares a word with it can be data, since the
/// others have become marks already.
pub fn repeated_in(payload: Json, title: &str, [text, stack]: [&str; 2]) -> Repeated {
    let title_words = WordSet::new(title);
    let error = LazyCell::new(|| Spellings::new([text, stack].join("\n")));
    let (mut found, mut kinds) = (Vec::<Found>::new(), Vec::<String>::new());
    let mut candidates = 0_usize;
    for_each_value(payload, &mut |keys, value| {
        if candidates + found.len() + kinds.len() >= MAX_CANDIDATES {
            return;
        }
        if marked_kinds::is_one(keys[1], value, text, title) {
            kinds.push(value.to_owned());
        }
        if title_words.has_any_of(value) {
            candidates += 1;
            found.extend(places(&error, keys, value));
            if let Some(plain) = without_accents(value) {
                found.extend(places(&error, keys, &plain));
            }
        }
    });

    let found_kinds = found.iter().filter(|one| one.field == Field::Kind);
    let found_kinds = Vec::from_iter(found_kinds.map(|kind| folded(&kind.value)));
    let data = found
        .iter()
        .filter(|one| one.is_data(&error.text, &found_kinds));
    let data = Vec::from_iter(data.map(|one| error.text[one.span.clone()].to_owned()));
    Repeated {
        data: longest_first(data),
        kinds: longest_first(kinds),
    }
}

fn longest_first(mut values: Vec<String>) -> Vec<String> {
    values.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    values.dedup();
    values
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
