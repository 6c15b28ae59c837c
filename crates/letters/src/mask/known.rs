//! The secrets of one letter: the values at the queue's mask pointers, and those that the built-in
//! rules find.

use std::{cell::LazyCell, collections::BTreeSet, iter::once_with};

use super::{
    encoded::EncodedSecrets,
    json::is_number,
    names::Name,
    naming::Naming,
    pointers::{self, PointerMatch, Steps},
    repeats::RepeatFinder,
    scanner::{MAX_ESCAPE_DEPTH, Scanner},
    spared::SparedKeys,
    surroundings,
    topics::Topic,
    words::is_plain_word,
};
use crate::json::{Json, string_content, unescape};

/// The limit for each kind. Later values are masked where they stand, but not searched for
/// elsewhere.
const MAX_VALUES: usize = 4096;
/// Finding the secrets in text that is not JSON takes a full scan, so a large inflated text is cut.
const MAX_TEXT_BYTES: usize = 1 << 20;
/// Every SNS notification has a longer one, and looking for repeats of that would slow them all.
const MAX_SIGNATURE_BYTES: usize = 160;

#[derive(Clone, Default)]
pub struct KnownSecrets {
    /// They start at the root of any JSON text, also of one in a string or an encoding.
    pointers: BTreeSet<Steps>,
    values: Values,
    pub repeats: RepeatFinder,
    pub encoded: EncodedSecrets,
    pub spared: SparedKeys,
}

#[derive(Clone, Default)]
struct Values {
    /// The strings and numbers at and below the pointers.
    configured: BTreeSet<String>,
    /// What the built-in rules hide, if it cannot be an ordinary word or number.
    built_in: BTreeSet<String>,
}

impl KnownSecrets {
    pub fn new<'a>(
        pointers: &[String],
        spared: SparedKeys,
        attributes: &[(&str, &str)],
        documents: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let documents: Vec<_> = documents.into_iter().map(parsed).collect();
        let json: Vec<_> = documents.iter().filter_map(|it| it.ok()).collect();
        let known = Self {
            pointers: pointers::from_each_root(pointers, &json),
            spared,
            ..Self::default()
        };
        known.with_values(known.values_in(&documents, attributes))
    }

    pub fn without_values(&self) -> Self {
        self.with_values(Values::default())
    }

    /// Values that were learned outside `body` are kept.
    pub fn after_edit(&self, body: &str, edited: &str, spared: SparedKeys) -> Self {
        let known = Self {
            spared,
            ..self.without_values()
        };
        let before = self.values_in(&[parsed(body)], &[]);
        let after = known.values_in(&[parsed(edited)], &[]);
        known.with_values(Values {
            configured: &(&self.values.configured - &before.configured) | &after.configured,
            built_in: &(&self.values.built_in - &before.built_in) | &after.built_in,
        })
    }

    /// Whether a value is a secret by its name alone.
    pub fn hides(&self, name: Name, value: &str) -> bool {
        !name.needs_surroundings()
            && name.fits(value)
            && (name == Name::Credential || !self.spared.has(value))
    }

    pub fn pointer_matches(&self, json: Json) -> Vec<PointerMatch> {
        pointers::pointer_matches(json, &self.pointers)
    }

    /// In formats that are not parsed, a pointer is matched by its last name alone.
    pub fn ends_a_pointer(&self, name: &str) -> bool {
        let is_name = |step: &&String| *step != "*" && step.parse::<usize>().is_err();
        (self.pointers.iter()).any(|steps| steps.iter().rfind(is_name).is_some_and(|it| it == name))
    }

    pub fn configured_values(&self) -> impl Iterator<Item = &str> {
        self.values.configured.iter().map(String::as_str)
    }

    pub fn is_configured_value(&self, text: &str) -> bool {
        self.values.configured.contains(text)
    }

    fn is_sought(&self, name: Name, value: &str) -> bool {
        (name != Name::Signature || value.len() <= MAX_SIGNATURE_BYTES) && self.hides(name, value)
    }

    fn with_values(&self, values: Values) -> Self {
        Self {
            pointers: self.pointers.clone(),
            encoded: self.encoded.clone(),
            repeats: RepeatFinder::of(values.configured.iter().chain(&values.built_in)),
            values,
            spared: self.spared.clone(),
        }
    }

    fn values_in(&self, documents: &[Document], attributes: &[(&str, &str)]) -> Values {
        let topic = LazyCell::new(|| {
            let topics = documents.iter().flatten().copied().map(Topic::of_json);
            let mut topics = topics.chain(once_with(|| {
                Topic::of_attributes(attributes.iter().copied())
            }));
            topics.find(|topic| topic.is_private()).unwrap_or_default()
        });
        let (mut values, mut is_arguments) = (Values::default(), false);
        for &(name, value) in attributes {
            if let Some(name) = Name::of(name)
                && (self.is_sought(name, value)
                    || name.needs_surroundings() && name.fits(value) && topic.is_private())
                && !self.spared.has(value)
            {
                values.add_built_in(value);
            }
        }
        for &document in documents {
            match document {
                Ok(json) => {
                    is_arguments =
                        self.collect_values(json, is_arguments, &|| *topic, 0, &mut values);
                }
                Err(text) => {
                    let built_in = Self {
                        spared: self.spared.clone(),
                        ..Self::default()
                    };
                    for secret in Scanner::without_decoding(&built_in).find_up_to_limit(text) {
                        values.add_built_in(&text[secret.span]);
                    }
                }
            }
        }
        values
    }

    /// Returns whether `json` names a job, whose arguments are then the next layer. `topic` is the letter's.
    fn collect_values(
        &self,
        json: Json,
        is_arguments: bool,
        topic: &dyn Fn() -> Topic,
        escape_depth: usize,
        values: &mut Values,
    ) -> bool {
        for pointed in self.pointer_matches(json) {
            let leaves = Json::parse(&pointed.value).into_iter().flat_map(leaves);
            let room = MAX_VALUES - values.configured.len();
            let found = leaves.map(unescape).filter(|it| !it.is_empty());
            values.configured.extend(found.take(room).map(String::from));
        }
        let (mut tokens, mut naming) = (json.tokens(), Naming::new(is_arguments));
        while let Some(token) = tokens.next() {
            if tokens.is_after_key() {
                naming.push_key(token);
                continue;
            }
            let named = naming.push(token);
            if escape_depth < MAX_ESCAPE_DEPTH
                && let Some(content) = string_content(token)
                && content.starts_with(['{', '[', '\\', ' '])
                && let Some(inner) = Json::parse_delimited(&unescape(content))
            {
                self.collect_values(inner, false, topic, escape_depth + 1, values);
            } else if let Some((name, value)) = named {
                let value = Json::of_valid(value).text();
                if self.is_sought(name, &value) {
                    values.add_built_in(&value);
                }
            }
        }
        if naming.needs_surroundings {
            for secret in surroundings::find(json, is_arguments, topic, &self.spared) {
                values.add_built_in(&unescape(&json.raw()[secret.span]));
            }
        }
        naming.names_job
    }
}

impl Values {
    fn add_built_in(&mut self, value: &str) {
        // `Bearer abc` is often quoted without its scheme.
        let credential = (value.split_once(' '))
            .filter(|(scheme, rest)| is_plain_word(scheme) && !rest.contains(' '))
            .map_or(value, |(_, rest)| rest);
        let mut distinctive = [credential, value]
            .into_iter()
            .filter(|it| is_distinctive(it));
        if self.built_in.len() < MAX_VALUES {
            self.built_in.extend(distinctive.next().map(String::from));
        }
    }
}

/// JSON, or else plain text.
type Document<'a> = Result<Json<'a>, &'a str>;

fn parsed(text: &str) -> Document<'_> {
    Json::parse(text).ok_or(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)])
}

/// Whether a value is unlikely to occur by chance, unlike `1234`, `expired` or `not set`.
fn is_distinctive(value: &str) -> bool {
    value.len() >= 6 && !value.split(' ').all(is_plain_word)
}

/// The strings, still escaped, and the numbers in `json`.
fn leaves<'a>(json: Json<'a>) -> impl Iterator<Item = &'a str> {
    let mut tokens = json.tokens();
    std::iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            match string_content(token) {
                Some(content) if !tokens.is_after_key() => return Some(content),
                None if is_number(token) => return Some(token),
                _ => {}
            }
        }
    })
}
