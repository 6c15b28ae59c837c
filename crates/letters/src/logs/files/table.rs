//! CSV from the CloudWatch console, from Logs Insights or from a database.

use std::{collections::BTreeMap, io::Read};

use csv::{ByteRecord, ReaderBuilder};

use super::{OnEvent, record, too_long, unreadable};
use crate::{
    logs::{errors::unescape, fields::normalized_name, streams::plain_text},
    segments::MAX_SEGMENT_BYTES,
};

const DELIMITERS: [u8; 4] = *b",;\t|";
const LOG_COLUMNS: [&str; 3] = ["message", "messageid", "exception"];
const MAX_HEADER_BYTES: usize = 4096;

pub struct Header {
    delimiter: u8,
    names: Vec<String>,
}

impl Header {
    /// A lone `message` further down is a line of some error's text.
    pub fn of(line: &str, is_first: bool) -> Option<Self> {
        let is_name = |name: &String| pattern!(r"^[@A-Za-z0-9_. -]*$").is_match(name);
        let is_log_column = |name: &String| LOG_COLUMNS.contains(&normalized_name(name).as_str());
        if line.len() > MAX_HEADER_BYTES || line.starts_with("  ") {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = line.split(char::from(delimiter));
            let names: Vec<_> = cells
                .map(|cell| cell.trim().trim_matches('"').to_owned())
                .collect();
            let is_header = names.iter().all(is_name)
                && names.iter().any(is_log_column)
                && (names.len() > 1 || is_first && names[0].ends_with("message"));
            is_header.then_some(Self { delimiter, names })
        })
    }

    pub fn read_rows(self, rows: impl Read, line: u64, each: &mut OnEvent) -> Result<(), String> {
        let mut rows = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(rows.take(0));
        let mut row = ByteRecord::new();
        loop {
            let line = line + rows.position().line();
            rows.get_mut().set_limit(MAX_SEGMENT_BYTES as u64);
            if !rows.read_byte_record(&mut row).map_err(unreadable)? {
                return Ok(());
            }
            if rows.get_ref().limit() == 0 {
                return Err(too_long(line));
            }
            let cells = self.names.iter().zip(&row);
            let cells: BTreeMap<_, _> = cells
                .filter(|(name, cell)| !name.is_empty() && !cell.trim_ascii().is_empty())
                .map(|(name, cell)| (name.clone(), self.text(cell)))
                .collect();
            if !cells.is_empty() {
                record::read_row(cells, each)?;
            }
        }
    }

    /// The `mysql` client separates cells with tabs, and escapes the line breaks of a PHP trace.
    fn text(&self, cell: &[u8]) -> String {
        let text = String::from_utf8_lossy(cell);
        let is_escaped =
            self.delimiter == b'\t' && !text.starts_with('{') && text.contains(r"\nStack trace:\n");
        if is_escaped {
            unescape(&text)
        } else {
            plain_text(&text).into()
        }
    }
}
