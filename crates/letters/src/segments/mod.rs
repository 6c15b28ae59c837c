//! Splits a file into JSON records and the lines of text between them, in bounded memory.
//!
//! A list of records gives its items, so JSON Lines, an array and a tool's saved output all look
//! alike. A line that is not JSON is given as text, and the search for records goes on with the
//! next.

mod extent;
mod window;

use std::{
    io::{self, Read},
    mem,
};

use extent::{Extent, extent};
use window::Window;

use crate::json::Json;

/// Room for SQS's largest message with every character escaped.
pub const MAX_SEGMENT_BYTES: usize = 8 << 20;
const MAX_OPEN_LISTS: usize = 4;
/// The BOM of an appended file, and DOS's end of file.
const IGNORED_MARKS: [&[u8]; 2] = ["\u{feff}".as_bytes(), b"\x1a"];

pub struct Segment {
    pub line: u64,
    pub indent: usize,
    pub content: Content,
}

pub enum Content {
    /// Valid JSON.
    Record(String),
    /// A line with its indentation. It may be blank.
    Text(String),
    TooLong,
}

pub struct Segments<R> {
    window: Window<R>,
    /// For each list that is open, whether an object is wrapped around it.
    lists: Vec<bool>,
    /// In a log, indented JSON below a line of text is part of that text.
    text_may_hold_json: bool,
    is_below_text: bool,
    is_mid_line: bool,
    is_in_long_line: bool,
}

impl<R: Read> Segments<R> {
    /// None if the file is binary.
    pub fn open(file: R, text_may_hold_json: bool) -> io::Result<Option<Self>> {
        let mut window = Window::new(file);
        window.fill()?;
        Ok((!window.is_binary()).then_some(Self {
            window,
            lists: Vec::new(),
            text_may_hold_json,
            is_below_text: false,
            is_mid_line: false,
            is_in_long_line: false,
        }))
    }

    pub fn next_segment(&mut self) -> io::Result<Option<Segment>> {
        loop {
            self.window.fill()?;
            let (line, bytes) = (self.window.line, self.window.bytes());
            if bytes.is_empty() {
                return Ok(None);
            }
            if let Some(mark) = IGNORED_MARKS.iter().find(|mark| bytes.starts_with(mark)) {
                self.window.advance(mark.len());
                continue;
            }
            let is_gap = |byte: &&u8| b" \t".contains(byte) || self.is_mid_line && **byte == b',';
            let indent = bytes.iter().take_while(is_gap).count();
            let content = match self.step(indent) {
                Some((length, record)) => {
                    self.window.advance(indent + length);
                    (self.is_mid_line, self.is_below_text) = (true, false);
                    record.map(Content::Record)
                }
                None => self.rest_of_line(indent),
            };
            if let Some(content) = content {
                return Ok(Some(Segment {
                    line,
                    indent,
                    content,
                }));
            }
        }
    }

    /// At the end of the file, this means that it was cut short.
    pub fn is_in_list(&self) -> bool {
        !self.lists.is_empty()
    }

    pub fn into_rest(self) -> impl Read {
        self.window.into_rest()
    }

    /// Moves past a record or one end of a list, and returns its length.
    fn step(&mut self, indent: usize) -> Option<(usize, Option<String>)> {
        let bytes = &self.window.bytes()[indent..];
        let (&first, rest) = bytes.split_first()?;
        let is_in_list = self.is_in_list();
        let is_text = self.text_may_hold_json && self.is_below_text && !is_in_list && indent > 0;
        if self.is_in_long_line || is_text && !bytes.starts_with(b"{\"") {
            return None;
        }
        let opens_list = || {
            let item = rest.trim_ascii_start().first();
            item.is_some_and(|byte| b"{[\"]".contains(byte))
        };
        match first {
            b',' if is_in_list => Some((1, None)),
            b']' => match self.lists.pop()?.then(|| extent(rest, 1)).flatten() {
                Some(Extent::Value(rest_of_wrapper)) => Some((1 + rest_of_wrapper, None)),
                _ => Some((1, None)),
            },
            b'[' if !is_in_list => opens_list().then(|| {
                self.lists.push(false);
                (1, None)
            }),
            b'"' if !is_in_list || self.is_below_text => None,
            b'{' | b'[' | b'"' => match extent(bytes, 0)? {
                Extent::ListStart(length) => {
                    self.lists.truncate(MAX_OPEN_LISTS - 1);
                    self.lists.push(true);
                    Some((length, None))
                }
                Extent::Value(length) => {
                    let text = String::from_utf8_lossy(&bytes[..length]);
                    Json::parse(&text)?;
                    Some((length, Some(text.into())))
                }
            },
            _ => None,
        }
    }

    /// None if a record has left nothing on its line, and for the rest of a line that is too long.
    fn rest_of_line(&mut self, indent: usize) -> Option<Content> {
        let bytes = self.window.bytes();
        let end = memchr::memchr2(b'\r', b'\n', bytes).unwrap_or(bytes.len());
        let is_too_long = end > MAX_SEGMENT_BYTES;
        let was_too_long = mem::replace(&mut self.is_in_long_line, is_too_long);
        let (is_mid_line, is_blank) = (mem::take(&mut self.is_mid_line), end == indent);
        let content = if was_too_long || is_blank && is_mid_line {
            None
        } else if is_too_long {
            Some(Content::TooLong)
        } else {
            Some(Content::Text(String::from_utf8_lossy(&bytes[..end]).into()))
        };
        self.window.advance(bytes.len().min(end + 1));
        self.is_below_text |= !is_blank;
        if self.text_may_hold_json && !is_blank && indent == 0 {
            self.lists.clear();
        }
        content
    }
}
