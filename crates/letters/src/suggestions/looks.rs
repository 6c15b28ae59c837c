//! What a slot's value looks like.

use super::{
    title::MARKS,
    vocabulary::{CAUSES, PROVIDERS},
};

/// Each of these ports is a kind of server, as are those below 1024.
const SERVICE_PORTS: [u16; 10] = [1433, 1521, 3306, 5432, 5672, 6379, 9092, 9200, 11211, 27017];

/// From what is surely data to what is surely not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Mark,
    Port,
    File,
    Host,
    /// `Oslo`, `Ludwig van Beethoven`
    Name,
    /// `FDWS`
    Capitals,
    /// `acme`, and any word of a script that has no capitals
    Word,
    /// `blue kettle`
    Phrase,
    /// `ann_berg`
    Identifier,
    Cause,
}

impl Look {
    /// `before` is the title up to the value. A list looks like its most doubtful item.
    pub fn of(value: &str, before: &str) -> Self {
        let is_before_port = || pattern!(r"(?i)(<ip>\]?:|\.[a-z]+:|port:? )$").is_match(before);
        match value.parse::<u16>() {
            Ok(port) if port >= 1024 && !SERVICE_PORTS.contains(&port) && is_before_port() => {
                Self::Port
            }
            _ => (value.split(", ").map(Self::of_item).max()).unwrap_or(Self::Cause),
        }
    }

    fn of_item(item: &str) -> Self {
        let host = verbose!(
            r"^ ( <ip> | ([\w<>-]+ \.)+ ( [a-z]{2} | com | net | org | edu | gov | biz | info | app | dev | cloud
            | shop | store | internal | local | lan | corp | svc | example | test ) ) (:[0-9]+ | :<n>)? $"
        );
        let unmarked =
            (MARKS.into_iter()).fold(item.to_owned(), |text, mark| text.replace(mark, " "));
        let text = unmarked.trim_matches(|c: char| !c.is_alphanumeric());
        if text.is_empty() {
            return if unmarked == item {
                Self::Cause
            } else {
                Self::Mark
            };
        }
        let lower = pattern!(r"(\p{Ll})(\p{Lu})")
            .replace_all(text, "${1} ${2}")
            .to_lowercase();
        let words = Vec::from_iter(lower.split(|c: char| !c.is_alphanumeric()));
        let is_code_or_field = pattern!(r"\.(id|at|py|js|ts|rb|go|rs|cs|kt)$").is_match(item);
        if is_file(item) {
            Self::File
        } else if is_code_or_field || words.iter().any(|word| PROVIDERS.contains(*word)) {
            Self::Cause
        } else if host.is_match(item) {
            Self::Host
        } else if names_a_cause(text, &words) {
            Self::Cause
        } else {
            Self::of_letters(text)
        }
    }

    fn of_letters(text: &str) -> Self {
        let mut words = text.split_whitespace();
        let is_capitalized = |word: &str| word.starts_with(char::is_uppercase);
        if pattern!(r"_|\w[./:=]\w|\p{Ll}{3}\p{Lu}|^\p{Ll}+\p{Lu}").is_match(text) {
            Self::Identifier
        } else if !text.contains(char::is_lowercase) && text.contains(char::is_uppercase) {
            Self::Capitals
        } else if is_capitalized(text) && words.next_back().is_some_and(is_capitalized) {
            Self::Name
        } else if text.contains(' ') && text.contains(char::is_lowercase) {
            Self::Phrase
        } else {
            Self::Word
        }
    }
}

/// A digit that the fingerprint left unmarked is part of a code or a version.
fn names_a_cause(text: &str, lower_words: &[&str]) -> bool {
    let constant = verbose!(
        r"[0-9] | ^[A-Z]+(_[A-Z]+)+$ | ^E(ACCES|ADDR|AGAIN|BUSY|CONN|EXIST|HOST|INVAL|MFILE|NET|NO[ST]|NOENT|PERM|PIPE|TIME)"
    );
    let verb_or_state = pattern!(r"^[a-z]{3,}(ed|ing|tion|ment|able)$");
    constant.is_match(text)
        || lower_words.iter().any(|word| CAUSES.contains(*word))
        || !text.contains(' ') && lower_words.iter().any(|word| verb_or_state.is_match(word))
        || (text.split(' ')).any(|word| verb_or_state.is_match(word))
}

pub fn is_file(text: &str) -> bool {
    let extension = verbose!(
        r"(?i-u) \. ( pdf | csv | tsv | txt | xml | json | html? | docx? | xlsx? | pptx? | od[st] | rtf | eml | png | jpe?g
        | gif | webp | heic | tiff? | svg | mp[34] | mov | wav | zip | gz | tar | parquet | avro | dat ) $"
    );
    extension.is_match(text)
}
