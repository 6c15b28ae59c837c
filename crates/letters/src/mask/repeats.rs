//! Finds known secrets again where nothing else gives them away, as in an error that quotes its input.
//!
//! Building an Aho-Corasick automaton for each letter would take as long as masking the letter.

use std::{collections::BTreeSet, ops::Bound};

use super::{MASKED, found::Found};

/// A shorter value occurs by chance, so it is only masked where it was found.
const MIN_BYTES: usize = 4;
/// A shorter repeat must be a whole word.
const MIN_EMBEDDED_BYTES: usize = 8;
/// A longer value is sought in pieces, which keeps the search linear and finds a value cut short.
const PIECE_BYTES: usize = 32;
const MAX_PIECES: usize = 8192;
const BUCKET_BITS: u32 = 15;

#[derive(Clone, Default)]
pub struct RepeatFinder {
    /// In lower case.
    pieces: BTreeSet<Vec<u8>>,
    /// A bit for each bucket, set if a piece starts with its bytes. This rules out most places at once.
    starts: Vec<u8>,
}

impl RepeatFinder {
    pub fn of<'a>(values: impl Iterator<Item = &'a String>) -> Self {
        let variants = (values.map(|value| value.trim()))
            .filter(|value| value.len() >= MIN_BYTES)
            .map(str::to_ascii_lowercase)
            .filter(|value| !MASKED.contains(value.as_str()))
            // A form writes a space as a plus.
            .flat_map(|value| [value.replace(' ', "+"), value]);
        let mut repeats = Self::default();
        for variant in variants {
            repeats.starts.resize((1 << BUCKET_BITS) / 8, 0);
            for piece in pieces(variant.as_bytes()).take(MAX_PIECES - repeats.pieces.len()) {
                let bucket = bucket(piece);
                repeats.starts[bucket / 8] |= 1 << (bucket % 8);
                repeats.pieces.insert(piece.into());
            }
        }
        repeats
    }

    pub fn finds_any(&self, text: &str) -> bool {
        let mut repeats = Found::default();
        self.find(text, &mut repeats);
        !repeats.is_empty()
    }

    pub fn find(&self, text: &str, secrets: &mut Found) {
        if self.pieces.is_empty() {
            return;
        }
        let first = secrets.len();
        for (start, bytes) in text.as_bytes().windows(MIN_BYTES).enumerate() {
            let bucket = bucket(bytes);
            if self.starts[bucket / 8] & (1 << (bucket % 8)) != 0
                && let Some(length) = self.longest_at(text.as_bytes(), start)
            {
                let span = text.floor_char_boundary(start)..text.ceil_char_boundary(start + length);
                match secrets[first..].last_mut().map(|last| &mut last.span) {
                    Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                    _ => secrets.push(span.into()),
                }
            }
        }
    }

    fn longest_at(&self, text: &[u8], start: usize) -> Option<usize> {
        let is_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        let mut window = text[start..text.len().min(start + PIECE_BYTES)].to_ascii_lowercase();
        // Every piece that is a prefix of the window sorts before it, and the longest sorts
        // nearest.
        while window.len() >= MIN_BYTES {
            let up_to_window = (Bound::Unbounded, Bound::Included(window.as_slice()));
            let piece = self.pieces.range::<[u8], _>(up_to_window).next_back()?;
            let shared = piece
                .iter()
                .zip(&window)
                .take_while(|(a, b)| a == b)
                .count();
            let is_embedded = is_word(text[..start].last()) || is_word(text.get(start + shared));
            if shared == piece.len() && (shared >= MIN_EMBEDDED_BYTES || !is_embedded) {
                return Some(shared);
            }
            window.truncate(shared.min(piece.len() - 1));
        }
        None
    }
}

/// A hash of the first `MIN_BYTES`, which is the same in either letter case.
fn bucket(bytes: &[u8]) -> usize {
    let start = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) | 0x2020_2020;
    (start.wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKET_BITS)) as usize
}

/// The pieces cover the whole value. The last overlaps the one before it, so that none is short.
fn pieces(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let last = &value[value.len().saturating_sub(PIECE_BYTES)..];
    value.chunks_exact(PIECE_BYTES).chain([last])
}
