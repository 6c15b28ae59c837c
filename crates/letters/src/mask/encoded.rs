//! Runs of base64 or hex from which a secret can be decoded. Such a run is masked as a whole.

use std::{collections::BTreeSet, io::Read};

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::{binary, found::Found, scanner::Scanner};
use crate::{
    encodings::{decode_base64, is_gzip, is_zlib},
    inflating::Turn,
};

/// Enough for `pwd=abc`.
const MIN_DIGITS: usize = 10;
const MIN_HEX_DIGITS: usize = 14;
/// A run this long can be base64 behind a prefix, or with its start cut off.
const MIN_UNALIGNED_DIGITS: usize = 32;
/// Ruby, PEM and MIME break base64 into lines of these lengths.
const LINE_LENGTHS: [usize; 3] = [60, 64, 76];
const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    NO_PAD.with_decode_allow_trailing_bits(true),
);

/// Base64 and binary that hold a secret which only the letter's own reading could find, such as one
/// that is known by the name of its Protobuf field. They are masked whole, wherever they appear.
#[derive(Clone, Default)]
pub struct EncodedSecrets {
    texts: BTreeSet<String>,
    bytes: BTreeSet<Vec<u8>>,
}

impl EncodedSecrets {
    pub fn add_text(&mut self, text: &str) {
        self.texts.insert(text.into());
        self.add_bytes(text.as_bytes());
        self.bytes.extend(decode_base64(text));
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        self.bytes.insert(bytes.into());
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.texts.contains(text)
    }

    pub fn has_bytes(&self, bytes: &[u8]) -> bool {
        self.bytes.contains(bytes)
    }
}

pub fn find(scanner: &mut Scanner, text: &str, secrets: &mut Found) {
    let bytes = text.as_bytes();
    let mut start = 0;
    while start + MIN_DIGITS <= bytes.len() {
        let end = start + run_length(&bytes[start..]);
        let run = &bytes[start..end];
        if run.len() >= MIN_DIGITS
            && (hex_holds_secret(scanner, run) || base64_holds_secret(scanner, run))
        {
            let padding = bytes[end..].iter().take_while(|&&byte| byte == b'=');
            secrets.push((start..end + padding.take(2).count()).into());
        }
        start = end + 1;
    }
}

/// Whether decoded bytes hold a secret, or may because a limit keeps them from being checked.
pub fn holds_secret(scanner: &mut Scanner, bytes: &[u8]) -> bool {
    if scanner.known.encoded.has_bytes(bytes) {
        return true;
    }
    let Some((head, decoder)) = compressed(bytes) else {
        return binary::holds_secret(scanner, bytes);
    };
    // The part that inflates before a corrupt byte is still checked.
    let mut turn = Turn::default();
    let (inflated, outcome) = turn.inflate(decoder, scanner.left_to_inflate);
    let is_too_large = inflated.len() > scanner.left_to_inflate;
    scanner.left_to_inflate = scanner.left_to_inflate.saturating_sub(inflated.len());
    is_too_large
        || binary::holds_secret(scanner, if outcome.is_ok() { head } else { bytes })
        || scanner.unwrapped(|scanner| holds_secret(scanner, &inflated))
}

/// The bytes before the compressed part, and a reader of that part.
fn compressed(bytes: &[u8]) -> Option<(&[u8], Box<dyn Read + '_>)> {
    if is_zlib(bytes) {
        return Some((&[], Box::new(ZlibDecoder::new(bytes))));
    }
    let (head, gzip) = bytes.split_at(gzip_start(bytes)?);
    Some((head, Box::new(MultiGzDecoder::new(gzip))))
}

fn gzip_start(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(0x1f, bytes).find(|&at| is_gzip(&bytes[at..]))
}

fn run_length(text: &[u8]) -> usize {
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
    let (mut length, mut line_start) = (0, 0);
    loop {
        let line = text[line_start..].iter().take_while(is_digit).count();
        if line == 0 {
            return length;
        }
        length = line_start + line;
        line_start = match text[length..] {
            _ if !LINE_LENGTHS.contains(&line) => return length,
            [b'\n', ..] => length + 1,
            [b'\r', b'\n', ..] => length + 2,
            _ => return length,
        };
    }
}

fn hex_holds_secret(scanner: &mut Scanner, run: &[u8]) -> bool {
    let after_prefix = run.rsplit(|byte| b"x-_/".contains(byte)).next();
    let digits = after_prefix.unwrap_or(run);
    digits.len() >= MIN_HEX_DIGITS
        && digits.iter().all(u8::is_ascii_hexdigit)
        && hex::decode(&digits[..digits.len() / 2 * 2])
            .is_ok_and(|bytes| decoded_holds_secret(scanner, &bytes))
}

fn base64_holds_secret(scanner: &mut Scanner, run: &[u8]) -> bool {
    // ULIDs and most names keep to one letter case, which base64 of a secret does not.
    if !run.iter().any(u8::is_ascii_uppercase) || !run.iter().any(u8::is_ascii_lowercase) {
        return false;
    }
    // A prefix can bring in the other alphabet's digits.
    let digits = run.iter().filter_map(|&byte| match byte {
        b'\r' | b'\n' => None,
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        _ => Some(byte),
    });
    let digits: Vec<u8> = digits.collect();
    let may_be_unaligned =
        digits.len() >= MIN_UNALIGNED_DIGITS && run.iter().any(u8::is_ascii_digit);
    for skipped in 0..if may_be_unaligned { 4 } else { 1 } {
        // One digit left over is less than a byte, and would fail the decoding.
        let end = digits.len() - usize::from((digits.len() - skipped) % 4 == 1);
        let bytes = LENIENT_BASE64
            .decode(&digits[skipped..end])
            .unwrap_or_default();
        if decoded_holds_secret(scanner, &bytes) {
            return true;
        }
        if is_gzip(&bytes) || str::from_utf8(&bytes).is_ok() {
            break;
        }
    }
    false
}

fn decoded_holds_secret(scanner: &mut Scanner, bytes: &[u8]) -> bool {
    if scanner.known.encoded.has_bytes(bytes) {
        return true;
    }
    (binary::has_text(bytes) || is_zlib(bytes) || gzip_start(bytes).is_some())
        && scanner.unwrapped(|scanner| holds_secret(scanner, bytes))
}
