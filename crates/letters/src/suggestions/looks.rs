//! What a slot's value looks like.

use super::title::MARKS;
use crate::class::{
    SERVICE_PORTS,
    vocabulary::{CAUSES, PROVIDERS, is_file, is_wording, words_in},
};

/// From what is surely data to what is surely not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Mark,
    Port,
    File,
    Host,
    /// `ledger.internal`
    Service,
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
    pub fn of(value: &str, before: &str, is_beside_address: bool) -> Self {
        let is_before_port = || pattern!(r"(?i)(<ip>\]?:|\.[a-z]+:|port:? )$").is_match(before);
        match value.parse::<u16>() {
            Ok(port) if !SERVICE_PORTS.contains(&port) && port >= 1024 && is_before_port() => {
                Self::Port
            }
            _ => {
                let items = value.split(", ");
                let looks = items.map(|item| Self::of_item(item, is_beside_address));
                looks.max().unwrap_or(Self::Cause)
            }
        }
    }

    fn of_item(item: &str, is_beside_address: bool) -> Self {
        // A port that the fingerprint kept names a service, so no host here has one.
        let host = verbose!(
            r"^ ( <ip> | ([\w<>-]+ \.)+ ( [a-z]{2} | com | net | org | edu | gov | biz | info | app | dev | cloud
            | shop | store | internal | local | lan | corp | svc | example | test ) ) (:<n>)? $"
        );
        let any_host = verbose!(r"^ ( localhost | [a-z0-9<>]+ ([-.] [a-z0-9<>]+)+ ) (:<n>)? $");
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
        let words = words_in(text);
        let is_code_or_field = pattern!(r"\.(id|at|py|js|ts|rb|go|rs|cs|kt)$").is_match(item);
        let is_host = host.is_match(item) || is_beside_address && any_host.is_match(item);
        let is_provider = words.iter().any(|word| PROVIDERS.contains(word.as_str()));
        let is_wording = unmarked == item && is_wording(text, &[]);
        let is_own_file = is_wording && pattern!(r"\.(json|xml|html?)$").is_match(item);
        if is_file(item) && !is_own_file {
            Self::File
        } else if is_host && item.contains("<id>") {
            // One of many machines, whoever runs it.
            Self::Host
        } else if is_own_file || is_code_or_field || is_provider {
            Self::Cause
        } else if is_host && is_wording {
            Self::Service
        } else if is_host {
            Self::Host
        } else if is_wording || names_a_cause(text, &words) {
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
fn names_a_cause(text: &str, lower_words: &[String]) -> bool {
    let constant = verbose!(
        r"[0-9] | ^[A-Z]+(_[A-Z]+)+$ | ^SIG[A-Z]+$ | ^[已未待] | ^E(ACCES|ADDR|AGAIN|BUSY|CONN|EXIST|HOST|INVAL|MFILE|NET|NO[ST]|NOENT|PERM|PIPE|TIME)"
    );
    let verb_or_state = pattern!(r"^[a-z]{3,}(ed|ing|tion|ment|able)$");
    constant.is_match(text)
        || lower_words
            .iter()
            .any(|word| CAUSES.contains(word.as_str()))
        || !text.contains(' ') && lower_words.iter().any(|word| verb_or_state.is_match(word))
        || (text.split(' ')).any(|word| verb_or_state.is_match(word))
}
