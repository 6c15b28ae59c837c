//! Syntax that other search tools have. Taken for words, it would find nothing, or the opposite of what was meant.

use super::{Filter, is_dash, tokens};

const NO_WILDCARDS: &str = "Search has no wildcards, and finds whole words and values.";

/// What other tools call a filter, and how it is written here.
const OTHER_NAMES: [(&str, &str); 7] = [
    ("status is", "state:parked"),
    ("id ids keys order", "key:48113"),
    ("type event", "kind:order.placed"),
    (
        "before after since until date older newer",
        "age:<2h or age:>3d",
    ),
    ("from origin", "source:orders"),
    ("no missing without", "lacks:/customerId"),
    ("in dlq", "queue:orders"),
];

/// A hint, if this word was probably meant as syntax. `follows_word` is whether an ordinary word came before it.
pub fn in_word(typed: &str, follows_word: bool) -> Option<String> {
    let hint = match typed {
        "NOT" => "Search has no NOT. Put a minus before a word or a filter, as in -timeout.".into(),
        "OR" | "||" => {
            "Search has no OR. List keys with commas, and search for words one at a time.".into()
        }
        "AND" | "&&" => "Search needs no AND, because a message must match all of it.".into(),
        _ if typed.starts_with(tokens::is_quote) => {
            return tokens::unquote(typed)
                .is_none()
                .then(|| "A quote is not closed. Close it, or take it out.".into());
        }
        _ if typed.starts_with('!') && typed.contains(char::is_alphanumeric) => {
            "To leave a word out, put a minus before it, as in -timeout.".into()
        }
        _ if has_wildcard(typed) => NO_WILDCARDS.into(),
        _ => misspelt_filter(typed, follows_word).or_else(|| unknown_filter(typed))?,
    };
    Some(or_quote(&hint, typed))
}

/// A hint, if this word could as well be syntax as the text of a message.
pub fn in_unmatched_word(typed: &str) -> Option<String> {
    if let operator @ ("NOT" | "OR") = typed.to_uppercase().as_str() {
        return in_word(operator, false);
    }
    let (name, rest) = typed.split_at(typed.find([':', '<', '>', '='])?);
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "._-!".contains(c));
    let hint = match rest.strip_prefix(':') {
        Some(value) => {
            let is_port = matches!(value.parse::<u16>(), Ok(80 | 443 | 1024..));
            let is_address = is_port || value.starts_with("//") || value.contains([':', '@', '\\']);
            (is_name && !value.is_empty() && !is_address).then(|| no_filter(name))?
        }
        None => {
            // `<order` opens a tag, and `<100` compares.
            let is_bare = name.is_empty() && !rest.contains(char::is_alphabetic);
            ((is_name || is_bare) && (rest == ">" || !rest.ends_with('>'))).then(|| {
                "Only age: compares. Find a field's value with field:/amount=100.".to_owned()
            })?
        }
    };
    Some(or_quote(&hint, typed))
}

fn or_quote(hint: &str, typed: &str) -> String {
    let start = String::from_iter(typed.chars().take(60));
    format!("{hint} To search for “{start}” as text, put it in quotes.")
}

/// A negated word that is misread leaves out too little, so more is refused.
pub fn in_negated_word(typed: &str) -> Option<String> {
    match Filter::starting(typed) {
        Some((filter, _)) => Some(no_value(filter)),
        None if typed.starts_with('(') => {
            Some("Search has no brackets. Put a minus before each word or filter.".into())
        }
        None => in_word(typed, false),
    }
}

/// A hint, if this word was meant to act on the filter that follows it.
pub fn before_filter(typed: &str) -> Option<String> {
    match typed.to_uppercase().as_str() {
        operator @ ("NOT" | "OR") => in_word(operator, false),
        _ if typed.chars().all(is_dash) => {
            Some("Write -lacks:/customerId with no space after the minus.".into())
        }
        _ => None,
    }
}

/// A hint, if this value only means what it says when it is in quotes.
pub fn in_value(filter: Filter, value: &str) -> Option<String> {
    if filter != Filter::Key && value.ends_with(',') {
        return Some(format!(
            "The filter {filter}: takes one value, with no comma after it. If that is its very value, put it in quotes."
        ));
    }
    let (pointer, text) = match filter {
        Filter::Has | Filter::Lacks => return None,
        Filter::Field => value.split_once('=')?,
        _ => ("", value),
    };
    let hint = if text.starts_with('*') || text.ends_with('*') {
        NO_WILDCARDS
    } else if pointer.ends_with(['!', '<', '>', '~'])
        || filter == Filter::Version && text.starts_with(['!', '<', '>', '='])
    {
        "Only age: compares. To leave a value out, put a minus before the filter."
    } else {
        return None;
    };
    Some(format!(
        "{hint} If that is the very value of {filter}:, put it in quotes."
    ))
}

pub fn no_value(filter: Filter) -> String {
    format!("The filter {filter}: needs its value straight after the colon, with no space.")
}

pub fn unclosed_value(filter: Filter) -> String {
    format!(
        "The quote after {filter}: is not closed at the end of its value. Double a quote that is inside it."
    )
}

/// A bullet, `**bold**` and `*/*` have none.
fn has_wildcard(typed: &str) -> bool {
    let is_bold = typed.starts_with("**") && typed[2..].contains("**");
    let is_address = typed.contains([':', '/']);
    typed.contains('*') && typed.contains(char::is_alphanumeric) && !is_bold && !is_address
}

fn misspelt_filter(typed: &str, follows_word: bool) -> Option<String> {
    if let Some((filter, value)) = Filter::starting(typed.trim_start_matches(['(', '+'])) {
        // “Invalid state: closed” is an error's text, and “Key: 48113” a label.
        let is_meant = !follows_word && typed.starts_with(char::is_lowercase);
        return match value {
            "" => is_meant.then(|| no_value(filter)),
            _ => Some("A filter takes no brackets and no plus.".into()),
        };
    }
    let (name, _) = typed.split_once(['=', '<', '>'])?;
    let filter = Filter::ALL
        .iter()
        .find(|&&filter| <&str>::from(filter) == name)?;
    (!follows_word).then(|| format!("Put a colon after “{filter}”, as in queue:orders or age:>3d."))
}

/// A URL, an ARN, a host with its port and `TypeError:undefined` are text.
fn unknown_filter(typed: &str) -> Option<String> {
    let (name, value) = typed.split_once(':')?;
    let is_number = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
    if value.is_empty() || is_number && name != "class" || value.starts_with("//") {
        return None;
    }
    let is_named = |names: &str| names.split(' ').any(|each| each.eq_ignore_ascii_case(name));
    if let Some((_, example)) = OTHER_NAMES.iter().find(|(names, _)| is_named(names)) {
        return Some(format!("There is no filter “{name}”. Write {example}."));
    }
    let is_name = (2..=20).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_name && !value.contains([':', '@', '\\', '+'])).then(|| no_filter(name))
}

fn no_filter(name: &str) -> String {
    let known = Filter::ALL
        .iter()
        .filter(|&&filter| filter != Filter::Saved);
    let known = Vec::from_iter(known.map(Filter::to_string)).join(", ");
    let name = String::from_iter(name.chars().take(60));
    format!("There is no filter “{name}”. The filters are {known}.")
}
