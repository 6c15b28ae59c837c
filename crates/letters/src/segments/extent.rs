//! Finds where a JSON value ends, or where the list inside it begins.

/// A value that never closes is scanned again from each line within it, so this bounds the passes.
const MAX_DEPTH: usize = 32;
/// Where tools put the records that they were asked for.
const LIST_KEYS: [&str; 7] = [
    "Messages",
    "messages",
    "Records",
    "events",
    "logEvents",
    "results",
    "failed_jobs",
];
/// An object with one of these is a record itself, whatever lists it holds.
const RECORD_KEYS: [&str; 8] = [
    "Body",
    "body",
    "level",
    "message",
    "msg",
    "messageId",
    "error",
    "err",
];

pub enum Extent {
    /// The length of a value whose brackets match.
    Value(usize),
    /// The length up to and including the `[` of an object's list of records.
    ListStart(usize),
}

/// `bytes` start at a bracket or a quote, or else inside `depth` brackets.
pub fn extent(bytes: &[u8], mut depth: usize) -> Option<Extent> {
    let mut may_wrap = bytes.starts_with(b"{");
    let (mut at, mut previous, mut string) = (0, b',', &bytes[..0]);
    loop {
        let byte = *bytes.get(at)?;
        at += 1;
        let is_one_of = |keys: &[&str]| keys.iter().any(|key| key.as_bytes() == string);
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'"' => {
                string = string_content(&bytes[at..])?;
                at += string.len() + 1;
            }
            b':' if depth == 1 && is_one_of(&RECORD_KEYS) => may_wrap = false,
            b'[' if depth == 1 && may_wrap && is_one_of(&LIST_KEYS) => {
                return Some(Extent::ListStart(at));
            }
            b'{' | b'[' if depth < MAX_DEPTH && b":,[".contains(&previous) => depth += 1,
            b'{' | b'[' => return None,
            b'}' | b']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some(Extent::Value(at));
        }
        previous = byte;
    }
}

/// A string ends on the line where it began.
fn string_content(bytes: &[u8]) -> Option<&[u8]> {
    let mut at = 0;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(&bytes[..at]),
            b'\r' | b'\n' => return None,
            b'\\' if matches!(bytes.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            _ => at += 1,
        }
    }
}
