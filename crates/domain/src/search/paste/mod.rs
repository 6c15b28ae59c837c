//! Finds the keys in whatever someone has pasted: a list, a table, a mail or a line of JSON.
//!
//! The caller looks up a paste's [`candidates`](Paste::candidates), and says which of them are stored keys.

mod columns;
mod layout;
mod pieces;
mod shapes;

use std::collections::HashSet;

use self::{
    columns::Row,
    pieces::{Known, Piece, Word},
    shapes::{is_connector, is_filler, is_label, looks_like_key, shape},
};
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

    /// `stored` has those of the candidates that are a message's key or id.
    pub fn read(&self, stored: &HashSet<&str>) -> Result<PastedKeys, Problem> {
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
        let (chosen, other_columns) = columns::choose(&rows);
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
        let sure = Vec::from_iter(cells.iter().enumerate().flat_map(|(index, cell)| {
            // A list of names has no other sign of its heading.
            let is_name = are_names
                && index > 0
                && matches!(cell, [word] if !word.is_measure && !is_filler(word.text));
            sure_keys(cell, cells.len() == 1)
                .into_iter()
                .map(move |is_sure| is_sure || is_name)
        }));
        let (mut keys, mut others) = (vec![], vec![]);
        for (&word, is_key) in words.iter().zip(with_their_like(&words, &sure)) {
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
            && keys.len() == 1
            && !sure.contains(&true)
            && other_words == others.len()
            && other_words <= SEARCH_WORDS;
        // One key by itself also finds the messages that mention it.
        let is_clear = found > 1
            || found == keys.len() && keys != [self.text.as_str()]
            || keys.len() > SEARCH_NUMBERS;
        let reading = match other_words {
            _ if keys.is_empty() || is_short_search => ListOrWords::Words,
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

/// Which words of a line or a cell are keys by their place in it, whether or not they are stored.
fn sure_keys(cell: &[Word], is_only_line: bool) -> Vec<bool> {
    let has_month = cell.iter().any(|word| shapes::is_month(word.text));
    let is_long = |word: &Word| {
        word.could_be_key && looks_like_key(word.text) && !(has_month && shapes::is_year(word.text))
    };
    let is_list = cell
        .iter()
        .all(|word| word.could_be_key || is_connector(word.text));
    let is_question = cell
        .iter()
        .all(|word| word.could_be_key || word.is_measure || is_filler(word.text));
    // A short number is a key among others, but not alone, nor as the quantity or the row number on each line.
    let takes_short = is_list
        && if is_only_line {
            cell.len() > 1
        } else {
            !cell.iter().any(is_long)
        };

    let mut is_labelled = false;
    let mut sure = vec![];
    for (index, word) in cell.iter().enumerate() {
        let is_twin = |other: &Word| is_long(other) && shape(other.text) == shape(word.text);
        let neighbours = [
            cell[..index]
                .iter()
                .rev()
                .take(2)
                .find(|other| !is_connector(other.text)),
            cell[index + 1..]
                .iter()
                .take(2)
                .find(|other| !is_connector(other.text)),
        ];
        let is_placed = is_labelled
            || word.has_hash
            || takes_short
            || is_list && word.is_known && cell.len() == 1;
        let stands_out =
            is_long(word) && (is_question || neighbours.into_iter().flatten().any(is_twin));
        sure.push(word.could_be_key && (is_placed || stands_out));
        is_labelled = is_label(word.text) || is_labelled && word.text.eq_ignore_ascii_case("no");
    }
    sure
}

/// Adds the long stored keys, and whatever has the shape of a key so far. Short stored ones count only with each other.
fn with_their_like(words: &[&Word], sure: &[bool]) -> Vec<bool> {
    let is_clear =
        |index: usize| sure[index] || words[index].is_known && looks_like_key(words[index].text);
    let clear = Vec::from_iter((0..words.len()).filter(|&index| is_clear(index)));
    let takes_short =
        clear.is_empty() && distinct(words.iter().filter(|word| word.is_known)).len() > 1;
    let series =
        HashSet::<String>::from_iter(clear.into_iter().map(|index| shape(words[index].text)));
    let is_key = |(index, word): (usize, &&Word)| {
        is_clear(index)
            || word.could_be_key && series.contains(&shape(word.text))
            || takes_short && word.is_known
    };
    words.iter().enumerate().map(is_key).collect()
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
