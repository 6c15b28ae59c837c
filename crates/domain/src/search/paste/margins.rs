//! The numbers around a paste that are no keys: the count or year in a heading, and those of a mail's signature.

use super::{
    columns::Row,
    pieces::Word,
    shapes::{is_label, is_request, is_sign_off, is_year, looks_like_key},
};

/// As in “Thanks a lot, Bob”.
const SIGN_OFF_WORDS: usize = 4;

pub fn pass_over(rows: &mut [Row]) {
    for index in 1..rows.len() {
        let next = &rows[index];
        let starts_list = next.len() > 1 || next.iter().flatten().all(|word| word.could_be_key);
        if starts_list && let [heading] = &mut rows[index - 1][..] {
            in_heading(heading);
        }
    }
    in_signature(rows);
}

fn rule_out(word: &mut Word) {
    (word.is_known, word.could_be_key, word.is_measure) = (false, false, true);
}

fn in_heading(line: &mut [Word]) {
    let numbers = Vec::from_iter((0..line.len()).filter(|&index| line[index].could_be_key));
    let ([index], true) = (&numbers[..], line.len() > 1) else {
        return;
    };
    let (word, before, after) = (&line[*index], line[..*index].last(), line.get(index + 1));
    let is_plural = |label: &Word| is_label(label.text) && label.text.ends_with(['s', 'S']);
    let names_one = |label: &Word| {
        is_label(label.text) && !is_plural(label) || label.text.eq_ignore_ascii_case("no")
    };
    let is_count = word.text.len() < 4 || word.text.len() == 4 && after.is_some_and(is_plural);
    let is_date = is_year(word.text) && !before.is_some_and(|word| is_request(word.text));
    if (is_count || is_date) && !word.has_hash && !before.is_some_and(names_one) {
        rule_out(&mut line[*index]);
    }
}

/// A postscript or a quoted mail can follow, so stored keys and lines with a label still count.
fn in_signature(rows: &mut [Row]) {
    let has_key = |row: &Row| row.iter().flatten().any(|word| word.could_be_key);
    let signs_off = |row: &Row| {
        let words = Vec::from_iter(row.iter().flatten());
        words.len() <= SIGN_OFF_WORDS
            && words.first().is_some_and(|word| is_sign_off(word.text))
            && !has_key(row)
    };
    let signature = rows
        .iter_mut()
        .skip_while(|row| !has_key(row))
        .skip_while(|row| !signs_off(row));
    for row in signature {
        if row.iter().flatten().any(|word| is_label(word.text)) {
            // What follows may be the list that it announces.
            return;
        }
        for word in row.iter_mut().flatten() {
            if word.could_be_key && !(word.is_known && looks_like_key(word.text)) {
                rule_out(word);
            }
        }
    }
}
