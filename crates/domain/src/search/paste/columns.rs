//! Chooses the column of a table that holds the keys. A quantity or a customer's number must not be taken for an order.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    pieces::Word,
    shapes::{is_label, looks_like_key, shape, subject},
};

/// The words of each cell.
pub type Row<'a> = Vec<Vec<Word<'a>>>;

/// No spreadsheet has its keys further to the right.
const MAX_COLUMNS: usize = 100;

struct Column<'a> {
    name: String,
    is_labelled: bool,
    /// Whether its heading is the name of a business key.
    is_named: bool,
    /// Whether a key is in the middle of a sentence, so that this is a mail with commas and no table.
    is_prose: bool,
    /// The words that could be keys.
    keys: Vec<&'a Word<'a>>,
}

impl Column<'_> {
    /// The greatest holds the keys.
    fn rank(&self) -> (bool, usize, bool, bool, usize) {
        let counts_rows = (1..)
            .zip(&self.keys)
            .all(|(row, key)| key.text.parse::<u32>() == Ok(row));
        let long = self
            .keys
            .iter()
            .filter(|key| looks_like_key(key.text))
            .count();
        // Small numbers are stored as keys by chance.
        let telling = self
            .keys
            .iter()
            .filter(|key| key.is_known && (self.is_labelled || key.text.len() > 2));
        let known = HashSet::<&str>::from_iter(telling.map(|key| key.text)).len();
        let is_possible = !self.keys.is_empty() && (self.is_labelled || !counts_rows);
        (is_possible, known, self.is_named, self.is_labelled, long)
    }

    fn shapes(&self) -> HashSet<String> {
        self.keys.iter().map(|key| shape(key.text)).collect()
    }
}

/// Whether to read each column, and the names of those that are passed over.
pub fn choose(rows: &[Row], key_pointers: &[String]) -> (Vec<bool>, Vec<String>) {
    let table = Vec::from_iter(rows.iter().filter(|row| row.len() > 1));
    let Some(first) = table.first() else {
        return (vec![], vec![]);
    };
    let has_header = !first.iter().flatten().any(|word| word.could_be_key);
    let subjects =
        HashSet::<String>::from_iter(key_pointers.iter().map(|pointer| subject(pointer)));
    let column = |index: usize| {
        let cells = || table.iter().filter_map(move |row| row.get(index));
        let top = cells()
            .find(|cell| !cell.is_empty())
            .map_or(&[][..], Vec::as_slice);
        let name = Vec::from_iter(top.iter().take(5).map(|word| word.text)).join(" ");
        let is_named = has_header && !name.is_empty() && subjects.contains(&subject(&name));
        Column {
            name,
            is_named,
            is_labelled: is_named
                || has_header
                    && first
                        .get(index)
                        .into_iter()
                        .flatten()
                        .any(|word| is_label(word.text)),
            is_prose: cells()
                .any(|cell| cell.len() > 2 && cell.iter().any(|word| word.could_be_key)),
            keys: cells().flatten().filter(|word| word.could_be_key).collect(),
        }
    };
    let width = table.iter().map(|row| row.len()).max().unwrap_or(0);
    let columns = Vec::from_iter((0..width.min(MAX_COLUMNS)).map(column));
    let best = (0..columns.len())
        .max_by_key(|&index| (columns[index].rank(), Reverse(index)))
        .unwrap_or(0);

    // Keys can also be laid out side by side, unless a heading says which column has them.
    let shapes = columns[best].shapes();
    let is_more_of_it = |column: &Column| {
        let is_alike = !column.keys.is_empty() && column.shapes().is_subset(&shapes);
        let goes_on =
            columns[best].is_prose && column.keys.iter().any(|key| looks_like_key(key.text));
        !columns[best].is_labelled && (is_alike || goes_on)
    };
    let chosen = Vec::from_iter(
        columns
            .iter()
            .enumerate()
            .map(|(index, column)| index == best || is_more_of_it(column)),
    );
    let others = columns
        .iter()
        .zip(&chosen)
        .filter(|(column, is_chosen)| !**is_chosen && !column.name.is_empty());
    let names = Vec::from_iter(others.map(|(column, _)| format!("the column “{}”", column.name)));
    (chosen, names)
}
