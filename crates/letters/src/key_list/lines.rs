//! The lines of a file that can hold data, whatever ends them.

use std::{
    io::{self, BufRead, BufReader, Read},
    sync::LazyLock,
};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use regex::Regex;

pub const MAX_ROW_BYTES: usize = 1 << 20;
const HEAD_LINES: usize = 100;

/// The rules and row counts that database shells print around a table, and Markdown's fences.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(```[a-z]*|[+|: ]*[-=]{2}[-=+|: ]*|\([0-9]+ rows?( affected)?\)|([0-9]+ rows? in|Empty) set\b.*|Time: [0-9.,]+ ms.*)$";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone)]
pub struct Line {
    pub number: usize,
    pub text: String,
}

pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    number: usize,
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
        Self {
            input: BufReader::new(decoded),
            number: 0,
            after_cr: false,
        }
    }

    /// Enough lines to tell the layout by.
    pub fn head(&mut self) -> Result<Vec<Line>, String> {
        let (mut head, mut bytes) = (Vec::new(), 0);
        while head.len() < HEAD_LINES
            && bytes <= 2 * MAX_ROW_BYTES
            && let Some(line) = self.next().transpose()?
        {
            bytes += line.text.len();
            head.push(line);
        }
        Ok(head)
    }

    fn next_line(&mut self) -> Result<Option<Line>, String> {
        let unreadable = |error| format!("The list could not be read: {error}.");
        while let Some(bytes) = self.next_bytes().map_err(unreadable)? {
            self.number += 1;
            let number = self.number;
            if bytes.iter().any(|byte| matches!(byte, 0..=8)) {
                return Err(format!(
                    "Line {number} is not text, as in an .xlsx or other binary file: save the list as CSV UTF-8."
                ));
            }
            if bytes.len() > MAX_ROW_BYTES {
                return Err(format!(
                    "Line {number} is longer than 1 MiB: put each key on a line of its own."
                ));
            }
            // Another encoding does no harm outside the key, which is checked later.
            let text = String::from_utf8_lossy(&bytes);
            let content = unpadded(&text);
            if !content.is_empty() && !DECORATION.is_match(content) {
                return Ok(Some(Line {
                    number,
                    text: text.into(),
                }));
            }
        }
        Ok(None)
    }

    /// Gives up on a line once it is too long.
    fn next_bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        while line.len() <= MAX_ROW_BYTES {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.is_empty()).then_some(line));
            }
            if std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let length = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..length]);
            self.after_cr = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                break;
            }
        }
        Ok(Some(line))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<Line, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_line().transpose()
    }
}

/// Besides spaces: zero-width marks, the BOM of an appended file, and DOS's end of file.
pub fn is_padding(char: char) -> bool {
    char.is_whitespace()
        || matches!(
            char,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}'
        )
}

pub fn unpadded(text: &str) -> &str {
    text.trim_matches(is_padding)
}
