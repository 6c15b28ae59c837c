//! Finds a value in a text as whole words, also in another letter case or as a slug.

use std::ops::Range;

use unicode_normalization::char::decompose_canonical;

use crate::is_unspaced;

/// Enough to see each way in which a text spells a value.
const MAX_PLACES: usize = 4;

/// The hashes of a text's words in lower case and without accents. Every value of a payload is tried
/// against it, so a look-up allocates nothing.
pub struct WordSet(Vec<u64>);

impl WordSet {
    pub fn new(text: &str) -> Self {
        let mut hashes = Vec::from_iter(words(text).map(hash));
        hashes.sort_unstable();
        Self(hashes)
    }

    pub fn has_any_of(&self, text: &str) -> bool {
        words(text).any(|word| self.0.binary_search(&hash(word)).is_ok())
    }
}

pub struct Spellings {
    pub text: String,
    folded: String,
}

impl Spellings {
    pub fn new(text: String) -> Self {
        let folded = folded(&text);
        Self { text, folded }
    }

    /// A short value must have the same case, as `IT` is not `it`.
    pub fn find(&self, value: &str) -> Vec<Range<usize>> {
        let folded_value = folded(value);
        let starts = self.folded.match_indices(folded_value.as_str());
        let spans = starts.map(|(start, _)| start..start + value.len());
        let spans = spans.filter(|span| {
            stands_alone(&self.text, span) && (value.len() > 3 || self.text[span.clone()] == *value)
        });
        spans.take(MAX_PLACES).collect()
    }
}

/// Where `value` stands exactly as it is.
pub fn whole_words(text: &str, value: &str) -> impl Iterator<Item = Range<usize>> {
    let spans = text.match_indices(value);
    let spans = spans.map(|(start, found)| start..start + found.len());
    spans.filter(move |span| stands_alone(text, span))
}

/// In lower case and with one separator for all, as a name is in a slug. Every character keeps its place.
pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    folded.extend(text.chars().map(|c| match c {
        '-' | '_' => ' ',
        _ => lower_case(c),
    }));
    folded
}

/// As a slug or a host name spells `text`, if that differs.
pub fn without_accents(text: &str) -> Option<String> {
    let has_accent = text.contains(|c: char| without_accent(c) != c);
    has_accent.then(|| text.chars().map(without_accent).collect())
}

fn without_accent(c: char) -> char {
    match c {
        // Unicode does not take these apart.
        'ø' => 'o',
        'Ø' => 'O',
        'ł' => 'l',
        'Ł' => 'L',
        'đ' => 'd',
        'Đ' => 'D',
        'ı' => 'i',
        'À'..='ț' | 'Ḁ'..='ỹ' => {
            let mut letter = None;
            decompose_canonical(c, |part| letter = letter.or(Some(part)));
            letter.unwrap_or(c)
        }
        _ => c,
    }
}

fn lower_case(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let lower = c.to_lowercase().next();
    lower
        .filter(|lower| lower.len_utf8() == c.len_utf8())
        .unwrap_or(c)
}

fn hash(word: &str) -> u64 {
    word.chars().fold(0, |hash: u64, c| {
        hash.wrapping_mul(1_000_003) ^ u64::from(lower_case(without_accent(c)))
    })
}

fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let (before, value, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let is_inside_word = before.ends_with(is_spaced) && value.starts_with(is_spaced)
        || after.starts_with(is_spaced) && value.ends_with(is_spaced);
    // Another host or address can end in the payload's domain.
    let ends_another = before.ends_with(['.', '@']) && value.contains('.');
    !is_inside_word && !ends_another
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
