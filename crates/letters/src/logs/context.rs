//! The part of an entry that is stored beside its error, so that people can see what was affected.
//!
//! It is masked later, and half a secret could slip past that, so nothing is cut within a word.

use super::traces::is_frame;
use crate::json::Json;

const MAX_BYTES: usize = 2048;

pub fn of(entry: &str) -> String {
    let entry = entry.trim().replace('\0', " ");
    if entry.len() <= MAX_BYTES {
        return entry;
    }
    match Json::parse_delimited(&entry).filter(|json| json.is_object()) {
        Some(object) => shortest_members(object),
        None => first_words(&entry),
    }
}

/// The long members are the stack and the payload, and the short ones are the ids.
fn shortest_members(object: Json) -> String {
    let to_text = |(key, value): (_, Json)| format!("{}:{}", serde_json::json!(key), value.raw());
    let mut members: Vec<_> = object.entries().map(to_text).enumerate().collect();
    members.sort_by_key(|(_, member)| member.len());
    let mut bytes = 1;
    members.retain(|(_, member)| {
        bytes += member.len() + 1;
        bytes <= MAX_BYTES
    });
    members.sort();
    let members: Vec<_> = members.into_iter().map(|(_, member)| member).collect();
    format!("{{{}}}", members.join(","))
}

fn first_words(entry: &str) -> String {
    let lines: Vec<_> = entry.lines().filter(|line| !is_frame(line)).collect();
    let text = lines.join("\n");
    if text.len() <= MAX_BYTES {
        return text;
    }
    let start = &text[..text.floor_char_boundary(MAX_BYTES - '…'.len_utf8())];
    // Trailing digits are dropped too, because a card number is written in groups.
    let words = start.trim_end_matches(|char: char| !char.is_whitespace());
    let words = words.trim_end_matches(|char: char| char.is_whitespace() || char.is_ascii_digit());
    format!("{words}…")
}
