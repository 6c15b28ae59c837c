//! The level of a log entry.

use crate::Failure;

const NAMES: &str =
    "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL|DBG|INF|WRN|ERR|FTL";
/// Room for a time, a request id and a thread's name.
const HEADER_BYTES: usize = 120;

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
            "trace" | "verbose" | "debug" | "dbg" | "info" | "information" | "inf" | "notice"
            | "10" | "20" | "30" => Self::Info,
            "warn" | "warning" | "wrn" | "40" => Self::Warning,
            "error" | "err" | "severe" | "critical" | "fatal" | "ftl" | "50" | "60" => Self::Error,
            _ => return None,
        })
    }

    pub fn of_line(line: &str) -> Option<Self> {
        let header = &line[..line.floor_char_boundary(HEADER_BYTES)];
        let level = pattern!(format!(
            r"(?-u:\b)(?:{NAMES})(?-u:\b)|(?:^|\[|level=)(?:{})(?:[:\] ]|$)",
            NAMES.to_lowercase()
        ));
        let name = level.find(header)?.as_str().trim_start_matches("level=");
        Self::named(name.trim_matches(['[', ']', ':', ' ']))
    }

    /// Lambda gives `console.log` the level INFO, so an error that was thrown can have it too.
    pub fn counts_as_failure(level: Option<Self>, label: &str, failure: &Failure) -> bool {
        level != Some(Self::Info) || failure.stack.is_some() && mentions_failure(label)
    }
}

pub fn mentions_failure(label: &str) -> bool {
    let label = label.split('{').next().unwrap_or_default();
    let bad = pattern!(r"(?i-u)fail|error|exception|could not|cannot|unable");
    let good =
        pattern!(r"(?i-u)succe|recover|ignor|(?:no|0|without) (?:fail|err)|[=:] ?(?:0|false)");
    bad.is_match(label) && !good.is_match(label)
}
