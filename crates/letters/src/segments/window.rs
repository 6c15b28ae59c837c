//! The part of a file that is being looked at, as UTF-8, and the number of its first line.

use std::io::{self, Cursor, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::MAX_SEGMENT_BYTES;

const SNIFFED_BYTES: usize = 8 * 1024;

pub struct Window<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    is_drained: bool,
    buffer: Vec<u8>,
    start: usize,
    pub line: u64,
}

impl<R: Read> Window<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: DecodeReaderBytesBuilder::new().strip_bom(true).build(input),
            is_drained: false,
            buffer: Vec::new(),
            start: 0,
            line: 1,
        }
    }

    /// Makes `bytes` longer than any segment, unless the file ends first.
    pub fn fill(&mut self) -> io::Result<()> {
        if !self.is_drained && self.buffer.len() - self.start <= MAX_SEGMENT_BYTES + 1 {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let wanted = 2 * MAX_SEGMENT_BYTES - self.buffer.len();
            let mut more = self.input.by_ref().take(wanted as u64);
            self.is_drained = more.read_to_end(&mut self.buffer)? < wanted;
        }
        Ok(())
    }

    pub fn bytes(&self) -> &[u8] {
        let bytes = &self.buffer[self.start..];
        &bytes[..bytes.len().min(MAX_SEGMENT_BYTES + 1)]
    }

    /// Never stops between a CR and its LF.
    pub fn advance(&mut self, length: usize) {
        let (start, mut end) = (self.start, self.start + length);
        end += usize::from(length > 0 && self.buffer[end - 1..].starts_with(b"\r\n"));
        let passed = &self.buffer[start..end];
        let breaks = memchr::memchr2_iter(b'\r', b'\n', passed);
        let breaks = breaks.filter(|&at| !passed[at..].starts_with(b"\r\n"));
        self.line += breaks.count() as u64;
        self.start = end;
    }

    /// A stray control character does not make a text binary.
    pub fn is_binary(&self) -> bool {
        let head = &self.bytes()[..self.bytes().len().min(SNIFFED_BYTES)];
        let controls = head.iter().filter(|&&byte| byte <= 8).count();
        controls > 1 + head.len() / 100
    }

    pub fn into_rest(self) -> impl Read {
        let mut buffered = Cursor::new(self.buffer);
        buffered.set_position(self.start as u64);
        buffered.chain(self.input)
    }
}
