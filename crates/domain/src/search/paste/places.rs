//! Which words are keys, by their place and by their likeness to those that are stored.

use std::collections::HashSet;

use super::{
    distinct,
    pieces::Word,
    shapes::{self, is_capitals, is_connector, is_filler, is_label, looks_like_key, shape},
};

/// Which words of a line or a cell are keys by their place in it, whether or not they are stored.
pub fn sure_keys(cell: &[Word], is_only_line: bool) -> Vec<bool> {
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

    let (mut is_labelled, mut is_listed) = (false, false);
    let mut sure = vec![];
    for (index, word) in cell.iter().enumerate() {
        let is_number = shapes::is_digits(word.text) && !shapes::is_year(word.text);
        let is_twin = |other: &Word| {
            is_long(other) && (shape(other.text) == shape(word.text) || other.is_known && is_number)
        };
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
        let stands_out = is_long(word)
            && (is_question || is_listed || neighbours.into_iter().flatten().any(is_twin));
        sure.push(word.could_be_key && (is_placed || stands_out));
        // A label announces every key of the list that follows it.
        is_listed =
            word.could_be_key && (is_labelled || is_listed) || is_listed && is_connector(word.text);
        is_labelled = is_label(word.text) || is_labelled && word.text.eq_ignore_ascii_case("no");
    }
    sure
}

/// Adds the long stored keys, and whatever has the shape of a key so far. Short stored ones count only with each other.
pub fn with_their_like(words: &[&Word], sure: &[bool]) -> Vec<bool> {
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

/// Keys of capitals alone are told from words by a stored one of their length.
pub fn references(words: &[&Word]) -> Vec<bool> {
    let capitals = || words.iter().filter(|word| is_capitals(word.text));
    let stored = capitals().filter(|word| word.is_known);
    let lengths = HashSet::<usize>::from_iter(stored.map(|word| word.text.len()));
    let is_alike = |word: &Word| is_capitals(word.text) && lengths.contains(&word.text.len());
    let are_several = capitals().filter(|word| is_alike(word)).count() > 1;
    words
        .iter()
        .map(|word| are_several && is_alike(word))
        .collect()
}

/// What a sentence or a row is about, when nothing in it is stored or labelled.
pub fn long_numbers(words: &[&Word]) -> Vec<bool> {
    let is_key = |(index, word): (usize, &&Word)| {
        let has_unit = words
            .get(index + 1)
            .is_some_and(|next| shapes::is_unit(next.text));
        word.could_be_key
            && word.text.matches(char::is_numeric).count() > 3
            && !word.text.contains([':', '.'])
            && !shapes::is_year(word.text)
            && !has_unit
    };
    words.iter().enumerate().map(is_key).collect()
}
