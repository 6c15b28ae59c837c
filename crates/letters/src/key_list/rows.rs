//! Splits lines into cells.
//!
//! The `csv` crate lets a quote that is never closed swallow the rows after it, keys and all.

use super::{
    lines::{Line, MAX_ROW_BYTES, is_padding, unpadded},
    refusal,
};

#[derive(Clone)]
pub struct Cell {
    /// Without quotes and padding.
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
    /// As in mysql's `| a | b |`, whose first and last cells are no columns.
    pub has_border: bool,
}

impl Row {
    pub fn text(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| &cell.text)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        let texts = self.cells.iter().map(|cell| cell.text.as_str());
        texts.filter(|text| !text.is_empty())
    }

    pub fn refusal(&self, problem_and_fix: &str) -> String {
        refusal(
            self.line,
            &self.filled().collect::<Vec<_>>().join(", "),
            problem_and_fix,
        )
    }
}

/// The rows that are not empty. Any of the delimiters ends a cell.
pub struct Rows<'a, I> {
    lines: I,
    delimiters: &'a [char],
}

impl<'a, I: Iterator<Item = Result<Line, String>>> Rows<'a, I> {
    pub fn new(lines: I, delimiters: &'a [char]) -> Self {
        Self { lines, delimiters }
    }

    fn next_row(&mut self) -> Result<Option<Row>, String> {
        while let Some(line) = self.lines.next().transpose()? {
            let row = self.split(line)?;
            if row.filled().next().is_some() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn split(&mut self, Line { number, mut text }: Line) -> Result<Row, String> {
        let delimiters = self.delimiters;
        let cell_end = |text: &str, from| {
            text[from..]
                .find(delimiters)
                .map_or(text.len(), |at| from + at)
        };
        let (mut cells, mut start) = (Vec::new(), 0);
        while start <= text.len() {
            let mut end = cell_end(&text, start);
            let mut quoted = None;
            if let Some(rest) = text[start..end]
                .trim_start_matches(is_padding)
                .strip_prefix('"')
            {
                let (open, line_end) = (end - rest.len(), text.len());
                let unclosed = |text: &str| {
                    refusal(
                        number,
                        &text[start..line_end],
                        "where a quote is not closed: close it or remove it",
                    )
                };
                let close = self
                    .closing_quote(&mut text, open)?
                    .ok_or_else(|| unclosed(&text))?;
                let after = cell_end(&text, close);
                if unpadded(&text[close + 1..after]).is_empty() {
                    (quoted, end) = (Some(text[open..close].replace("\"\"", "\"")), after);
                } else if close > line_end {
                    return Err(unclosed(&text));
                }
            }
            cells.push(Cell {
                text: unpadded(quoted.as_deref().unwrap_or(&text[start..end])).into(),
                is_quoted: quoted.is_some(),
            });
            start = end + text[end..].chars().next().map_or(1, char::len_utf8);
        }
        let has_border = text.starts_with("| ") && text.trim_end().ends_with(" |");
        Ok(Row {
            line: number,
            cells,
            has_border,
        })
    }

    /// Appends to `text` the lines that the cell runs on into.
    fn closing_quote(
        &mut self,
        text: &mut String,
        mut from: usize,
    ) -> Result<Option<usize>, String> {
        loop {
            match text[from..].find('"').map(|at| from + at) {
                Some(at) if text[at + 1..].starts_with('"') => from = at + 2,
                Some(at) => return Ok(Some(at)),
                None => match self.lines.next().transpose()? {
                    Some(line) if text.len() <= MAX_ROW_BYTES => {
                        from = text.len();
                        text.extend(["\n", &line.text]);
                    }
                    _ => return Ok(None),
                },
            }
        }
    }
}

impl<I: Iterator<Item = Result<Line, String>>> Iterator for Rows<'_, I> {
    type Item = Result<Row, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}
