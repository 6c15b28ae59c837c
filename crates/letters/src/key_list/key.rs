//! Takes the key out of a cell, unless a spreadsheet has damaged it.

use std::sync::LazyLock;

use regex::{RegexSet, RegexSetBuilder};

use super::{
    refusal,
    rows::{Cell, trim},
};
use crate::text::MAX_FIELD_BYTES;

const SPREADSHEET_DIGITS: usize = 15;
/// Fewer zeros than this at the end of long numbers can be chance.
const MIN_ROUNDED_ZEROS: usize = 3;

const REFORMATTED: &str = "which looks like a key that a spreadsheet reformatted: export the column again as text, or write =\"…\" around a key that is right";

const DAMAGE: [(&str, &str); 8] = [
    (r"^[0-9]+([.,][0-9]+e[-+]?|e\+)[0-9]+$", REFORMATTED),
    (r"^[0-9]+[.,]0+$", REFORMATTED),
    (
        r"^[1-9][0-9]{0,2}((,[0-9]{2})*[,.'’\s][0-9]{3})+([.,]0+)?$",
        REFORMATTED,
    ),
    (
        r"^[0-9]{1,2}-(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$",
        REFORMATTED,
    ),
    (
        r"^#(#+|n/a|name\?|(ref|value|num|null|div/0|spill)!)$",
        "which is a spreadsheet's error: mend that cell and export again",
    ),
    (
        r"^((grand |sub)?totals?|sum):?$",
        "which looks like a row of totals: delete that line",
    ),
    (
        r"^([\[\]{}]$|[\[{]\s*[\x22{]|<.*>$|%pdf-)",
        "which looks like JSON or a document: save the list as CSV",
    ),
    (
        r"^[“”‘’„]|[“”]$|(\.\.\.|…)$",
        "which is in curly quotes or cut short: give the key alone and in full",
    ),
];

/// `None` for a cell that has no value.
pub fn read(cell: &Cell, line: usize) -> Result<Option<&str>, String> {
    let text = cell.text.as_str();
    let literal = text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let marked = text
        .strip_prefix('\'')
        .map(|rest| rest.strip_suffix('\'').unwrap_or(rest));
    let key = trim(literal.or(marked).unwrap_or(text));
    let problem = if key.len() > MAX_FIELD_BYTES {
        Some("which is too long for a key: choose the column that holds the keys")
    } else if key.contains(char::REPLACEMENT_CHARACTER) {
        Some("which is not UTF-8: save the list as CSV UTF-8")
    } else if key.contains(char::is_control) {
        Some("which holds a line break or a control character: give each key alone in its row")
    } else if key.contains('"') && !cell.is_quoted {
        Some("which has a stray quote: remove it")
    } else if literal.is_none() {
        damage(key)
    } else {
        None
    };
    match problem {
        Some(problem) => Err(refusal(line, text, problem)),
        None => Ok((!key.is_empty() && !is_absent(text)).then_some(key)),
    }
}

pub fn damage(text: &str) -> Option<&'static str> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSetBuilder::new(DAMAGE.map(|(pattern, _)| pattern))
            .case_insensitive(true)
            .build()
            .expect("valid patterns")
    });
    let rule = PATTERNS
        .is_match(text)
        .then(|| PATTERNS.matches(text).into_iter().next())??;
    Some(DAMAGE[rule].1)
}

pub fn is_absent(text: &str) -> bool {
    matches!(text, "" | "NULL" | "\\N" | "(null)" | "[NULL]")
}

/// A spreadsheet turns digits after the fifteenth into zeros, which only shows across a whole list.
#[derive(Default)]
pub struct RoundingCheck {
    first: Option<(usize, String)>,
    zeros: usize,
    is_ruled_out: bool,
}

impl RoundingCheck {
    pub fn add(&mut self, text: &str, line: usize) {
        if text.len() > SPREADSHEET_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit()) {
            let tail = &text[SPREADSHEET_DIGITS..];
            self.is_ruled_out |= text.starts_with('0') || tail.bytes().any(|digit| digit != b'0');
            self.zeros += tail.len();
            self.first.get_or_insert_with(|| (line, text.into()));
        }
    }

    pub fn finish(self) -> Result<(), String> {
        match self.first {
            Some((line, text)) if self.zeros >= MIN_ROUNDED_ZEROS && !self.is_ruled_out => {
                Err(refusal(line, &text, REFORMATTED))
            }
            _ => Ok(()),
        }
    }
}
