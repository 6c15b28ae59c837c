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
/// A value can follow these, as in `she says it is swordfish`.
const LINKS: [&str; 4] = ["is", "was", "now", "be"];
const MIN_VALUE_BYTES: usize = 6;

pub fn opens_one(word: &str) -> bool {
    is_among(word, OPENERS)
        || is_among(word, &CHANGES)
        || word.ends_with("n't")
        || word.ends_with("n’t")
}

/// Where in `rest` the remark that `opener` began gives a value after all, as in `reset to swordfish`.
pub fn value_after(opener: &str, rest: &str) -> Option<Range<usize>> {
    let (mut start, mut previous) = (0, opener);
    // The first piece is the opener's own punctuation, or empty.
    for piece in rest.split_inclusive(' ') {
        let in_line = piece.split(['\n', '\r']).next().unwrap_or_default();
        let word = in_line.trim_end_matches([' ', '.', ',', ';', ':']);
        let is_announced =
            is_among(previous, &LINKS) || is_among(opener, &CHANGES) && previous == "to";
        if is_announced && !is_ordinary(word) || looks_made_up(word) {
            return Some(start..start + word.len());
        }
        // Another line or another name is read by itself.
        if in_line.len() < piece.len() || word != "to" && piece.contains([':', '=']) {
            break;
        }
        start += piece.len();
        if !word.is_empty() {
            previous = word;
        }
    }
    None
}

fn is_ordinary(word: &str) -> bool {
    word.is_empty() || is_among(word, &LINKS) || opens_one(word) || is_prose(word)
}

/// Has letters and digits, and is not an address, a version, a time or an id such as `ORD-48113`.
fn looks_made_up(word: &str) -> bool {
    let has_none = |marks: &[char]| !word.contains(marks);
    let mixes = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit())
            && text.contains(|c: char| c.is_ascii_lowercase())
    };
    let is_address = word
        .split_once('@')
        .is_some_and(|(_, host)| host.contains('.'));
    let is_unbroken = has_none(&['-', '.']) && mixes(&word.to_ascii_lowercase());
    word.len() >= MIN_VALUE_BYTES
        && has_none(&['/', ':', '='])
        && !is_address
        && (is_unbroken || mixes(word.trim_start_matches('v')))
}
