//! Takes the key's cell from each row, and refuses a row in which it may have shifted.

use super::{
    header::{has_space, same_name},
    rows::{Cell, Row},
};

pub struct Column {
    pub index: usize,
    pub header: Option<Row>,
    pub width: usize,
    /// Of the first row of data, which can end in a delimiter that the header lacks.
    pub padded_width: usize,
    /// Whether all other cells must be empty.
    pub stands_alone: bool,
    /// Whether its keys are known to hold spaces.
    pub has_spaces: bool,
}

impl Column {
    /// `None` for a title or a header.
    pub fn cell<'a>(&self, row: &'a Row) -> Result<Option<&'a Cell>, String> {
        let text = row.text(self.index);
        if let Some(header) = &self.header {
            if row.line <= header.line || same_name(text, header.text(self.index)) {
                return Ok(None);
            }
            if header.filled().any(|name| same_name(text, name)) {
                return Err(row.refusal("which looks like totals or another table's header: delete that line, or upload each table by itself"));
            }
        }
        let cell = row.cells.get(self.index);
        if !self.stands_alone {
            self.check_width(row)?;
        } else if row.filled().count() > 1 || text.is_empty() {
            return Err(row.refusal("where one key was expected: give each key a line, in double quotes if it holds a comma"));
        } else if has_space(text) && !self.has_spaces && cell.is_some_and(|cell| !cell.is_quoted) {
            return Err(row.refusal("which could be a note, a formatted number or several keys: give each key a line, in double quotes if it holds a space"));
        }
        Ok(cell)
    }

    fn check_width(&self, row: &Row) -> Result<(), String> {
        let width = row.cells.len();
        let is_padded = width == self.padded_width
            && width > self.width
            && row.cells[self.width..]
                .iter()
                .all(|cell| cell.text.is_empty());
        // Cells that are missing after the first column cannot have moved it.
        let is_short = self.index == 0 && (2..self.width).contains(&width);
        if width == self.width || is_padded || is_short {
            return Ok(());
        }
        Err(row.refusal(&format!(
            "where {} columns were expected, not {width}: mend or delete that line",
            self.width
        )))
    }
}
