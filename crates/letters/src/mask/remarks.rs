//! What a person writes after a secret's name that is not its value, as in `Forgot password: sent her a link`.
//!
//! Any word can be a password, so only a known word opens a remark. With another, the writer is asked.

use std::ops::Range;

use super::words::{is_among, is_prose};

/// A value can follow these and `to`.
const CHANGES: [&str; 5] = ["reset", "changed", "set", "updated", "rotated"];
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    // Where it stands.
    "pending", "approved", "accepted", "authorised", "authorized", "granted", "confirmed", "verified", "valid",
    "declined", "refused", "blocked", "locked", "unlocked", "disabled", "enabled", "cancelled", "canceled", "voided",
    "captured", "reversed", "lapsed", "wrong", "lost", "forgotten", "done", "ok", "fine", "waiting", "awaiting",
    "needed", "needs", "works", "cleared", "renewed",
    // What someone did.
    "sent", "resent", "emailed", "e-mailed", "mailed", "texted", "called", "asked", "told", "advised", "explained",
    "helped", "gave", "offered", "requested", "received", "tried", "checked", "fixed", "resolved", "escalated",
    "forgot", "see",
    // How a sentence starts.
    "i", "we", "he", "she", "it", "they", "him", "her", "his", "them", "their", "our", "a", "an", "customer", "user",
    "client", "link", "was", "were", "has", "have", "had", "will", "did", "does", "can", "could", "still", "already",
    "never", "in", "on",
];
/// A remark that gives the value does so at once, as in `she says hunter2`.
const NEAR_WORDS: usize = 4;
const MIN_VALUE_BYTES: usize = 6;

pub fn opens_one(word: &str) -> bool {
    is_among(word, OPENERS)
        || is_among(word, &CHANGES)
        || word.ends_with("n't")
        || word.ends_with("n’t")
}

/// Where in `rest` the remark that `opener` began gives a value after all, as in `reset to swordfish`.
pub fn value_after(opener: &str, rest: &str) -> Option<Range<usize>> {
    let (mut start, mut previous) = (0, "");
    // The first piece is the opener's own punctuation, or empty.
    for piece in rest.split_inclusive(' ').take(1 + NEAR_WORDS) {
        let in_line = piece.split(['\n', '\r']).next().unwrap_or_default();
        let word = in_line.trim_end_matches([' ', '.', ',', ';', ':']);
        let is_new_value = is_among(opener, &CHANGES) && previous == "to" && !is_ordinary(word);
        if is_new_value || looks_made_up(word) {
            return Some(start..start + word.len());
        }
        // Another line or another name is read by itself.
        if in_line.len() < piece.len() || word != "to" && piece.contains([':', '=']) {
            break;
        }
        (start, previous) = (start + piece.len(), word);
    }
    None
}

fn is_ordinary(word: &str) -> bool {
    word.is_empty() || opens_one(word) || is_prose(word)
}

/// Has letters and digits, and is not an address, a version, a time or an id such as `ORD-48113`.
fn looks_made_up(word: &str) -> bool {
    word.len() >= MIN_VALUE_BYTES
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
        && !word.contains(['-', '.', '/', ':', '='])
}
