//! What follows a secret's name in an error and is its cause, as in `cannot renew the token: invalid_grant`.
//!
//! A machine makes a token, so words after its name are none. A person makes a password, so there it takes a known
//! word, or a sentence that has just said what failed. Either can make a key or a secret.

use super::{
    complaints::MAX_COMPLAINT_BYTES,
    values::bare_length,
    words::{
        is_among, is_digits, is_plain_word, is_prose, is_status, is_wording, odd_bytes, parts,
    },
};
use crate::text::tail;

const MAX_CLAUSE_BYTES: usize = 96;

#[rustfmt::skip]
pub const AUTH_SCHEMES: [&str; 9] = ["bearer", "basic", "digest", "oauth", "token", "apikey", "negotiate", "ntlm", "bot"];
/// They start a cause if more words follow.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "connection", "context", "user", "account", "access", "permission", "request", "server", "service", "database",
    "network", "internal", "dial", "rpc", "http", "status", "rate", "timed", "bad", "could", "unable", "path", "length",
    "size", "minimum", "maximum", "min", "max", "at", "can't", "does", "doesn't", "has", "was", "may", "needs", "ensure",
    "i/o",
];
/// A sentence with one of these shows the value that it means.
const SHOWING: [&str; 6] = ["with", "using", "invalid", "wrong", "bad", "incorrect"];

/// Where a name stands before its colon.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// As a header or a field.
    Alone,
    /// At the end of a phrase.
    Prose,
    /// At the end of a phrase that says what was sought, so that a secret's own name can follow.
    Lookup,
    /// At the end of a phrase that says what could not be done.
    Failure,
}

impl Place {
    fn after(before: &str) -> Self {
        let near = tail(before, MAX_CLAUSE_BYTES);
        let mut clauses = near.rsplit([':', ',', ';', '=', '\n', '{', '(']);
        let clause = clauses.next().unwrap_or_default();
        let last = clause.trim_end().rsplit(' ').next().unwrap_or_default();
        let failure = pattern!(
            r"(?i-u)\b(cannot|can't|couldn't|could not|(unable|failed|failure) to|(error|failed|while|when) \w+ing) "
        );
        let lookup = pattern!(
            r"(?i-u)\b(missing|unknown|no|error|failed|(get|fetch|load|read|find|retriev|resolv|rotat)(e|t?ing)?) "
        );
        if !clause.ends_with(' ')
            || !last.ends_with(char::is_alphanumeric)
            || is_among(last, &["with", "using", "and"])
        {
            Self::Alone
        } else if clause.split(' ').any(|it| is_among(it, &SHOWING)) {
            Self::Prose
        } else if failure.is_match(clause) {
            Self::Failure
        } else if lookup.is_match(clause) {
            Self::Lookup
        } else {
            Self::Prose
        }
    }
}

/// A secret's name before a colon.
pub struct Label<'a> {
    /// In lower case.
    pub name: &'a str,
    pub text_before: &'a str,
    pub is_password: bool,
    pub by_person: bool,
}

impl Label<'_> {
    /// `word` is what would be masked, and `rest` is the text after it.
    pub fn introduces_cause(&self, word: &str, rest: &str) -> bool {
        let after_space = rest
            .strip_prefix(' ')
            .filter(|_| is_among(word, &AUTH_SCHEMES));
        let Some(after) = after_space else {
            return self.is_cause(word, rest);
        };
        // `token is malformed` is a cause, and `Token 9f8e7d` is not.
        let (next, rest) = after.split_at(bare_length(after));
        match self.name.contains("auth") {
            true => is_prose(next),
            false => self.is_cause(next, rest),
        }
    }

    /// Quotes or a code's shape make a value likelier, so the sentence must also say that something went wrong.
    pub fn explains_failure(&self, word: &str, rest: &str) -> bool {
        !self.is_password
            && (matches!(self.place(), Place::Failure | Place::Lookup) || says_not_found(rest))
            && self.introduces_cause(word, rest)
    }

    fn place(&self) -> Place {
        match Place::after(self.text_before) {
            // A person who says what failed often says with which password.
            Place::Failure if self.by_person && self.is_password => Place::Prose,
            place => place,
        }
    }

    fn is_cause(&self, word: &str, rest: &str) -> bool {
        let goes_on = (rest.strip_prefix(' ')).is_some_and(|rest| {
            rest.starts_with(|char: char| char.is_alphanumeric() || char == '`')
        });
        if goes_on && (!self.is_password && is_plain_word(word) || is_among(word, OPENERS)) {
            return true;
        }
        if word.len() > MAX_COMPLAINT_BYTES {
            return false;
        }
        let bare = word.trim_matches(['(', ')', '[', ']', '<', '>', ':']);
        if is_digits(bare) {
            let has_reason = rest.starts_with(' ') && rest[1..].starts_with(char::is_alphabetic);
            return self.is_status_number(bare, has_reason);
        }
        let is_words = is_words(word);
        let may_be_password = self.is_password && word.contains(|char: char| char.is_ascii_digit());
        if is_prose(bare)
            || is_known_code(bare)
            || is_words && !may_be_password && parts(word).any(is_status)
        {
            return true;
        }
        if self.is_password {
            return self.place() == Place::Failure
                && (is_words && (goes_on || word.contains(['_', ':']))
                    || word.starts_with('{') && is_technical(word));
        }
        let place = self.place();
        // A user and a password, unless it is the path at which they were sought.
        if self.name.contains("credential")
            && pattern!(r"(?-u)^[\w.@-]+[:/][\w.@-]+$").is_match(word)
            && (word.contains(':') || matches!(place, Place::Alone | Place::Prose))
        {
            return false;
        }
        let is_code = is_words && is_identifier(bare);
        let has_part = |words: &[&str]| parts(word).any(|part| is_among(part, words));
        if is_address(word)
            || is_words && says_not_found(rest)
            || is_code && has_part(&["no", "not"])
        {
            return true;
        }
        let is_generated = self.name.contains("token") || self.name.contains("credential");
        match (place, is_generated) {
            (Place::Failure, _) => {
                is_wording(word) && word.contains(char::is_alphabetic) || is_technical(word)
            }
            (Place::Lookup, _) | (Place::Prose, true) => {
                is_words || !word.ends_with(char::is_alphanumeric) && is_technical(word)
            }
            (Place::Alone, true) => {
                is_code && !has_part(&["secret"]) || is_words && word.ends_with(':')
            }
            (_, false) => false,
        }
    }

    fn is_status_number(&self, number: &str, has_reason: bool) -> bool {
        let is_numeric = ["pin", "otp", "code", "num"]
            .iter()
            .any(|it| self.name.contains(it));
        match self.place() {
            _ if self.name.contains("cv") => false,
            // People are given codes of four or six digits.
            Place::Failure if is_numeric => matches!(number.len(), 3 | 5) && has_reason,
            _ if is_numeric => false,
            Place::Failure if !self.is_password => number.len() <= 5,
            _ => number.len() == 3 && number.starts_with(['4', '5']),
        }
    }
}

/// Where a secret is kept: `prod/payments/stripe`, or an ARN.
pub fn is_address(word: &str) -> bool {
    word.len() <= MAX_COMPLAINT_BYTES
        && (word.starts_with("arn:") || word.contains('/') && !word.contains(':') && is_words(word))
}

/// Wording without the signs that people put in passwords.
fn is_words(word: &str) -> bool {
    word.contains(char::is_alphabetic)
        && !word.contains(|char: char| "!@#$%^&*+=~{}\"".contains(char))
        && is_wording(word)
}

/// Words joined as in an error's code: `slow_down`, `NoCredentialProviders`.
fn is_identifier(word: &str) -> bool {
    (word.contains('_') || word.starts_with(char::is_uppercase) && !word.contains('-'))
        && parts(word).count() > 1
        && odd_bytes(word) <= 2
}

fn is_known_code(word: &str) -> bool {
    let code = pattern!(
        r"(?-u)^(E(CONN|TIME|NO|AI_|HOST|NET|PIPE|ACCES|PERM|PROTO|ADDR|AUTH|SOCKET)[A-Z_]*|(AADSTS|IDX|ORA-|HTTP[ _]?|E)\d{3,7}|0x8[0-9A-Fa-f]{7}|SQLSTATE\[\w+)$"
    );
    // As in `java.io.IOException` and `S3AccessDenied`.
    let is_type =
        |last: &str| last.len() > 3 && last.starts_with(char::is_uppercase) && is_status(last);
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
    code.is_match(word) || word.bytes().all(is_name) && parts(word).last().is_some_and(is_type)
}

/// A package before its own error, a vendor's code, an address or a server's answer.
fn is_technical(word: &str) -> bool {
    pattern!(
        r#"^([a-z/]+[0-9]{1,3}:$|[A-Z]{2,8}[-_]?[0-9]{3,6}:?$|https?://|\{.*(?i-u:error|message))"#
    )
    .is_match(word)
}

fn says_not_found(rest: &str) -> bool {
    pattern!(r"^ (is |was )?(not (found|set|defined)|missing|does( not|n't) exist)").is_match(rest)
}
