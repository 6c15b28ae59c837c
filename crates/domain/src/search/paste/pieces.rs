//! Cuts a line or a cell into ever smaller pieces. A key can have any punctuation in it, so only what is stored says where to stop.

use std::collections::HashSet;

use super::shapes::{self, is_digits, plain, plain_text, unwrapped};

/// A longer piece is no key, so it is not looked up.
const MAX_PIECE_BYTES: usize = 1024;

type Cut = fn(&str) -> Vec<&str>;

/// Each cuts what the one before it has left.
const CUTS: [Cut; 4] = [at_list_marks, at_spaces, at_punctuation, at_joints];

pub struct Piece {
    /// From the way it was typed to the plainest.
    spellings: Vec<String>,
    is_formatted_number: bool,
    is_measure: bool,
    has_hash: bool,
    parts: Vec<Piece>,
}

/// A piece that is cut no further.
pub struct Word<'a> {
    pub text: &'a str,
    pub is_known: bool,
    /// Whether it is known, or could be a key that is not.
    pub could_be_key: bool,
    pub is_measure: bool,
    pub has_hash: bool,
}

/// What the stored keys say about a paste.
pub struct Known<'a> {
    pub keys: &'a HashSet<&'a str>,
    /// Of the known keys that have a space in them.
    pub spaced_shapes: HashSet<String>,
    /// Whether one is a number with separators, so that the other such numbers are no lists.
    pub has_formatted_number: bool,
}

impl Piece {
    /// None if it has no letter or digit.
    pub fn new(text: &str) -> Option<Self> {
        Self::cut(text.trim(), &CUTS)
    }

    fn cut(text: &str, cuts: &[Cut]) -> Option<Self> {
        let folded = plain_text(unwrapped(text));
        let bare = folded.trim_matches(|c: char| !c.is_alphanumeric());
        if bare.is_empty() {
            return None;
        }
        let number = shapes::unformatted(bare);
        let is_measure = shapes::is_measure(&folded) && !folded.contains([' ', ',', '"']);
        let mut cut = cuts
            .iter()
            .enumerate()
            .map(|(index, cut)| (cut(text), &cuts[index + 1..]));
        let parts = match cut.find(|(parts, _)| parts.len() > 1) {
            Some((parts, finer)) if !is_measure && !shapes::is_rounded(bare) => parts
                .into_iter()
                .filter_map(|part| Self::cut(part.trim(), finer))
                .collect(),
            _ => vec![],
        };
        let is_formatted_number = number.is_some() && !folded.contains(shapes::SIGNS);
        let mut spellings = Vec::from([text, unwrapped(text), &folded, bare].map(String::from));
        spellings.extend(number.filter(|_| is_formatted_number));
        spellings.dedup();
        if is_measure && !is_formatted_number {
            spellings.retain(|spelling| spelling.len() >= folded.len());
        }
        Some(Self {
            spellings,
            is_formatted_number,
            is_measure: is_measure && !is_formatted_number,
            has_hash: text
                .chars()
                .take_while(|c| !c.is_alphanumeric())
                .any(|c| plain(c) == '#'),
            parts,
        })
    }

    /// This piece and all of its parts.
    pub fn all(&self) -> Vec<&Self> {
        let mut all = vec![self];
        all.extend(self.parts.iter().flat_map(Self::all));
        all
    }

    pub fn candidates(&self) -> impl Iterator<Item = &str> {
        let spellings = self.spellings.iter().map(String::as_str);
        spellings.filter(|spelling| spelling.len() <= MAX_PIECE_BYTES)
    }

    pub fn plainest(&self) -> &str {
        self.spellings.last().map_or("", String::as_str)
    }

    fn known_as(&self, keys: &HashSet<&str>) -> Option<&str> {
        self.candidates().find(|spelling| keys.contains(spelling))
    }

    pub fn is_known_number(&self, keys: &HashSet<&str>) -> bool {
        self.is_formatted_number && self.known_as(keys).is_some()
    }

    pub fn words(&self, known: &Known) -> Vec<Word<'_>> {
        let (stored, text) = (self.known_as(known.keys), self.plainest());
        let is_of_a_series =
            text.contains(char::is_numeric) && known.spaced_shapes.contains(&shapes::shape(text));
        let is_whole = stored.is_some() || is_of_a_series || self.is_one_number(known);
        if !is_whole && !self.parts.is_empty() {
            return self
                .parts
                .iter()
                .flat_map(|part| part.words(known))
                .collect();
        }
        vec![Word {
            text: stored.map_or(text, |key| key.strip_prefix('#').unwrap_or(key)),
            is_known: stored.is_some(),
            could_be_key: is_whole || !self.is_measure && shapes::could_be_key(text),
            is_measure: self.is_measure && stored.is_none(),
            has_hash: self.has_hash,
        }]
    }

    /// `101,102` can be a number or two keys.
    fn is_one_number(&self, known: &Known) -> bool {
        if !self.is_formatted_number {
            return false;
        }
        let parts = Vec::from_iter(
            self.all()
                .into_iter()
                .skip(1)
                .filter(|part| part.parts.is_empty()),
        );
        let stored = parts
            .iter()
            .filter(|part| part.known_as(known.keys).is_some())
            .count();
        let are_alike = parts.iter().all(|part| part.plainest().len() == 3);
        let is_list = parts.len() > 1
            && (stored == parts.len() || are_alike && (stored > 0 || parts.len() > 2));
        known.has_formatted_number || !is_list
    }
}

/// Not at a comma between two digits, which may be inside a number.
fn at_list_marks(text: &str) -> Vec<&str> {
    let (mut parts, mut start) = (vec![], 0);
    for (index, c) in text.char_indices() {
        let end = index + c.len_utf8();
        let is_inside = || {
            text[..index].ends_with(char::is_numeric) && text[end..].starts_with(char::is_numeric)
        };
        if matches!(plain(c), ';' | '|') || c == '\t' || plain(c) == ',' && !is_inside() {
            parts.push(&text[start..index]);
            start = end;
        }
    }
    parts.push(&text[start..]);
    parts
}

fn at_spaces(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn at_punctuation(text: &str) -> Vec<&str> {
    // Chinese and Japanese put no space around a number.
    let is_unspaced = |c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let has_number = text.contains(char::is_numeric);
    text.split(|c| {
        ",=\"()[]{}<>&".contains(plain(c)) || "—…".contains(c) || has_number && is_unspaced(c)
    })
    .collect()
}

/// `INV/2026/0042` and `acct:7` stay whole, because a part of one could be another order's key.
fn at_joints(text: &str) -> Vec<&str> {
    let numbers = Vec::from_iter(unwrapped(text).split('/'));
    let is_alike = |number: &&str| is_digits(number) && number.len() == numbers[0].len().max(4);
    let is_label = |label: &str| shapes::is_label(label) || label.eq_ignore_ascii_case("no");
    // As in `48113's`.
    let ending = unwrapped(text)
        .rsplit_once(['\'', '’', '–'])
        .filter(|(key, word)| {
            key.ends_with(char::is_numeric) && word.chars().all(char::is_lowercase)
        });
    if let Some((key, word)) = ending {
        return vec![key, word];
    }
    match text.split_once([':', '#', '.']) {
        Some((_, rest)) if rest.starts_with("//") => text.split(['/', '?', '#']).collect(),
        Some((label, key)) if is_label(label) => vec![label, key],
        _ if numbers.iter().all(is_alike) => numbers,
        _ => vec![text],
    }
}
