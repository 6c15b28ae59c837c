//! What people type into the search box: words, and filters such as `queue:orders`.

use std::fmt;

use crate::{MessageId, Problem, keyword, wire};

pub const MAX_SEARCH_BYTES: usize = 40_000;
pub const MAX_SEARCH_KEYS: usize = 1000;

keyword! {
    pub enum Filter { Queue, State, Key, Age, Version, Source, Kind, Field, Lacks, Group }
}

wire! {
    /// How a search was understood.
    #[cfg_attr(feature = "server", schema(as = Understood))]
    pub struct ParsedSearch {
        /// The search to run. A pasted list has become a `key:` filter.
        pub q: String,
        /// The keys that no message has, in any queue or state.
        pub not_found: Vec<String>,
        /// Set where the search is one business key or id, and one message has it.
        pub only: Option<MessageId>,
    }

    pub struct Completion {
        /// The whole search, with its last word completed.
        pub q: String,
        pub label: String,
        pub hint: String,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchQuery {
    pub words: Vec<String>,
    /// Each key of a `key:` list has an entry of its own.
    pub filters: Vec<(Filter, String)>,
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
            Self::Lacks => "A field that the payload lacks",
            Self::Group => "A FIFO message group",
        }
    }

    /// As it is typed. A value is quoted where it has to be, and a quote in it is then doubled.
    pub fn with(self, value: &str) -> String {
        let special = |c: char| c.is_whitespace() || c == '"' || self == Self::Key && c == ',';
        match value.contains(special) {
            true => format!("{self}:\"{}\"", value.replace('"', "\"\"")),
            false => format!("{self}:{value}"),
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

impl SearchQuery {
    /// Anything that is no filter is words, so this cannot fail.
    pub fn parse(text: &str) -> Self {
        let (mut search, mut rest) = (Self::default(), text.trim_start());
        while !rest.is_empty() {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let quoted =
                Filter::starting(rest).and_then(|(filter, value)| Some((filter, unquote(value)?)));
            rest = match (quoted, Filter::starting(word)) {
                (Some((filter, (value, after))), _) => {
                    search.filters.push((filter, value));
                    after
                }
                (_, Some((Filter::Key, keys))) if keys.contains(|c| c != ',') => {
                    let keys = keys.split(',').filter(|key| !key.is_empty());
                    search
                        .filters
                        .extend(keys.map(|key| (Filter::Key, key.into())));
                    after
                }
                (_, Some((filter, value))) if !value.is_empty() => {
                    search.filters.push((filter, value.into()));
                    after
                }
                _ => {
                    search.words.push(word.into());
                    after
                }
            }
            .trim_start();
        }
        search
    }

    pub fn values(&self, wanted: Filter) -> impl Iterator<Item = &str> {
        let filters = self
            .filters
            .iter()
            .filter(move |(filter, _)| *filter == wanted);
        filters.map(|(_, value)| value.as_str())
    }

    /// The words as a list of keys, however a spreadsheet, a chat or a query separated and quoted them.
    pub fn listed(&self) -> Vec<&str> {
        let pieces = self.words.iter().flat_map(|word| word.split([',', ';']));
        let keys = pieces.map(|key| key.trim_matches(['"', '\'', '`', '[', ']', '(', ')', '#']));
        keys.filter(|key| !key.is_empty()).collect()
    }
}

impl fmt::Display for SearchQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> = vec![];
        let mut in_list = false;
        for (filter, value) in &self.filters {
            let text = filter.with(value);
            let is_plain_key = *filter == Filter::Key && !text.ends_with('"');
            match parts.last_mut().filter(|_| in_list && is_plain_key) {
                Some(list) => list.extend([",", value]),
                None => parts.push(text),
            }
            in_list = is_plain_key;
        }
        f.write_str(&[parts, self.words.clone()].concat().join(" "))
    }
}

/// The content of the quotes that `text` starts with, and what follows them.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut content, mut rest) = (String::new(), text.strip_prefix('"')?);
    loop {
        let (piece, after) = rest.split_once('"')?;
        content.push_str(piece);
        let Some(more) = after.strip_prefix('"') else {
            return (!content.is_empty()).then_some((content, after));
        };
        content.push('"');
        rest = more;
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
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_a_known_name_with_a_value_is_a_filter() {
        for (typed, words, filters) in [
            ("tax  Queue:orders 503", "tax|503", "queue=orders"),
            (
                r#"field:"/city=New York" key:1,,2"#,
                "",
                "field=/city=New York|key=1|key=2",
            ),
            ("invalid state: closed", "invalid|state:|closed", ""),
            (
                r#""state:closed" https://a.example 100%_"#,
                r#""state:closed"|https://a.example|100%_"#,
                "",
            ),
            (r#"kind:"never closed"#, "closed", r#"kind="never"#),
            ("köy:1", "köy:1", ""),
        ] {
            let search = SearchQuery::parse(typed);
            let found = search
                .filters
                .iter()
                .map(|(filter, value)| format!("{filter}={value}"));
            assert_eq!(
                (&*search.words.join("|"), &*Vec::from_iter(found).join("|")),
                (words, filters)
            );
        }
    }

    #[test]
    fn a_list_is_read_however_it_was_copied() {
        for typed in [
            "1 2\r\n3\t",
            "1,2; 3,",
            r#"["1", "2", "3"]"#,
            "('1','2','3')",
            "#1 #2 #3",
        ] {
            assert_eq!(
                SearchQuery::parse(typed).listed(),
                ["1", "2", "3"],
                "{typed}"
            );
        }
    }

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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_value_survives_being_typed(
            filters in prop::collection::vec((select(Filter::ALL), "[a,:\" \nü%]{1,6}"), 0..6),
            words in prop::collection::vec("[a\",ü]{1,4}", 0..3),
        ) {
            let search = SearchQuery { words, filters };
            prop_assert_eq!(SearchQuery::parse(&search.to_string()), search);
        }
    }
}
