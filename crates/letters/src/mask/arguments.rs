//! The arguments of a job that are secrets, if the job is about an account.

use super::{
    MASKED,
    names::{Name, names_an_id},
    shapes::{could_be_token, is_id, is_token},
    topics::Topic,
    words::is_digits,
};
use crate::{
    json::{Json, MAX_DEPTH, string_content, unescape},
    text::key_end,
};

/// Shorter and longer numbers are more often ids.
const CODE_DIGITS: usize = 6;

enum Looks {
    Token,
    /// A token with words in it by chance, or else an odd name.
    Doubtful,
    Code,
    Id,
}

/// `token` is a JSON value.
pub fn may_hold_secret(token: &str) -> bool {
    string_content(token)
        .is_some_and(|content| content.len() >= CODE_DIGITS && !candidates("", content).is_empty())
}

/// Slices of `arguments`. A job that sends a secret has one, so if no argument looks like it, it is the last id that
/// follows whom it is for.
pub fn secrets<'a>(arguments: Json<'a>, topic: &dyn Fn() -> Topic) -> Vec<&'a str> {
    let (mut secrets, mut last_id) = (Vec::new(), None);
    let (mut has_recipient, mut is_masked) = (false, false);
    each_value(arguments, |key, token| {
        for (key, text, looks) in candidates(key, string_content(token).unwrap_or_default()) {
            let name = Name::of(key);
            let is_positional = key.is_empty() || name == Some(Name::Arguments);
            let is_open = || !name.is_some_and(Name::needs_surroundings) && !names_an_id(key);
            match looks {
                Looks::Token if is_open() => secrets.push(text),
                Looks::Code if is_open() && topic().code => secrets.push(text),
                Looks::Doubtful if is_positional => secrets.push(text),
                Looks::Code | Looks::Id if is_positional && has_recipient => last_id = Some(text),
                _ => {}
            }
        }
        has_recipient |= token.contains(|char: char| char.is_ascii_digit() || char == '@');
        is_masked |= token.contains(MASKED);
    });
    if secrets.is_empty() && !is_masked {
        secrets.extend(last_id.filter(|_| topic().sends_secret));
    }
    secrets.retain(|_| topic().is_private());
    secrets
}

/// Each string, number and literal, with the nearest key around it.
fn each_value<'a>(json: Json<'a>, mut visit: impl FnMut(&'a str, &'a str)) {
    let (mut tokens, mut key, mut outer_keys) = (json.tokens(), "", Vec::new());
    while outer_keys.len() <= MAX_DEPTH
        && let Some(token) = tokens.next()
    {
        match token {
            "{" | "[" => outer_keys.push(key),
            "}" | "]" => key = outer_keys.pop().unwrap_or_default(),
            _ if tokens.is_after_key() => key = key_end(string_content(token).unwrap_or_default()),
            _ => visit(key, token),
        }
    }
}

/// The parts of a JSON string's `content`, each with its key. Celery's headers have the arguments as Python prints them.
fn candidates<'a>(key: &'a str, content: &'a str) -> Vec<(&'a str, &'a str, Looks)> {
    if !content.starts_with(['(', '[', '{']) {
        // Hangfire writes each argument as JSON.
        let quoted = (content.strip_prefix("\\\"")).and_then(|rest| rest.strip_suffix("\\\""));
        let text = quoted.unwrap_or(content);
        return Vec::from_iter(looks_of(&unescape(text)).map(|looks| (key, text, looks)));
    }
    let (mut found, mut before) = (Vec::new(), ["", ""]);
    for (index, piece) in content.split('\'').enumerate() {
        if index % 2 == 1
            && let Some(looks) = looks_of(piece)
        {
            found.push((if before[1] == ": " { before[0] } else { "" }, piece, looks));
        }
        before = [before[1], piece];
    }
    found
}

fn looks_of(text: &str) -> Option<Looks> {
    if text.len() == CODE_DIGITS && is_digits(text) {
        Some(Looks::Code)
    } else if !is_token(text) {
        could_be_token(text).then_some(Looks::Doubtful)
    } else if is_id(text) {
        Some(Looks::Id)
    } else {
        Some(Looks::Token)
    }
}
