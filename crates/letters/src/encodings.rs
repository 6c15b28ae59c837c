//! Decodes base64 and gzip, within the limits on decoding.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use crate::inflating::Turn;

/// For all the gzip in one letter together.
pub const MAX_INFLATED_BYTES: usize = 16 << 20;
pub const MAX_WRAPPERS: usize = 8;

/// Either alphabet, with or without padding and line breaks.
pub fn decode_base64(text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    const CONFIG: GeneralPurposeConfig =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    const STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, CONFIG);
    const URL_SAFE: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, CONFIG);

    let text = text.as_ref().trim_ascii();
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(byte);
    if text.is_empty() || !text.iter().all(is_digit) {
        return None;
    }
    let mut digits = text.to_vec();
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let decoded = STANDARD.decode(&digits);
    decoded.or_else(|_| URL_SAFE.decode(&digits)).ok()
}

/// UTF-8 with no control characters but whitespace.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    let is_binary = |char: char| char.is_control() && !char.is_whitespace();
    (str::from_utf8(bytes).ok()).filter(|text| !text.contains(is_binary))
}

/// As a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any string is JSON")
}

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b, 0x08])
}

pub fn is_zlib(bytes: &[u8]) -> bool {
    matches!(bytes, [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InflateError {
    /// Not gzip, cut short or corrupt.
    Broken,
    OverBudget,
}

/// Inflates gzip or zlib until `MAX_INFLATED_BYTES` are spent. Failed tries count too.
#[derive(Default)]
pub struct InflateBudget {
    spent: usize,
    turn: Turn,
}

impl InflateBudget {
    pub fn is_unspent(&self) -> bool {
        self.spent == 0
    }

    pub fn inflate(&mut self, bytes: &[u8]) -> Result<Vec<u8>, InflateError> {
        let left = MAX_INFLATED_BYTES.saturating_sub(self.spent);
        let (inflated, outcome) = match is_zlib(bytes) {
            true => self.turn.inflate(ZlibDecoder::new(bytes), left),
            false => self.turn.inflate(MultiGzDecoder::new(bytes), left),
        };
        self.spent += inflated.len();
        match outcome {
            _ if inflated.len() > left => Err(InflateError::OverBudget),
            Ok(_) => Ok(inflated),
            Err(_) => Err(InflateError::Broken),
        }
    }
}
