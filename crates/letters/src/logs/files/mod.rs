//! Turns a saved log, in any of its layouts, into events.

mod prefix;
mod record;
mod table;

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::streams::{Event, plain_text};
use crate::segments::{Content, MAX_SEGMENT_BYTES, Segments};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// How far down a table's header is looked for.
const MAX_TITLE_LINES: u64 = 20;

type OnEvent<'a> = dyn FnMut(Event) -> Result<(), String> + 'a;

pub fn read(mut file: impl Read, each: &mut OnEvent) -> Result<(), String> {
    let mut magic = Vec::new();
    let mut start = file.by_ref().take(GZIP_MAGIC.len() as u64);
    start.read_to_end(&mut magic).map_err(unreadable)?;
    let mut file = magic.chain(file);
    if magic != GZIP_MAGIC {
        return read_text(&mut file, each);
    }
    let mut unpacked = MultiGzDecoder::new(file).take(MAX_UNPACKED_BYTES + 1);
    let outcome = read_text(&mut unpacked, each);
    if unpacked.limit() == 0 {
        let limit = MAX_UNPACKED_BYTES >> 30;
        return Err(format!(
            "This file unpacks to more than {limit} GiB: split it, or export a shorter time."
        ));
    }
    outcome
}

fn read_text(file: &mut dyn Read, each: &mut OnEvent) -> Result<(), String> {
    let mut segments = Segments::open(file, true)
        .map_err(unreadable)?
        .ok_or("This is not a text file: give the log as text, JSON or CSV, plain or gzipped.")?;
    while let Some(segment) = segments.next_segment().map_err(unreadable)? {
        match segment.content {
            Content::Record(text) => record::read(&text, each)?,
            Content::Text(line) => {
                if segment.line <= MAX_TITLE_LINES
                    && let Some(header) = table::Header::of(&line, segment.line == 1)
                {
                    return header.read_rows(segments.into_rest(), segment.line, each);
                }
                prefix::event(&plain_text(&line)).map_or(Ok(()), &mut *each)?;
            }
            Content::TooLong => return Err(too_long(segment.line)),
        }
    }
    Ok(())
}

fn too_long(line: u64) -> String {
    let limit = MAX_SEGMENT_BYTES >> 20;
    format!("The entry on line {line} is longer than {limit} MiB, or is never closed.")
}

fn unreadable(error: impl Into<io::Error>) -> String {
    format!("The log could not be read: {}.", error.into())
}
