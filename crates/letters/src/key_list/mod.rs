//! Reads business keys out of a file that a person exported or pasted.
//!
//! A key wrongly taken can get a message discarded and one missed can get it applied twice, so
//! whatever could be read in two ways is refused.

mod column;
mod header;
mod key;
mod layout;
mod lines;
mod rows;

use std::io::Read;

use key::Rounding;
use layout::Layout;
use lines::Lines;
use rows::Rows;

use crate::{mask, text::one_line};

const MAX_QUOTED_CHARS: usize = 80;

/// Calls `each` with every key until it returns false, and gives the name of the column that it
/// read if there was a header. `column` is a name or a 1-based number, and overrides `key_names`.
///
/// An error can come after any number of keys, which must then be thrown away.
pub fn read_keys(
    input: impl Read,
    column: Option<&str>,
    key_names: &[String],
    mut each: impl FnMut(String) -> bool,
) -> Result<Option<String>, String> {
    let mut lines = Lines::new(input);
    let mut head = lines.head()?;
    let column = column.map(str::trim).filter(|column| !column.is_empty());
    let layout = Layout::of(&mut head, column, key_names)?;

    let (mut is_empty, mut rounding) = (true, Rounding::default());
    let lines = head.into_iter().map(Ok).chain(lines);
    for row in Rows::new(lines, &layout.delimiters) {
        let row = row?;
        for cell in layout.key_cells(&row)? {
            let Some(key) = key::read(cell, row.line)? else {
                continue;
            };
            is_empty = false;
            rounding.note(cell, row.line);
            if !each(key.into()) {
                return Ok(layout.column_name());
            }
        }
    }
    if is_empty {
        return Err(
            "There are no keys in this list: give one on each line, or a CSV file with a header."
                .into(),
        );
    }
    rounding.check()?;
    Ok(layout.column_name())
}

fn refusal(line: usize, value: &str, problem_and_fix: &str) -> String {
    let value = one_line(&mask(value), MAX_QUOTED_CHARS);
    format!("Line {line} has “{value}”, {problem_and_fix}.")
}
