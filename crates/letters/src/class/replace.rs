//! Replaces parts of a text, by a table of patterns or by a function.

use std::borrow::Cow;

use regex::{Regex, RegexSet};

use crate::pattern::with_verbose_flags;

pub struct ReplaceRules {
    /// One pass finds the few rules that apply.
    all: RegexSet,
    rules: Vec<(Regex, &'static str)>,
}

impl ReplaceRules {
    pub fn new(rules: &[(&str, &'static str)]) -> Self {
        let rules: Vec<_> = rules
            .iter()
            .map(|&(pattern, replacement)| {
                let regex = Regex::new(&with_verbose_flags(pattern)).expect("a valid pattern");
                (regex, replacement)
            })
            .collect();
        let all =
            RegexSet::new(rules.iter().map(|(regex, _)| regex.as_str())).expect("valid patterns");
        Self { all, rules }
    }

    /// Applies in order each rule that matches `text` as it is given.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.all
            .matches(text)
            .iter()
            .fold(text.into(), |text, rule| {
                let (regex, replacement) = &self.rules[rule];
                regex.replace_all(&text, *replacement).into_owned().into()
            })
    }
}

/// Replaces each of the ordered `spans` for which `replacement` has something.
pub fn replace<'a>(
    text: &'a str,
    spans: impl Iterator<Item = std::ops::Range<usize>>,
    mut replacement: impl FnMut(Span<'a>) -> Option<Cow<'a, str>>,
) -> Cow<'a, str> {
    let (mut replaced, mut position) = (String::new(), 0);
    for range in spans {
        if let Some(new) = replacement(Span::new(text, range.clone())) {
            replaced.reserve(text.len().saturating_sub(replaced.capacity()));
            replaced.extend([&text[position..range.start], &new]);
            position = range.end;
        }
    }
    match position {
        0 => text.into(),
        _ => (replaced + &text[position..]).into(),
    }
}

/// A piece of text with a few bytes on each side. Rules see no more than this, which keeps their
/// time linear.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl<'a> Span<'a> {
    pub fn parts(self) -> (&'a str, &'a str, &'a str) {
        (self.before, self.text, self.after)
    }

    pub fn new(text: &'a str, range: std::ops::Range<usize>) -> Self {
        const BYTES: usize = 64;
        Self {
            before: &text[text.ceil_char_boundary(range.start.saturating_sub(BYTES))..range.start],
            after: &text[range.end..text.floor_char_boundary(range.end + BYTES)],
            text: &text[range],
        }
    }
}
