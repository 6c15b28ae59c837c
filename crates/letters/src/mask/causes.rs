//! What follows a secret's name in an error and is its cause, as in `cannot renew the token: invalid_grant`.
//!
//! A machine makes a token, so words after its name are none. A person makes a password, so there it takes a known
//! word, or a sentence that has just said what failed.

use super::{
    complaints::MAX_COMPLAINT_BYTES,
    values::bare_length,
    words::{is_among, is_digits, is_plain_word, is_prose, is_wording, parts},
};

const MAX_CLAUSE_BYTES: usize = 96;

#[rustfmt::skip]
pub const AUTH_SCHEMES: [&str; 9] = ["bearer", "basic", "digest", "oauth", "token", "apikey", "negotiate", "ntlm", "bot"];
/// Alone or within a code such as `rate_limit_exceeded`.
#[rustfmt::skip]
const STATUSES: &[&str] = &[
    "error", "err", "exception", "failed", "failure", "invalid", "expired", "revoked", "required", "missing", "denied",
    "rejected", "refused", "declined", "forbidden", "unauthorized", "unauthenticated", "unavailable", "unreachable",
    "unsupported", "unknown", "unexpected", "insufficient", "incorrect", "malformed", "mismatch", "timeout", "throttled",
    "throttling", "exceeded", "exhausted", "aborted", "cancelled", "canceled", "conflict", "pending", "locked", "disabled",
    "suspended", "inactive", "blocked", "reused", "compromised", "breached", "weak", "blank", "errno",
];
/// They start a cause if more words follow.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "connection", "context", "user", "account", "access", "permission", "request", "server", "service", "database",
    "network", "internal", "dial", "rpc", "http", "status", "rate", "timed", "bad", "could", "unable", "path", "length",
    "size", "minimum", "maximum", "min", "max", "at", "can't", "does", "doesn't", "has", "was", "may", "needs", "ensure",
];
/// A sentence with one of these shows the value that it means.
const SHOWING: [&str; 6] = ["with", "using", "invalid", "wrong", "bad", "incorrect"];

/// Where a name stands before its colon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// As a header or a field.
    Alone,
    /// At the end of a phrase.
    Prose,
    /// At the end of a phrase that says what could not be done.
    Failure,
}

impl Place {
    pub fn after(before: &str) -> Self {
        let near =
            &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_CLAUSE_BYTES))..];
        let mut clauses = near.rsplit([':', ',', ';', '=', '\n', '{', '(']);
        let clause = clauses.next().unwrap_or_default();
        let last = clause.trim_end().rsplit(' ').next().unwrap_or_default();
        let failure = pattern!(
            r"(?i-u)\b(cannot|can't|couldn't|could not|(unable|failed|failure) to|(error|failed|while|when) \w+ing) "
        );
        if !clause.ends_with(' ')
            || !last.ends_with(char::is_alphanumeric)
            || is_among(last, &["with", "using", "and"])
        {
            Self::Alone
        } else if failure.is_match(clause) && !clause.split(' ').any(|it| is_among(it, &SHOWING)) {
            Self::Failure
        } else {
            Self::Prose
        }
    }
}

/// A secret's name before a colon.
pub struct Label<'a> {
    /// In lower case.
    pub name: &'a str,
    pub is_password: bool,
    pub place: Place,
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
            true => is_prose(next) || is_among(next, STATUSES),
            false => self.is_cause(next, rest),
        }
    }

    fn is_cause(&self, word: &str, rest: &str) -> bool {
        if word.len() > MAX_COMPLAINT_BYTES {
            return false;
        }
        let goes_on = (rest.strip_prefix(' ')).is_some_and(|rest| {
            rest.starts_with(|char: char| char.is_alphanumeric() || char == '`')
        });
        let bare = word.trim_matches(['(', ')', '[', ']', '<', '>', ':']);
        if is_digits(bare) {
            return self.is_status(
                bare,
                rest.starts_with(' ') && rest[1..].starts_with(char::is_alphabetic),
            );
        }
        let is_known_code = pattern!(
            r"(?-u)^(E(CONN|TIME|NO|AI_|HOST|NET|PIPE|ACCES|PERM|PROTO|ADDR|AUTH|SOCKET)[A-Z_]*|(AADSTS|IDX|ORA-|HTTP[ _]?|E)\d{3,7}|0x8[0-9A-Fa-f]{7}|SQLSTATE\[\w+|[\w.]*(Exception|Error))$"
        );
        let is_words = is_wording(word)
            && word.contains(char::is_alphabetic)
            && !word.contains(|char: char| "!@#$%^&*+=~{}\"".contains(char));
        let has_digit = word.contains(|char: char| char.is_ascii_digit());
        let has_status = || parts(word).any(|part| is_among(part, STATUSES));
        if is_known_code.is_match(bare)
            || is_prose(bare)
            || is_words && !(self.is_password && has_digit) && has_status()
            || goes_on && (is_among(word, OPENERS) || is_plain_word(word) && !self.is_password)
        {
            return true;
        }
        // A package before its own error, a vendor's code, an address or a server's answer.
        let is_technical = || {
            pattern!(r#"^([a-z/]+[0-9]{1,3}:$|[A-Z]{2,8}[-_]?[0-9]{3,6}:?$|https?://|\{.*(?i-u:error|message))"#)
                .is_match(word)
        };
        match (self.place, self.is_password) {
            (Place::Failure, true) => {
                is_words && (goes_on || word.contains(['_', ':']))
                    || word.starts_with('{') && is_technical()
            }
            (Place::Failure, false) => is_words || is_technical(),
            (Place::Prose, false) => {
                is_words || !word.ends_with(char::is_alphanumeric) && is_technical()
            }
            _ => false,
        }
    }

    fn is_status(&self, number: &str, goes_on: bool) -> bool {
        let is_numeric = ["cv", "pin", "otp", "code", "num"]
            .iter()
            .any(|it| self.name.contains(it));
        let is_http = number.len() == 3 && number.starts_with(['4', '5']);
        match self.place {
            Place::Failure if is_numeric => number.len() <= 5 && goes_on,
            _ if is_numeric => false,
            Place::Failure if !self.is_password => number.len() <= 5,
            _ => is_http,
        }
    }
}
