//! Finds the keys in whatever someone has pasted: a list, a table, a mail or a line of JSON.
//!
//! The caller looks up a paste's [`candidates`](Paste::candidates), and says which of them are stored keys.

mod columns;
mod layout;
mod margins;
mod pieces;
mod places;
mod shapes;

use std::collections::HashSet;

use self::{
    columns::Row,
    pieces::{Known, Piece, Word},
    places::{long_numbers, references, sure_keys, with_their_like},
    shapes::{is_filler, shape},
};
use super::tokens;
use crate::Problem;

const IGNORED_SHOWN: usize = 50;
/// Up to this many words beside one key are a search, and more are a sentence about that key.
const SEARCH_WORDS: usize = 3;
/// Nobody looks for a message that has more numbers than this.
const SEARCH_NUMBERS: usize = 5;

pub struct Paste {
    text: String,
    /// The cells of each row.
    rows: Vec<Vec<Option<Piece>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListOrWords {
    List,
    /// As with `503 48116`, or an error that names an order.
    ListUnlessOneMessageHasAll,
    Words,
}

#[derive(Debug)]
pub struct PastedKeys {
    pub reading: ListOrWords,
    /// Each key once, in the order of the text.
    pub keys: Vec<String>,
    /// The stored keys that are anywhere in the text.
    pub known: Vec<String>,
    /// The first words and columns that are no keys.
    pub ignored: Vec<String>,
    /// Whether any of those could be meant to be searched for, as `please` is not.
    pub has_other_words: bool,
}

impl Paste {
    pub fn new(text: &str) -> Self {
        let pieces = |row: &Vec<String>| row.iter().map(|cell| Piece::new(cell)).collect();
        Self {
            text: text.trim().into(),
            rows: layout::rows(text).iter().map(pieces).collect(),
        }
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.rows.iter().flatten().flatten().flat_map(Piece::all)
    }

    /// Everything in it that might be a stored key, each once.
    pub fn candidates(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.pieces()
            .flat_map(Piece::candidates)
            .filter(|&candidate| seen.insert(candidate))
            .collect()
    }

    pub fn is_table(&self) -> bool {
        self.rows.iter().any(|row| row.len() > 1)
    }

    /// One phrase in quotes is words, whatever is in it.
    fn is_phrase(&self) -> bool {
        tokens::unquote(&self.text).is_some_and(|(phrase, after)| {
            after.is_empty() && phrase.contains(' ') && !phrase.contains(['\n', '\r', '\t'])
        })
    }

    /// `stored` has those of the candidates that are a message's key or id.
    /// `key_pointers` are the queues' business keys, which only a [table](Self::is_table) needs.
    pub fn read(
        &self,
        stored: &HashSet<&str>,
        key_pointers: &[String],
    ) -> Result<PastedKeys, Problem> {
        let known = Known {
            keys: stored,
            spaced_shapes: stored
                .iter()
                .filter(|key| key.contains(' '))
                .map(|key| shape(key))
                .collect(),
            has_formatted_number: self.pieces().any(|piece| piece.is_known_number(stored)),
        };
        let mut rows: Vec<Row> = vec![];
        for row in &self.rows {
            let cells = row
                .iter()
                .map(|cell| cell.as_ref().map_or(vec![], |piece| piece.words(&known)));
            rows.push(cells.collect());
        }
        margins::pass_over(&mut rows);
        let (chosen, other_columns) = columns::choose(&rows, key_pointers);
        let mut cells = vec![];
        for row in &rows {
            let is_read = |index: usize| row.len() == 1 || chosen.get(index) == Some(&true);
            cells.extend(
                (0..row.len())
                    .filter(|&index| is_read(index))
                    .map(|index| row[index].as_slice()),
            );
        }
        check_not_rounded(&cells)?;

        let words = Vec::from_iter(cells.iter().copied().flatten());
        let are_names = !stored.is_empty()
            && !stored
                .iter()
                .any(|key| key.contains(char::is_numeric) || key.contains('@'));
        let items = Vec::from_iter(self.text.split([',', ';']).map(str::trim));
        let lists_names = are_names
            && items.len() > 1
            && !items.iter().any(|item| item.contains(char::is_whitespace));
        let mut sure = Vec::from_iter(cells.iter().enumerate().flat_map(|(index, cell)| {
            // A list of names has no other sign of its heading.
            let is_name = are_names
                && index > 0
                && matches!(cell, [word] if !word.is_measure && !is_filler(word.text));
            sure_keys(cell, cells.len() == 1)
                .into_iter()
                .map(move |is_sure| is_sure || is_name)
        }));
        for ((is_sure, word), is_reference) in sure.iter_mut().zip(&words).zip(references(&words)) {
            *is_sure |= is_reference || lists_names && !is_filler(word.text);
        }
        let is_row = self.text.contains('\t');
        let mut are_keys = with_their_like(&words, &sure);
        if !are_keys.contains(&true) && (is_row || words.len() > SEARCH_WORDS + 1) {
            are_keys = long_numbers(&words);
        }
        let (mut keys, mut others) = (vec![], vec![]);
        for (&word, is_key) in words.iter().zip(are_keys) {
            match is_key {
                true => keys.push(word),
                false => others.push(word),
            }
        }

        let other_words = others.iter().filter(|word| !is_filler(word.text)).count();
        let (found, keys) = (
            distinct(keys.iter().filter(|key| key.is_known)).len(),
            distinct(keys.iter()),
        );
        let is_short_search = cells.len() == 1
            && !is_row
            && keys.len() == 1
            && !sure.contains(&true)
            && other_words == others.len()
            && other_words <= SEARCH_WORDS;
        // One key by itself also finds the messages that mention it.
        let is_clear = found > 1
            || found == keys.len() && keys != [self.text.as_str()]
            || keys.len() > SEARCH_NUMBERS;
        let reading = match other_words {
            _ if keys.is_empty() || is_short_search || self.is_phrase() => ListOrWords::Words,
            0 if is_clear => ListOrWords::List,
            _ => ListOrWords::ListUnlessOneMessageHasAll,
        };
        let ignored = other_columns.into_iter().chain(distinct(others.iter()));
        Ok(PastedKeys {
            reading,
            keys,
            known: distinct(words.iter().filter(|word| word.is_known)),
            ignored: ignored.take(IGNORED_SHOWN).collect(),
            has_other_words: other_words > 0,
        })
    }
}

fn check_not_rounded(cells: &[&[Word]]) -> Result<(), Problem> {
    let mut alone = cells
        .iter()
        .filter(|cell| cell.len() == 1)
        .map(|cell| &cell[0]);
    match alone.find(|word| !word.is_known && shapes::is_rounded(word.text)) {
        Some(word) => Err(Problem::Invalid(format!(
            "A spreadsheet has rounded a long number to {}. Format its column as text, and copy the keys again.",
            word.text
        ))),
        None => Ok(()),
    }
}

fn distinct<'a>(words: impl Iterator<Item = &'a &'a Word<'a>>) -> Vec<String> {
    let mut seen = HashSet::new();
    let texts = words.map(|word| word.text);
    texts
        .filter(|text| seen.insert(text.to_lowercase()))
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests;
