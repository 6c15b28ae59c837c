//! The runs of text in binary that has no reader, such as Avro, MessagePack, pickle or Thrift.

use serde_json::json;

use crate::{MASKED, Pointers, mask};

const MAX_BYTES: usize = 1 << 20;
const MIN_RUN_BYTES: usize = 3;
/// A number or an opcode after a string can happen to be printable.
const MAX_STRAY_BYTES: usize = 2;

/// A JSON array of the runs, or `None` if random bytes could have as much text.
///
/// Nothing says where a secret ends here. So from the first sign of one, the runs go under a name
/// that masks them.
pub fn to_json(bytes: &[u8], pointers: &Pointers) -> Option<String> {
    let bytes = &bytes[..bytes.len().min(MAX_BYTES)];
    let is_wordy = |window: &&[u8]| window.iter().all(|&byte| is_word_char(byte.into()));
    if bytes.windows(4).filter(is_wordy).count() < 6 + bytes.len() / 32 {
        return None;
    }
    let (mut clear, mut secrets) = (Vec::new(), Vec::new());
    let mut is_secret = pointers.masks_unnamed_fields();
    for run in runs(bytes) {
        let masked = mask(run);
        let before = &bytes[..run.as_ptr().addr() - bytes.as_ptr().addr()];
        // A wrong cut could keep a secret from being known.
        let strings = (masked == run).then(|| strings(run, before)).flatten();
        is_secret |= masked.ends_with(MASKED) && masked.len() > MASKED.len() + 1;
        for string in strings.unwrap_or(vec![run]) {
            let string = string.trim();
            is_secret |= starts_with_masked_name(string, pointers);
            match is_secret {
                _ if string.len() < MIN_RUN_BYTES => {}
                true => secrets.push(string),
                false => clear.push(json!(string)),
            }
        }
    }
    if !secrets.is_empty() {
        // Right under that name, the first run would be masked wherever the letter repeats it.
        clear.push(json!({ "secrets": { "runs": secrets } }));
    }
    Some(json!(clear).to_string())
}

/// Of the characters that most ids and sentences are made of.
pub fn is_word_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, ' ' | '-' | '_' | '.' | '@')
}

fn runs(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let is_binary = |char: char| char.is_control() && !matches!(char, '\t' | '\n' | '\r');
    let valid = bytes.utf8_chunks().map(|chunk| chunk.valid());
    let runs = valid.flat_map(move |text| text.split(is_binary));
    runs.filter(|run| run.len() >= MIN_RUN_BYTES)
}

fn starts_with_masked_name(string: &str, pointers: &Pointers) -> bool {
    let name = string.split(|char| !is_word_char(char)).next();
    name.is_some_and(|name| !name.contains(' ') && pointers.masks_name(name))
}

/// A string's length is often a printable byte, which joins it to its neighbours. Where the lengths
/// add up, this gives the strings without them. Avro doubles its lengths.
fn strings<'a>(run: &'a str, before: &[u8]) -> Option<Vec<&'a str>> {
    let one_byte = before.iter().rev().take(4).find(|&&byte| byte != 0);
    let one_byte = one_byte.map(|&byte| match byte {
        // MessagePack keeps a short string's length in the low bits.
        0xa0..=0xbf => usize::from(byte & 0x1f),
        _ => usize::from(byte),
    });
    let two_bytes = match *before {
        [.., low @ 0x80..=0xff, high] => Some(usize::from(low & 0x7f) | (usize::from(high) << 7)),
        _ => None,
    };
    let own = |at: usize| (Some(usize::from(run.as_bytes()[at])), at + 1);
    let starts = [(one_byte, 0), (two_bytes, 0), own(0), own(1)].into_iter();
    let cuts = starts
        .flat_map(|(length, start)| [1, 2].map(|scale| cut(run.get(start..)?, length?, scale)));
    let best = (cuts.flatten()).min_by_key(|(stray, strings)| (*stray, strings.len()));
    best.map(|(_, strings)| strings)
}

/// How many bytes are left over, and the strings.
fn cut(mut rest: &str, mut length: usize, scale: usize) -> Option<(usize, Vec<&str>)> {
    let mut strings = Vec::new();
    while length.is_multiple_of(scale) {
        let (string, after) = rest.split_at_checked(length / scale)?;
        strings.push(string);
        if after.len() <= MAX_STRAY_BYTES {
            return Some((after.len(), strings));
        }
        (length, rest) = (after.as_bytes()[0].into(), after.get(1..)?);
    }
    None
}
