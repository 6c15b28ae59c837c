//! Reads business keys out of a file that a person exported or pasted.
//!
//! A key wrongly taken can get a message discarded and one missed can get it applied twice, so
//! whatever could be read in two ways is refused.

mod column;
mod key;
mod rows;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::{column::KeyColumn, key::RoundingCheck, rows::MAX_ROW_BYTES};
use crate::{mask, text::one_line};

const MAX_SHOWN_CHARS: usize = 80;

/// The names in a key list's header, masked and shortened. Each can be passed back as `column`, so
/// a name that is a number or stands twice has its position added, as in `id (column 3)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// The column that was read, if there was a header.
    pub chosen: Option<String>,
    /// The first 200 columns that have a name, in order.
    pub all: Vec<String>,
}

/// Calls `each` with every key until it returns false. `column` is a name or a number from 1, and
/// overrides `key_names`.
///
/// An error can come after any number of keys, which must then be thrown away.
pub fn read_keys(
    input: impl Read,
    column: Option<&str>,
    key_names: &[String],
    mut each: impl FnMut(String) -> bool,
) -> Result<Columns, String> {
    let mut input = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    let mut head = Vec::new();
    let mut start = input.by_ref().take(2 * MAX_ROW_BYTES as u64);
    start.read_to_end(&mut head).map_err(rows::unreadable)?;
    let choice = column.map(str::trim).filter(|choice| !choice.is_empty());
    let (delimiter, column) = column::find(&head, choice, key_names)?;
    let columns = column.as_ref().map(KeyColumn::names).unwrap_or_default();

    let (mut has_keys, mut rounding) = (false, RoundingCheck::default());
    for row in rows::read(head.chain(input), delimiter) {
        let row = row?;
        let cells = match &column {
            Some(column) => column.cell(&row)?.map_or(&[][..], std::slice::from_ref),
            None => &row.cells,
        };
        for cell in cells {
            if let Some(key) = key::read(cell, row.line)? {
                has_keys = true;
                rounding.add(&cell.text, row.line);
                if !each(key.into()) {
                    return Ok(columns);
                }
            }
        }
    }
    if !has_keys {
        let fix = "give one on each line, or a CSV file with a header";
        return Err(format!("There are no keys in this list: {fix}."));
    }
    rounding.finish().map(|()| columns)
}

fn shown(value: &str) -> String {
    one_line(&mask(value), MAX_SHOWN_CHARS)
}

fn refusal(line: usize, value: &str, problem_and_fix: &str) -> String {
    format!("Line {line} has “{}”, {problem_and_fix}.", shown(value))
}
