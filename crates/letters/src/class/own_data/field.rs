//! What the keys above a payload's value say about it.

use crate::{
    class::{
        quotes::mentions_error,
        vocabulary::{KINDS, OWNERS, is_known, is_state, words_in},
    },
    json::{Json, string_content, unescape},
    text::key_end,
};

const MAX_VALUE_BYTES: usize = 256;
/// A key that ends in one of these has no other meaning.
const SURE_KINDS: [&str; 8] = [
    "type", "kind", "provider", "service", "version", "gateway", "carrier", "platform",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// What sort of thing the message is, or who handles it.
    Kind,
    /// The name of a person, a place, a product or a file.
    Name,
    Other,
}

impl Field {
    pub fn of([outer, key]: [&str; 2], value: &str) -> Self {
        // These leave it to the word before them, as in `providerName` and `provider.name`.
        let filler = verbose!(r"^ (name|id|code|key|slug|host|url|text|value|string|by|s) s? $");
        let mut words = words_in(&unescape(&[outer, key].join(" ")));
        words.retain(|word| !filler.is_match(word));
        let noun = words.last().map_or("", String::as_str);
        let stems = ["", "s", "es", "name", "code", "id"].map(|ending| noun.strip_suffix(ending));
        let stems = || stems.into_iter().flatten();

        let is_kind = kind_by_value(&words, value).unwrap_or_else(|| stems().any(is_kind_noun));
        // One word of free text is more often the error's by chance.
        let free_text = verbose!(r"^ (note|comment|remark|memo|subject|betreff|objet|asunto) s? $");
        let name = verbose!(
            r"^ (first|last|full|given|family|display|nick|sur|contact|town|country|product|item|title|file|attachment
            |(sub)?domain) $"
        );
        if is_kind || mentions_error(outer) || free_text.is_match(noun) && !value.contains(' ') {
            Self::Kind
        } else if stems().any(|stem| OWNERS.contains(stem) || name.is_match(stem)) {
            Self::Name
        } else {
            Self::Other
        }
    }
}

/// Some nouns have two meanings, and a proper name shows which: `Ohio`, `Grand Hotel`, `Swan Lake`.
fn kind_by_value(key_words: &[String], value: &str) -> Option<bool> {
    let is_proper = value.starts_with(char::is_uppercase)
        && (value.len() <= 3 || value.contains(char::is_lowercase));
    let is_long_name = is_proper && value.contains(' ');
    let vehicle = verbose!(r"^ (car|vehicle|truck|van|(motor)?bike|motorcycle) s? $");
    let (noun, before) = key_words.split_last()?;
    match noun.as_str() {
        "state" | "estado" | "état" | "stato" => Some(!is_proper),
        "model" if before.last().is_some_and(|word| vehicle.is_match(word)) => Some(false),
        "application" | "category" | "class" | "driver" | "model" | "property" | "resource"
        | "source" | "worker" => Some(!is_long_name),
        // Analytics tools name their kinds of event as titles too: `Page View`, `Trial Ended`.
        "event" => {
            let is_technical = |word: &String| word.len() > 3 && is_known(word) || is_state(word);
            Some(!is_long_name || words_in(value).iter().any(is_technical))
        }
        _ => None,
    }
}

/// Also at the end of a compound, as in `eventtype` and `zahlungsstatus`.
fn is_kind_noun(word: &str) -> bool {
    KINDS.contains(word)
        || surely_names_a_kind(word)
        || (KINDS.iter()).any(|noun| noun.len() > 4 && word.ends_with(noun))
}

pub fn surely_names_a_kind(key: &str) -> bool {
    SURE_KINDS.into_iter().any(|noun| ends_in(key, noun))
}

pub fn ends_in(key: &str, noun: &str) -> bool {
    let start = key.len().saturating_sub(noun.len());
    key.as_bytes()[start..].eq_ignore_ascii_case(noun.as_bytes())
}

/// Gives each number and short string with the two keys above it, also from JSON that a string holds.
pub fn for_each_value(json: Json, take: &mut dyn FnMut([&str; 2], &str)) {
    let (mut tokens, mut keys, mut outer) = (json.tokens(), ["", ""], Vec::new());
    while let Some(token) = tokens.next() {
        match (token, string_content(token)) {
            ("{", _) => {
                outer.push(keys);
                keys = [keys[1], ""];
            }
            ("}", _) => keys = outer.pop().unwrap_or_default(),
            (_, Some(key)) if tokens.is_after_key() => keys[1] = key_end(key),
            (_, Some(content)) if content.starts_with(['{', '[']) => {
                // Each level doubles the backslashes, so there are few.
                let text = unescape(content);
                Json::parse(&text).inspect(|&inner| for_each_value(inner, take));
            }
            (_, Some(content)) if content.len() <= MAX_VALUE_BYTES => {
                take(keys, unescape(content).trim());
            }
            (_, None) if token.starts_with(|c: char| c.is_ascii_digit()) => take(keys, token),
            _ => {}
        }
    }
}
