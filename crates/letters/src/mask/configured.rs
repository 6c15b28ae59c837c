//! The secrets that a queue's pointers name in one letter: their places, and their echoes elsewhere.

use std::{borrow::Cow, collections::BTreeSet};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{
    MASKED, Secret,
    json::is_number,
    pointers::{self, Place, Steps},
    search::MAX_ESCAPINGS,
};
use crate::json::{Json, string_content, unescape};

/// A shorter value turns up by chance, so only its own place is hidden.
const MIN_ECHO_BYTES: usize = 4;
/// A shorter echo must be a whole word.
const MIN_EMBEDDED_BYTES: usize = 8;
/// A longer value is sought in pieces, which keeps the search linear and finds a value cut short.
const PIECE_BYTES: usize = 32;

#[derive(Clone, Default)]
pub struct Configured {
    /// They start at the root of any JSON text, also of one in a string or an encoding.
    pointers: BTreeSet<Steps>,
    /// The strings and numbers at and below the pointers.
    values: BTreeSet<String>,
    echoes: Option<AhoCorasick>,
}

impl Configured {
    pub fn new<'a>(pointers: &[String], documents: impl IntoIterator<Item = &'a str>) -> Self {
        if pointers.is_empty() {
            return Self::default();
        }
        let documents: Vec<_> = documents.into_iter().filter_map(Json::parse).collect();
        let mut configured = Self::default();
        for steps in pointers.iter().filter_map(|text| pointers::parse(text)) {
            // A pointer into a payload also holds from the root of each envelope around it.
            for &payload in &documents {
                if !pointers::places(payload, &steps).is_empty() {
                    let paths = (documents.iter())
                        .flat_map(|&envelope| pointers::paths_to(payload, envelope));
                    let longer = paths.map(|path| [path, steps.clone()].concat());
                    configured.pointers.extend(longer);
                }
            }
            configured.pointers.insert(steps);
        }
        configured.with_values(configured.values_in(documents))
    }

    /// Values that were learned outside `body` are kept.
    pub fn after_edit(&self, body: &str, edited: &str) -> Self {
        if self.pointers.is_empty() {
            return Self::default();
        }
        let [before, after] = [body, edited].map(|text| self.values_in(Json::parse(text)));
        self.with_values(&(&self.values - &before) | &after)
    }

    pub fn places(&self, json: Json) -> impl Iterator<Item = Place> {
        (self.pointers.iter()).flat_map(move |steps| pointers::places(json, steps))
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.values.contains(text)
    }

    pub fn is_echoed_in(&self, text: &str) -> bool {
        let mut echoes = Vec::new();
        self.find_echoes(text, &mut echoes);
        !echoes.is_empty()
    }

    pub fn find_echoes(&self, text: &str, secrets: &mut Vec<Secret>) {
        let Some(echoes) = &self.echoes else { return };
        let is_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        let first = secrets.len();
        for echo in echoes.find_overlapping_iter(text) {
            let span = echo.range();
            let is_embedded = is_word(text.as_bytes()[..span.start].last())
                || is_word(text.as_bytes().get(span.end));
            if is_embedded && span.len() < MIN_EMBEDDED_BYTES {
                continue;
            }
            match secrets[first..].last_mut() {
                Some(last) if span.start <= last.span.end => {
                    last.span = last.span.start.min(span.start)..span.end;
                }
                _ => secrets.push(span.into()),
            }
        }
    }

    fn with_values(&self, values: BTreeSet<String>) -> Self {
        let spellings: BTreeSet<_> = (values.iter().map(|value| value.trim()))
            .filter(|value| value.len() >= MIN_ECHO_BYTES)
            // A form writes a space as a plus.
            .flat_map(|value| {
                [
                    value.to_ascii_lowercase(),
                    value.replace(' ', "+").to_ascii_lowercase(),
                ]
            })
            .filter(|value| !MASKED.contains(value.as_str()))
            .collect();
        let pieces: BTreeSet<_> = spellings.iter().flat_map(|value| pieces(value)).collect();
        let echoes = (!pieces.is_empty()).then(|| {
            AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .dense_depth(1)
                .build(pieces)
                .expect("a letter has too few bytes to exhaust the state ids")
        });
        Self {
            pointers: self.pointers.clone(),
            values,
            echoes,
        }
    }

    fn values_in<'a>(&self, documents: impl IntoIterator<Item = Json<'a>>) -> BTreeSet<String> {
        let mut values = BTreeSet::new();
        for document in documents {
            self.collect_values(document, 0, &mut values);
        }
        values
    }

    fn collect_values(&self, json: Json, escapings: usize, values: &mut BTreeSet<String>) {
        for place in self.places(json) {
            let leaves = Json::parse(&place.value).into_iter().flat_map(leaves);
            values.extend(leaves.map(String::from).filter(|value| !value.is_empty()));
        }
        if escapings < MAX_ESCAPINGS {
            for text in leaves(json) {
                if let Some(inner) = Json::parse_delimited(&text) {
                    self.collect_values(inner, escapings + 1, values);
                }
            }
        }
    }
}

/// The decoded strings and the numbers in `json`, without its keys.
fn leaves<'a>(json: Json<'a>) -> impl Iterator<Item = Cow<'a, str>> {
    let mut tokens = json.tokens();
    std::iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            match string_content(token) {
                Some(content) if !tokens.is_after_key() => return Some(unescape(content)),
                None if is_number(token) => return Some(token.into()),
                _ => {}
            }
        }
    })
}

/// They cover the value. The last one overlaps the one before it, so that none is short.
fn pieces(value: &str) -> impl Iterator<Item = &str> {
    let last = value.len().saturating_sub(PIECE_BYTES);
    let starts = (0..last).step_by(PIECE_BYTES).chain([last]);
    starts.map(|start| {
        &value[value.floor_char_boundary(start)..value.ceil_char_boundary(start + PIECE_BYTES)]
    })
}
