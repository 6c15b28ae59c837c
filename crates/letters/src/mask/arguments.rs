//! The arguments of a job that could be secrets, if the job is about an account.

use super::{
    shapes::{is_id, is_token},
    words::is_digits,
};
use crate::json::{string_content, unescape};

/// Shorter and longer numbers are more often ids.
const CODE_DIGITS: usize = 6;

/// `token` is a JSON value.
pub fn may_hold_secret(token: &str) -> bool {
    string_content(token)
        .is_some_and(|content| content.len() >= CODE_DIGITS && !candidates("", content).is_empty())
}

/// The parts of a JSON string's `content`, each with its key. Celery's headers have the arguments as Python prints them.
pub fn candidates<'a>(key: &'a str, content: &'a str) -> Vec<(&'a str, &'a str)> {
    if !content.starts_with(['(', '[', '{']) {
        return Vec::from_iter(is_candidate(&unescape(content)).then_some((key, content)));
    }
    let (mut found, mut before) = (Vec::new(), ["", ""]);
    for (index, piece) in content.split('\'').enumerate() {
        if index % 2 == 1 && is_candidate(piece) {
            found.push((if before[1] == ": " { before[0] } else { "" }, piece));
        }
        before = [before[1], piece];
    }
    found
}

fn is_candidate(text: &str) -> bool {
    text.len() == CODE_DIGITS && is_digits(text) || !is_id(text) && is_token(text)
}
