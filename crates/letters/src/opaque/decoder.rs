//! Makes text of what base64 or a binary attribute holds, within the limits on decoding.

use super::{runs, strings::replace_strings};
use crate::{
    Pointers,
    encodings::{
        InflateBudget, InflateError, MAX_INFLATED_BYTES, MAX_WRAPPERS, as_text, decode_base64,
        is_gzip, is_zlib,
    },
    json::{Json, unescape},
    protobuf::Message,
    readers::Limit,
};

/// A word or an id can decode to shorter text by chance, but seldom to another word.
const MIN_TEXT_BYTES: usize = 12;
const MIN_WORD_BYTES: usize = 3;
const MIN_DIGITS: usize = 12;
/// The one shorter length that is tried, since base64 comes in fours.
const SHORT_DIGITS: usize = 8;

/// `None` where there is no text to be had.
pub type Decoded = Option<Result<String, Limit>>;

pub struct Decoder<'a> {
    pointers: &'a Pointers,
    budget: &'a mut InflateBudget,
    /// For all the text that it gives.
    bytes_left: usize,
    wrappers: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(pointers: &'a Pointers, budget: &'a mut InflateBudget) -> Self {
        Self {
            pointers,
            budget,
            bytes_left: MAX_INFLATED_BYTES,
            wrappers: 0,
        }
    }

    /// `text` can have JSON's escapes. `depth` is how many other strings are around its own.
    pub fn base64(&mut self, text: &str, depth: usize) -> Decoded {
        if !may_be_base64(text.as_bytes()) {
            return None;
        }
        let bytes = decode_base64(unescape(text).as_bytes())?;
        // A word such as `Weighted` decodes to letters of several scripts.
        if text.len() == SHORT_DIGITS && !text.ends_with('=') && !bytes.is_ascii() {
            return None;
        }
        let decoded = self.bytes(&bytes)?;
        // When the text is put in its place, each of those strings can double its size.
        Some(decoded.and_then(|text| self.spend(text, (1 << depth) - 1)))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Decoded {
        if is_gzip(bytes) || is_zlib(bytes) {
            match self.budget.inflate(bytes) {
                Ok(inflated) => return self.inside(|decoder| decoder.bytes(&inflated)),
                Err(InflateError::OverBudget) => return Some(Err(Limit::Inflated)),
                Err(InflateError::Broken) if is_gzip(bytes) => return None,
                // Other bytes can start as zlib does.
                Err(InflateError::Broken) => {}
            }
        }
        let text = (Message::read(bytes, self.pointers).map(|message| message.json))
            .or_else(|| plain_text(bytes).map(String::from))
            .or_else(|| runs::to_json(bytes, self.pointers))?;
        let inner = self.inside(|decoder| decoder.base64_in(&text));
        Some(inner.unwrap_or(Ok(text)).and_then(|it| self.spend(it, 1)))
    }

    fn spend(&mut self, text: String, times: usize) -> Result<String, Limit> {
        let left = self.bytes_left.checked_sub(text.len() * times);
        self.bytes_left = left.ok_or(Limit::Inflated)?;
        Ok(text)
    }

    /// `text` with its own base64 decoded in place.
    fn base64_in(&mut self, text: &str) -> Decoded {
        let Some(json) = Json::parse_delimited(text) else {
            return self.base64(text, 0);
        };
        let mut limit = None;
        let replaced = replace_strings(json, |string, depth| {
            let decoded = self.base64(string, depth)?;
            decoded.inspect_err(|&passed| limit = Some(passed)).ok()
        });
        limit.map(Err).or(replaced.map(Ok))
    }

    fn inside(&mut self, decode: impl FnOnce(&mut Self) -> Decoded) -> Decoded {
        if self.wrappers == MAX_WRAPPERS {
            return Some(Err(Limit::Wrappers));
        }
        self.wrappers += 1;
        let decoded = decode(self);
        self.wrappers -= 1;
        decoded
    }
}

/// Refuses most strings by their length or first bytes. Hex, UUIDs and times keep to one letter case.
#[inline]
fn may_be_base64(text: &[u8]) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_=\\".contains(byte);
    let start = &text[..text.len().min(64)];
    (text.len() >= MIN_DIGITS || text.len() == SHORT_DIGITS)
        && start.iter().take(MIN_DIGITS).all(is_digit)
        && start.iter().any(u8::is_ascii_uppercase)
        && start.iter().any(u8::is_ascii_lowercase)
}

fn plain_text(bytes: &[u8]) -> Option<&str> {
    let bytes = match bytes {
        // Confluent's frame, or a byte order mark.
        [0, _, _, _, _, rest @ ..] if rest.starts_with(b"{") => rest,
        [0xef, 0xbb, 0xbf, rest @ ..] => rest,
        _ => bytes,
    };
    let is_word_char =
        |char: char| char.is_alphanumeric() || runs::is_word_char(char) || "/:#=".contains(char);
    as_text(bytes).filter(|text| {
        text.len() >= MIN_TEXT_BYTES
            || text.len() >= MIN_WORD_BYTES && text.chars().all(is_word_char)
            || Json::parse_delimited(text).is_some()
    })
}
