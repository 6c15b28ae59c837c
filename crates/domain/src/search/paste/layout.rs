//! Finds the rows and columns of a paste, and takes the numbers off a numbered list.

use super::shapes::{could_be_key, is_digits, unformatted, unwrapped};

/// The cells of each line that has any. A line that is no row of a table is one cell.
pub fn rows(text: &str) -> Vec<Vec<String>> {
    let lines = text.split(['\n', '\r', '\u{2028}']);
    let lines = Vec::from_iter(lines.filter(|line| line.contains(char::is_alphanumeric)));
    let table = ['\t', '|', ';', ',']
        .into_iter()
        .find_map(|delimiter| table(&lines, delimiter));
    let mut rows = table.unwrap_or_else(|| lines.iter().map(|&line| vec![line.into()]).collect());
    let mut last_number = 0;
    for row in rows.iter_mut().filter(|row| row.len() == 1) {
        row[0] = without_numbering(&row[0], &mut last_number);
    }
    rows
}

fn table(lines: &[&str], delimiter: char) -> Option<Vec<Vec<String>>> {
    let rows = Vec::from_iter(lines.iter().map(|line| cells(line, delimiter)));
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let wide = Vec::from_iter(rows.iter().filter(|row| filled(row) > 1));
    let has_key = |cell: &String| {
        cell.trim().is_empty() || cell.split([' ', '(', ':']).map(unwrapped).any(could_be_key)
    };
    let is_wrapped_list =
        matches!(delimiter, ',' | ';') && wide.iter().copied().flatten().all(has_key);
    (wide.len() > 1 && wide.len() * 2 >= rows.len() && !is_wrapped_list).then_some(rows)
}

/// In a sentence a space follows a comma, and in CSV none does.
fn cells(line: &str, delimiter: char) -> Vec<String> {
    let is_csv = matches!(delimiter, ',' | ';');
    if is_csv && unformatted(line.trim()).is_some() {
        return vec![line.into()];
    }
    let (mut cells, mut start, mut is_quoted) = (vec![], 0, false);
    for (index, c) in line.char_indices() {
        is_quoted ^= is_csv && c == '"';
        if c == delimiter && !is_quoted && !(is_csv && line[index + 1..].starts_with(' ')) {
            cells.push(line[start..index].into());
            start = index + 1;
        }
    }
    cells.push(line[start..].into());
    cells
}

/// A number with a stop or a bracket goes if it starts the line, or counts on as in a list that has lost its line breaks.
fn without_numbering(line: &str, last_number: &mut u32) -> String {
    let words = Vec::from_iter(line.trim().split_inclusive(char::is_whitespace));
    let mut kept = String::new();
    for (index, word) in words.iter().enumerate() {
        let number = word
            .trim()
            .trim_start_matches(['(', '['])
            .strip_suffix(['.', ')', ']']);
        let number = number
            .filter(|number| is_digits(number))
            .and_then(|number| number.parse::<u32>().ok());
        let numbers_an_item = |number: &u32| {
            index + 1 < words.len() && (*number == *last_number + 1 || index == 0 && *number < 100)
        };
        match number.filter(numbers_an_item) {
            Some(number) => *last_number = number,
            None => kept.push_str(word),
        }
    }
    kept
}
