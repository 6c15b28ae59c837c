//! The rows of a key list, as the `csv` crate splits them.
//!
//! `csv` accepts any input: a quote that is never closed swallows the rows after it, and a row can
//! fill all memory. It also counts no lines that end in CR. So the text of each row is kept too.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

use super::refusal;

pub const MAX_ROW_BYTES: usize = 1 << 20;

/// Bare separators, Excel's `sep=` line, Markdown's fences, and the rules and row counts that
/// database shells print.
const DECORATION: &str = r#"^([,;\s]*|"?(?i:sep)=.?"?[,;]*|```[a-z]*|[+|: ]*[-=]{2}[-=+|: ]*|\([0-9]+ rows?( affected)?\)|([0-9]+ rows? in|Empty) set\b.*|Time: [0-9.,]+ ms.*)$"#;

#[derive(Clone)]
pub struct Cell {
    /// Without quotes and padding.
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub source: String,
    pub cells: Vec<Cell>,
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
        refusal(self.line, &self.source, problem_and_fix)
    }
}

/// The rows that are neither empty nor decoration.
pub fn read(input: impl Read, delimiter: u8) -> impl Iterator<Item = Result<Row, String>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(Recorder {
            input,
            unparsed: VecDeque::new(),
            offset: 0,
            line: 1,
            is_after_cr: false,
        });
    let mut record = csv::ByteRecord::new();
    let rows = std::iter::from_fn(move || match reader.read_byte_record(&mut record) {
        Ok(has_row) => has_row.then(|| {
            let end = reader.position().byte();
            let (line, source) = reader.get_mut().row_up_to(end);
            to_row(line, source, &record, delimiter)
        }),
        Err(error) => Some(Err(unreadable(error))),
    });
    rows.filter(|row| {
        !row.as_ref().is_ok_and(|row| {
            row.filled().next().is_none() || pattern!(DECORATION).is_match(trim(&row.source))
        })
    })
}

fn to_row(
    line: usize,
    source: String,
    record: &csv::ByteRecord,
    delimiter: u8,
) -> Result<Row, String> {
    if source.bytes().any(|byte| byte <= 8) {
        return Err(format!(
            "Line {line} is not text, as in an .xlsx or other binary file: save the list as CSV UTF-8."
        ));
    }
    let mut parts = source.split_inclusive(char::from(delimiter));
    let cells = record.iter().map(|field| {
        let inner_delimiters = memchr::memchr_iter(delimiter, field).count();
        let written: String = parts.by_ref().take(inner_delimiters + 1).collect();
        let written = written
            .strip_suffix(char::from(delimiter))
            .unwrap_or(&written);
        let text = trim(written);
        let is_quoted = text.starts_with('"') && pattern!(r#"^"([^"]|"")*"$"#).is_match(text);
        if let Some((start, _)) = text.split_once(['\r', '\n']).filter(|_| !is_quoted) {
            return Err(refusal(
                line,
                start,
                "where a quote is not closed: close it or remove it",
            ));
        }
        let text = match is_quoted {
            true => trim(&text[1..text.len() - 1]).replace("\"\"", "\""),
            false => text.into(),
        };
        Ok(Cell { text, is_quoted })
    });
    let cells = cells.collect::<Result<_, _>>()?;
    Ok(Row {
        line,
        source,
        cells,
    })
}

/// Keeps what `csv` has read until it is known which row it belongs to.
struct Recorder<R> {
    input: R,
    unparsed: VecDeque<u8>,
    /// Where `unparsed` starts in the file, as a byte offset and as a line number.
    offset: u64,
    line: usize,
    is_after_cr: bool,
}

impl<R> Recorder<R> {
    fn row_up_to(&mut self, end: u64) -> (usize, String) {
        self.skip_line_breaks();
        let line = self.line;
        let bytes = Vec::from_iter((self.offset..end).map_while(|_| self.pop()));
        // Another encoding does no harm outside the key, which is checked later.
        (line, String::from_utf8_lossy(&bytes).into())
    }

    fn skip_line_breaks(&mut self) {
        while matches!(self.unparsed.front(), Some(b'\r' | b'\n')) {
            self.pop();
        }
    }

    fn pop(&mut self) -> Option<u8> {
        let byte = self.unparsed.pop_front()?;
        self.line += usize::from(byte == b'\r' || byte == b'\n' && !self.is_after_cr);
        (self.offset, self.is_after_cr) = (self.offset + 1, byte == b'\r');
        Some(byte)
    }
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A spreadsheet can end a file with a million empty lines, which are no long row.
        self.skip_line_breaks();
        if self.unparsed.len() > MAX_ROW_BYTES {
            let fix = "put each key on a line of its own, and close every quote";
            let line = self.line;
            return Err(io::Error::other(format!(
                "line {line} is longer than 1 MiB, so {fix}"
            )));
        }
        let length = self.input.read(buffer)?;
        self.unparsed.extend(&buffer[..length]);
        Ok(length)
    }
}

pub fn unreadable(error: impl std::error::Error) -> String {
    format!("The list could not be read: {error}.")
}

/// Also trims zero-width marks, the byte order mark of an appended file, and DOS's end of file.
pub fn trim(text: &str) -> &str {
    let is_mark = |c| {
        matches!(
            c,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}'
        )
    };
    text.trim_matches(|c: char| c.is_whitespace() || is_mark(c))
}
