//! The level of a log entry.

use std::ops::Range;

/// Room for a time, a request id, a thread's name and some context.
const HEADER_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    /// A name in any case, or one of the numbers of pino and Bunyan.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "trace" | "trce" | "trc" | "verbose" | "vrb" | "debug" | "debu" | "dbug" | "dbg"
            | "info" | "information" | "inf" | "notice" | "10" | "20" | "30" => Self::Info,
            "warn" | "warning" | "wrn" | "40" => Self::Warning,
            "error" | "erro" | "eror" | "err" | "fail" | "severe" | "critical" | "crit"
            | "alert" | "emergency" | "fatal" | "fata" | "ftl" | "panic" | "dpanic" | "50"
            | "60" => Self::Error,
            _ => return None,
        })
    }

    /// One of OpenTelemetry's numbers.
    pub fn of_severity(number: u8) -> Option<Self> {
        match number {
            0 => None,
            1..=12 => Some(Self::Info),
            13..=16 => Some(Self::Warning),
            _ => Some(Self::Error),
        }
    }

    /// The level in a line's header, and where it stands.
    pub fn in_line(line: &str) -> Option<(Self, Range<usize>)> {
        let start = &line[..line.floor_char_boundary(HEADER_BYTES)];
        let start = start.split(['"', '\'']).next()?;
        pattern!("[A-Za-z]+").find_iter(start).find_map(|word| {
            let level = Self::named(word.as_str())?;
            let (before, after) = (&line[..word.start()], &line[word.end()..]);
            let is_in_sentence = pattern!("(?:^| )[A-Za-z][a-z]+ [a-z]+ ").is_match(before);
            let is_level = level.stands_apart(before, word.as_str(), after)
                && (level == Self::Info || !is_in_sentence);
            is_level.then_some((level, word.range()))
        })
    }

    /// A name that is not in capitals is also a word, so it takes more to be a level.
    fn stands_apart(self, before: &str, name: &str, after: &str) -> bool {
        if !name.contains(char::is_lowercase) {
            return pattern!(r"(?:^|[ \t\[|.(:<])$").is_match(before)
                && pattern!(r"^(?:$|[ \t\[\]|:/,)>])").is_match(after);
        }
        let is_enclosed = pattern!(r"(?:^|[\[|\t]) *$").is_match(before)
            && pattern!(r"^ *[\]|\t]").is_match(after);
        let is_before_colon =
            after.starts_with(':') && pattern!(r"(?:^|[0-9ZM\])|-] +)$").is_match(before);
        let is_first = before.is_empty()
            && after.starts_with(' ')
            && (self != Self::Error || pattern!(r"^ +[A-Z\[]").is_match(after));
        is_enclosed || name.starts_with(char::is_lowercase) && (is_before_colon || is_first)
    }
}
