//! JSON as slices of its own text, so that numbers keep their digits and nothing recurses.

mod escapes;
mod tokens;

use std::borrow::Cow;

pub use escapes::{decoded_chars, unescape};
use serde::de::IgnoredAny;
pub use tokens::{Tokens, string_content};

pub const MAX_DEPTH: usize = 128;

/// Why `text` is not JSON, with the line and column and without any of the text.
pub fn syntax_error(text: &str) -> String {
    let error = serde_json::from_str::<IgnoredAny>(text).err();
    error.map(|error| error.to_string()).unwrap_or_default()
}

/// The exact text of one valid JSON value.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// Accepts any depth, numbers of any size and lone surrogates.
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        Some(Self(text.trim_ascii()))
    }

    /// Like `parse` for objects, arrays and strings, and quick to refuse anything else.
    pub fn parse_delimited(text: &'a str) -> Option<Self> {
        let is_delimited = text.trim_ascii_start().starts_with(['{', '[', '"']);
        is_delimited.then(|| Self::parse(text))?
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn tokens(self) -> Tokens<'a> {
        Tokens::new(self.0)
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_too_deep(self) -> bool {
        let mut depth = 0;
        self.tokens().any(|token| {
            match token {
                "{" | "[" => depth += 1,
                "}" | "]" => depth -= 1,
                _ => {}
            }
            depth > MAX_DEPTH
        })
    }

    /// A string's content, or the text of any other value.
    pub fn text(self) -> Cow<'a, str> {
        string_content(self.0).map_or(self.0.into(), unescape)
    }

    /// Empty unless this is an array.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.children('[')
    }

    /// Empty unless this is an object.
    pub fn members(self) -> Object<'a> {
        Object(self.entries().collect())
    }

    /// Every member as it is written, nulls and repeated keys included.
    pub fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        let mut children = self.children('{');
        std::iter::from_fn(move || Some((children.next()?.text(), children.next()?)))
    }

    /// The text without whitespace between its tokens.
    pub fn compact(self) -> String {
        let (mut tokens, mut compact, mut end) = (self.tokens(), String::new(), 0);
        while let Some(token) = tokens.next() {
            compact.extend([
                self.0[end..tokens.position() - token.len()].trim_ascii(),
                token,
            ]);
            end = tokens.position();
        }
        compact
    }

    /// The value at an RFC 6901 JSON Pointer.
    pub fn pointer(self, pointer: &str) -> Option<Self> {
        if pointer.is_empty() {
            return Some(self);
        }
        let mut steps = pointer.strip_prefix('/')?.split('/');
        steps.try_fold(self, |json, step| {
            if json.is_array() {
                json.items().nth(step.parse().ok()?)
            } else {
                json.members()
                    .get(&step.replace("~1", "/").replace("~0", "~"))
            }
        })
    }

    fn children(self, opener: char) -> impl Iterator<Item = Json<'a>> {
        let mut tokens = Tokens::new(self.0.strip_prefix(opener).unwrap_or_default());
        std::iter::from_fn(move || tokens.next_value().map(Json))
    }
}

/// The members of an object. One whose value is null counts as absent.
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_ref())
    }

    /// Of two members with one key the last counts, as it does for most parsers.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let &(_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        (value.0 != "null").then_some(value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Empty unless there is an object under `key`.
    pub fn object(&self, key: &str) -> Object<'a> {
        self.get(key).map(Json::members).unwrap_or_default()
    }

    /// The string, number or boolean under `key`, unless it is blank.
    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        let scalar = self
            .get(key)
            .filter(|value| !value.is_object() && !value.is_array())?;
        Some(scalar.text()).filter(|text| !text.trim().is_empty())
    }

    pub fn first_text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().find_map(|key| self.text(key))
    }

    /// The first text under any of `keys`, where an array stands for its lines.
    pub fn first_lines(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        self.first_text(keys).or_else(|| {
            let array = keys.iter().find_map(|key| self.get(key))?;
            let lines: Vec<_> = array
                .items()
                .map(|line| line.text().trim_end().to_owned())
                .collect();
            (!lines.is_empty()).then(|| lines.join("\n").into())
        })
    }

    pub fn count(&self, key: &str) -> Option<u32> {
        self.text(key)?.parse().ok()
    }
}
