//! Splits a title into tokens, which compare equal where the titles of one class can differ.

use crate::{class::UNIT, is_unspaced, text::MAX_LINE_CHARS};

/// The key of any mark, or of a run of them.
pub const MARK: &str = "<>";
pub const MARKS: [&str; 8] = [
    "<id>",
    "<n>",
    "<time>",
    "<email>",
    "<ip>",
    "<value>",
    "<currency>",
    "[masked]",
];
const JOINERS: [&str; 9] = ["", "-", ".", "/", "_", ":", ",", ", ", " "];

pub struct Title<'a> {
    pub text: &'a str,
    /// Each word's stem, and each mark, space and sign. In a script without spaces, each letter.
    pub keys: Vec<&'a str>,
    starts: Vec<usize>,
}

impl<'a> Title<'a> {
    /// Leaves out a generic type and a type's package, as a fingerprint does.
    pub fn new(text: &'a str) -> Self {
        let ignored = verbose!(
            r"^ (?: ((?:Error|Exception):\ ) | ((?:[A-Za-z0-9_]+ (?:\.|\\|::))+) [A-Z][A-Za-z0-9_$]* :\  )"
        );
        let ignored = ignored.captures(text);
        let ignored = ignored.and_then(|found| found.get(1).or(found.get(2)));
        Self::starting_at(text, ignored.map_or(0, |found| found.end()))
    }

    /// For text that need not be the start of a title.
    pub fn part(text: &'a str) -> Self {
        Self::starting_at(text, 0)
    }

    fn starting_at(text: &'a str, mut start: usize) -> Self {
        let (mut keys, mut starts) = (vec![], vec![]);
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let (length, key) = match marks_length(rest) {
                Some(length) => (length, MARK),
                None if is_in_word(first) => {
                    let word = &rest[..rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())];
                    (word.len(), stem(word))
                }
                None => (first.len_utf8(), &rest[..first.len_utf8()]),
            };
            keys.push(key);
            starts.push(start);
            start += length;
        }
        Self { text, keys, starts }
    }

    /// The text of the first `before` tokens, of those between, and of the last `after`. None if
    /// there are too few.
    pub fn split(&self, before: usize, after: usize) -> Option<[&'a str; 3]> {
        let end = before + self.keys.len().checked_sub(before + after)?;
        let [start, end] =
            [before, end].map(|token| *self.starts.get(token).unwrap_or(&self.text.len()));
        let text = self.text;
        Some([&text[..start], &text[start..end], &text[end..]])
    }

    /// Whether the error goes on where its title ends.
    pub fn is_cut(&self) -> bool {
        self.text.ends_with('…') && self.text.chars().count() >= MAX_LINE_CHARS
    }
}

pub fn is_word_or_mark(key: &str) -> bool {
    key == MARK || key.starts_with(char::is_alphanumeric)
}

/// A mark counts as a word, and so do two letters of a script without spaces.
pub fn count_words(keys: &[&str]) -> usize {
    let words = keys.iter().filter(|key| is_word_or_mark(key));
    let halves = words.map(|key| if key.starts_with(is_unspaced) { 1 } else { 2 });
    halves.sum::<usize>() / 2
}

/// `1 retry` becomes `2 retries`. Every word loses its ending, since a slot can hide the number before it.
fn stem(word: &str) -> &str {
    let stem = word.trim_end_matches(['s', 'e', 'i', 'y']);
    match word.starts_with(char::is_lowercase) && stem.len() >= 3 {
        true => stem,
        false => word,
    }
}

fn is_in_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

fn mark_at(text: &str) -> Option<&'static str> {
    MARKS.into_iter().find(|mark| text.starts_with(mark))
}

/// The length of the marks that make one value at the start of the text, with a number's unit.
fn marks_length(text: &str) -> Option<usize> {
    let first = mark_at(text)?;
    let next = |rest: &str| {
        JOINERS.into_iter().find_map(|joiner| {
            let mark = mark_at(rest.strip_prefix(joiner)?)?;
            let is_one_value = match joiner {
                " " => mark == first,
                ":" => first != "<ip>",
                _ => true,
            };
            is_one_value.then_some(joiner.len() + mark.len())
        })
    };
    let mut end = first.len();
    while let Some(length) = next(&text[end..]) {
        end += length;
    }
    let unit = verbose!(&["^", UNIT].concat());
    let unit = (text[..end].ends_with("<n>")).then(|| unit.find(&text[end..]));
    Some(end + unit.flatten().map_or(0, |unit| unit.end()))
}
