//! The filters of a search, such as `queue:orders`.

use super::{is_invisible, mistakes, tokens};
use crate::{Problem, keyword};

keyword! {
    pub enum Filter { Queue, State, Key, Age, Version, Source, Kind, Field, Has, Lacks, Group, Saved }
}

impl Filter {
    pub fn hint(self) -> &'static str {
        match self {
            Self::Queue => "One queue",
            Self::State => "Parked, replayed, discarded…",
            Self::Key => "Business keys or message ids",
            Self::Age => "Younger or older than, such as <2h",
            Self::Version => "The consumer's version",
            Self::Source => "Where it came from",
            Self::Kind => "The kind of payload",
            Self::Field => "A payload field, as /path=value",
            Self::Has => "A field that the payload has",
            Self::Lacks => "A field that the payload lacks",
            Self::Group => "A FIFO message group",
            Self::Saved => "A long search that was pasted earlier",
        }
    }

    /// As it is typed.
    pub fn with(self, value: &str) -> String {
        format!("{self}:{}", self.typed_value(value))
    }

    /// A value is quoted where it has to be.
    pub(super) fn typed_value(self, value: &str) -> String {
        let is_special = |c: char| {
            c.is_whitespace()
                || is_invisible(c)
                || tokens::is_quote(c)
                || self == Self::Key && c == ','
        };
        match value.contains(is_special) || mistakes::in_value(self, value).is_some() {
            true => tokens::quoted(value),
            false => value.into(),
        }
    }

    /// The filter that `text` starts with, and what follows its colon.
    pub fn starting(text: &str) -> Option<(Self, &str)> {
        Self::ALL.iter().find_map(|&filter| {
            let name: &str = filter.into();
            let (start, rest) = text.split_at_checked(name.len())?;
            Some((filter, rest.strip_prefix(':')?)).filter(|_| start.eq_ignore_ascii_case(name))
        })
    }
}

/// What an `age:` filter asks for, in seconds.
#[derive(Debug, PartialEq)]
pub enum Age {
    Under(i64),
    Over(i64),
}

impl Age {
    pub fn parse(typed: &str) -> Result<Self, Problem> {
        let lower = typed.to_ascii_lowercase();
        let time = lower.trim_start_matches(['<', '>']);
        let digits = time.trim_end_matches(char::is_alphabetic);
        let unit = match &time[digits.len()..] {
            "s" | "sec" | "second" | "seconds" => Some(1),
            "m" | "min" | "minute" | "minutes" => Some(60),
            "h" | "hour" | "hours" => Some(3600),
            "d" | "day" | "days" => Some(86_400),
            "w" | "week" | "weeks" => Some(604_800),
            _ => None,
        };
        let seconds = digits
            .parse::<u16>()
            .ok()
            .zip(unit)
            .map(|(count, unit)| i64::from(count) * unit);
        let seconds = seconds.ok_or_else(|| {
            Problem::Invalid(format!("An age is a whole number up to 65,535 with s, m, h, d or w, such as <2h or >3d, not “{typed}”."))
        })?;
        Ok(if typed.starts_with('>') {
            Self::Over(seconds)
        } else {
            Self::Under(seconds)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_has_a_side_and_a_unit() {
        assert_eq!(
            ["<2h", "90M", ">3days"].map(|age| Age::parse(age).unwrap()),
            [Age::Under(7200), Age::Under(5400), Age::Over(259_200)]
        );
        assert!(
            ["2", "h", "-1d", "1.5h", "2ü"]
                .iter()
                .all(|age| Age::parse(age).is_err())
        );
    }
}
