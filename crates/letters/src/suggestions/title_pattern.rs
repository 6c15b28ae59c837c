//! A title with one slot, and the titles that it stands for.

use super::title::{MARK, Title, count_words};
use crate::{class::vocabulary::is_file, is_unspaced};

const MAX_WORDS: usize = 6;
const MAX_WORDS_IN_FILE_NAME: usize = 10;
const MAX_UNSPACED_LETTERS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// One value or a list of them, but no clause: that would be a longer error.
    Varies,
    /// The rest of a text that was cut.
    Cut,
}

/// A whole title in which only the slot is free.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TitlePattern {
    before: Vec<String>,
    slot: Slot,
    after: Vec<String>,
}

impl Slot {
    pub const ALL: [Self; 2] = [Self::Varies, Self::Cut];

    pub fn mark(self) -> &'static str {
        match self {
            Self::Varies => "<varies>",
            Self::Cut => "<cut>",
        }
    }

    /// What the title has between its first `before` tokens and its last `after`, if that fits here.
    pub fn value_in<'a>(self, title: &Title<'a>, before: usize, after: usize) -> Option<&'a str> {
        let [_, value, _] = title.split(before, after)?;
        let sides = [
            &title.keys[..before],
            &title.keys[title.keys.len() - after..],
        ];
        let is_at_edge = sides.into_iter().any(|side| count_words(side) == 0);
        (self == Self::Cut || !title.is_cut() && is_value(value, is_at_edge)).then_some(value)
    }
}

impl TitlePattern {
    /// None if the text has no slot.
    pub fn new(text: &str) -> Option<Self> {
        let owned = |title: Title| Vec::from_iter(title.keys.into_iter().map(String::from));
        Slot::ALL.into_iter().find_map(|slot| {
            let (before, after) = text.split_once(slot.mark())?;
            Some(Self {
                before: owned(Title::new(before)),
                slot,
                after: owned(Title::part(after)),
            })
        })
    }

    pub fn matches(&self, title: &str) -> bool {
        let fixed = || self.before.iter().chain(&self.after);
        // Intake tries every rule on every message, so most titles must be refused unsplit.
        if !fixed().all(|key| key == MARK || title.contains(key.as_str())) {
            return false;
        }
        let (title, before, after) = (Title::new(title), self.before.len(), self.after.len());
        self.slot.value_in(&title, before, after).is_some() && {
            let end = &title.keys[title.keys.len() - after..];
            let ends = title.keys[..before].iter().chain(end);
            ends.copied().eq(fixed().map(String::as_str))
        }
    }

    /// Equal for patterns that match the same titles.
    pub fn key(&self) -> String {
        self.before.concat() + self.slot.mark() + &self.after.concat()
    }
}

/// At the edge of a title no fixed text ends the slot, so less is taken for a value.
fn is_value(text: &str, is_at_edge: bool) -> bool {
    let has_clause = [": ", "; ", "：", "；", "，", "。"]
        .into_iter()
        .any(|separator| text.contains(separator));
    let goes_on = is_at_edge
        && text.starts_with(char::is_uppercase)
        && text.rsplit(' ').next().is_some_and(is_plain_word);
    let is_balanced = ["()", "[]", "{}"]
        .into_iter()
        .all(|pair| text.matches(&pair[..1]).count() == text.matches(&pair[1..]).count());
    let mut items = text.split([',', '、']);
    !text.is_empty()
        && text.trim() == text
        && !has_clause
        && is_balanced
        && !goes_on
        && items.all(|item| is_item(item, is_at_edge))
}

fn is_item(text: &str, is_at_edge: bool) -> bool {
    // A list can repeat its words.
    let mut words = vec![];
    for word in text.split_whitespace() {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if is_file(text) {
        return words.len() <= MAX_WORDS_IN_FILE_NAME;
    }
    let plain = words.iter().filter(|word| is_plain_word(word)).count();
    let is_prose = match words[..] {
        [first, _, .., last] if is_at_edge => {
            plain > 2 || is_plain_word(first) || is_plain_word(last)
        }
        _ => plain > 3,
    };
    !is_prose
        && words.len() <= MAX_WORDS
        && text.chars().filter(|&c| is_unspaced(c)).count() <= MAX_UNSPACED_LETTERS
}

fn is_plain_word(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', '.', '!']);
    !word.is_empty() && word.chars().all(char::is_lowercase)
}
