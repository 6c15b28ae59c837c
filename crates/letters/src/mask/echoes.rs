//! Finds known secrets again where nothing else gives them away, as in an error that quotes its input.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{MASKED, Secret};

/// A shorter value turns up by chance, so only its own place is hidden.
const MIN_BYTES: usize = 4;
/// A shorter echo must be a whole word.
const MIN_EMBEDDED_BYTES: usize = 8;
/// A longer value is sought in pieces, which keeps the search linear and finds a value cut short.
const PIECE_BYTES: usize = 32;
/// Bounds the automaton's memory.
const MAX_PIECES: usize = 8192;

#[derive(Clone, Default)]
pub struct Echoes(Option<AhoCorasick>);

impl Echoes {
    pub fn of<'a>(values: impl Iterator<Item = &'a String>) -> Self {
        let spellings = (values.map(|value| value.trim()))
            .filter(|value| value.len() >= MIN_BYTES)
            .map(str::to_ascii_lowercase)
            .filter(|value| !MASKED.contains(value.as_str()))
            // A form writes a space as a plus.
            .flat_map(|value| [value.replace(' ', "+"), value]);
        let mut sought = BTreeSet::new();
        for spelling in spellings {
            let room = MAX_PIECES - sought.len();
            sought.extend(pieces(&spelling).take(room).map(str::to_owned));
        }
        Self((!sought.is_empty()).then(|| {
            AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .dense_depth(1)
                .build(sought)
                .expect("too few pieces to exhaust the state ids")
        }))
    }

    pub fn are_in(&self, text: &str) -> bool {
        let mut echoes = Vec::new();
        self.find(text, &mut echoes);
        !echoes.is_empty()
    }

    pub fn find(&self, text: &str, secrets: &mut Vec<Secret>) {
        let Some(pieces) = &self.0 else { return };
        if text.len() < pieces.min_pattern_len() {
            return;
        }
        let is_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        let first = secrets.len();
        for echo in pieces.find_overlapping_iter(text) {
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
}

/// They cover the value. The last one overlaps the one before it, so that none is short.
fn pieces(value: &str) -> impl Iterator<Item = &str> {
    let last = value.len().saturating_sub(PIECE_BYTES);
    let starts = (0..last).step_by(PIECE_BYTES).chain([last]);
    starts.map(|start| {
        &value[value.floor_char_boundary(start)..value.ceil_char_boundary(start + PIECE_BYTES)]
    })
}
