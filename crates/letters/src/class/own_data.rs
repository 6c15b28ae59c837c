//! Finds the values of a payload that its error repeats. They are data in any language, unless their
//! field names a kind.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use super::{replace::replace, vocabulary};
use crate::{
    is_unspaced,
    json::{Json, string_content, unescape},
};

const MAX_VALUE_BYTES: usize = 256;
/// Each is looked for in the whole error, so this keeps the time linear.
const MAX_CANDIDATES: usize = 512;

/// The values that are data and stand in one of `texts`, longest first. Only those that share a word with
/// `title` count, since the others have become marks already.
pub fn repeated_in(payload: Json, title: &str, texts: [&str; 2]) -> Vec<String> {
    let title = folded(title);
    let title_words: HashSet<_> = words(&title).collect();
    let (mut data, mut kinds) = (Vec::new(), HashSet::new());
    for_each_string(payload, &mut |keys, value| {
        let folded = folded(value);
        if data.len() + kinds.len() >= MAX_CANDIDATES
            || !words(&folded).any(|word| title_words.contains(word))
        {
            return;
        }
        if vocabulary::names_a_kind(keys) {
            kinds.insert(folded.into_owned());
        } else {
            let names = names_in(value).filter(|name| texts.iter().any(|text| text.contains(name)));
            data.extend(forms(value).chain(names).map(String::from));
        }
    });
    if data.is_empty() {
        return data;
    }
    let error = texts.join("\n");
    let folded_error = folded(&error);
    data.retain(|value| {
        !kinds.contains(&*folded(value))
            && !vocabulary::is_error_wording(value)
            && places(&error, &folded_error, value).next().is_some()
    });
    data.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    data.dedup();
    data
}

/// Replaces each of `values`. A payload can hold a copy of its error, so a value that is the whole text stays.
pub fn mark<'a>(text: &'a str, values: &[String]) -> Cow<'a, str> {
    if values.is_empty() {
        return text.into();
    }
    let folded = folded(text);
    let found = values.iter().flat_map(|value| places(text, &folded, value));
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

/// Gives each short string with the two keys above it, also from JSON that a string holds.
fn for_each_string(json: Json, take: &mut dyn FnMut([&str; 2], &str)) {
    let (mut tokens, mut keys, mut outer) = (json.tokens(), ["", ""], Vec::new());
    while let Some(token) = tokens.next() {
        match (token, string_content(token)) {
            ("{", _) => {
                outer.push(keys);
                keys = [keys[1], ""];
            }
            ("}", _) => keys = outer.pop().unwrap_or_default(),
            (_, Some(key)) if tokens.is_after_key() => keys[1] = key,
            (_, Some(content)) if content.starts_with(['{', '[']) => {
                // Each level doubles the backslashes, so there are few.
                let text = unescape(content);
                Json::parse(&text).inspect(|&inner| for_each_string(inner, take));
            }
            (_, Some(content)) if content.len() <= MAX_VALUE_BYTES => {
                take(keys, unescape(content).trim());
            }
            _ => {}
        }
    }
}

/// The value, and what programs take from it: a link's host, an address's domain, a path's file.
fn forms(value: &str) -> impl Iterator<Item = &str> {
    let host = (value.split_once("://")).and_then(|(_, rest)| rest.split(['/', ':', '?']).next());
    let domain = value.rsplit_once('@').map(|(_, domain)| domain);
    let file = value.rsplit_once(['/', '\\']).map(|(_, file)| file);
    let parts = [host, domain, file].into_iter().flatten();
    parts.filter(|part| part.contains('.')).chain([value])
}

/// The parts of a person's full name, of which an error may have one.
fn names_in(value: &str) -> impl Iterator<Item = &str> {
    let is_name = verbose!(r"^ \p{Lu}\p{Ll}+ (\ \p{Lu}[\p{L}'’-]+){1,2} $").is_match(value);
    value.split(' ').filter(move |_| is_name)
}

/// Where `value` stands as whole words. A short one must have the same case, as `IT` is not `it`.
fn places<'a>(
    text: &'a str,
    folded_text: &'a str,
    value: &'a str,
) -> impl Iterator<Item = Range<usize>> {
    let folded_value = folded(value);
    let starts = Vec::from_iter(folded_text.match_indices(&*folded_value).map(|(at, _)| at));
    let spans = starts.into_iter().map(|start| start..start + value.len());
    spans.filter(move |span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_inside_word = before.ends_with(is_spaced) && value.starts_with(is_spaced)
            || after.starts_with(is_spaced) && value.ends_with(is_spaced);
        // Another host or address can end in the payload's domain.
        let ends_another = before.ends_with(['.', '@']) && value.contains('.');
        !is_inside_word && !ends_another && (value.len() > 3 || text[span.clone()] == *value)
    })
}

/// The runs of letters and digits that start with a letter. Where words have no spaces, each character is one.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c| !is_spaced(c));
    let unspaced =
        (!text.is_ascii()).then(|| text.matches(|c: char| c.is_alphabetic() && !is_spaced(c)));
    runs.filter(|run| run.starts_with(char::is_alphabetic))
        .chain(unspaced.into_iter().flatten())
}

/// Korean has spaces, but joins its particles to a name.
fn is_spaced(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || !c.is_ascii() && c.is_alphanumeric() && !is_unspaced(c) && !('가'..='힣').contains(&c)
}

/// In lower case and with one separator for all, as a name is in a slug. Every character keeps its place.
fn folded(text: &str) -> Cow<'_, str> {
    let is_folded = |byte: u8| byte.is_ascii() && !matches!(byte, b'A'..=b'Z' | b'-' | b'_');
    if text.bytes().all(is_folded) {
        return text.into();
    }
    let fold = |c: char| match c {
        '-' | '_' => ' ',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => (c.to_lowercase().next())
            .filter(|lower| lower.len_utf8() == c.len_utf8())
            .unwrap_or(c),
    };
    text.chars().map(fold).collect()
}
