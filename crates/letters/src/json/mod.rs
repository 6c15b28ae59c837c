//! JSON as slices of its own text, so that numbers keep their digits and nothing recurses.

mod escapes;
mod object;
mod pointers;
mod remove;
mod tokens;

use std::borrow::Cow;

pub use escapes::{decoded_chars, unescape};
pub use object::Object;
pub use pointers::{same_in_any_case, values_at, values_in_any_case, values_in_entry};
use serde::de::IgnoredAny;
pub use tokens::{Tokens, string_content};

pub const MAX_DEPTH: usize = 128;
/// No SQS message has room for this many. The limit is for inflated text, where a list of all
/// members would take many times the text's size.
const MAX_MEMBERS: usize = 1 << 18;

/// Why `text` is not JSON, with the line and column and without any of the text.
pub fn syntax_error(text: &str) -> String {
    let error = serde_json::from_str::<IgnoredAny>(text).err();
    error.map(|error| error.to_string()).unwrap_or_default()
}

/// A string's content or another value's text, at a JSON Pointer. A null counts as absent.
pub fn value_at(json: &str, pointer: &str) -> Option<String> {
    Some(
        Json::parse(json)?
            .pointer(pointer)?
            .unless_null()?
            .text()
            .into(),
    )
}

/// A key as one step of a JSON Pointer.
pub fn escape_step(key: &str) -> Cow<'_, str> {
    match key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        true => key.replace('~', "~0").replace('/', "~1").into(),
        false => key.into(),
    }
}

pub fn unescape_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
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

    /// For a text that `parse` has accepted before.
    pub fn of_valid(text: &'a str) -> Self {
        Self(text.trim_ascii())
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
        let mut openers = memchr::memchr2_iter(b'{', b'[', self.0.as_bytes());
        let mut depth = 0;
        openers.nth(MAX_DEPTH).is_some()
            && self.tokens().any(|token| {
                match token {
                    "{" | "[" => depth += 1,
                    "}" | "]" => depth -= 1,
                    _ => {}
                }
                depth > MAX_DEPTH
            })
    }

    pub fn unless_null(self) -> Option<Self> {
        (self.0 != "null").then_some(self)
    }

    /// A string's content, or the text of any other value.
    pub fn text(self) -> Cow<'a, str> {
        string_content(self.0).map_or(self.0.into(), unescape)
    }

    /// Like `text`, but `None` for a string that cannot be what SQS delivered: an empty one, or
    /// one with a lone surrogate.
    pub fn as_body(self) -> Option<String> {
        if !self.is_string() {
            return Some(self.0.into());
        }
        serde_json::from_str(self.0)
            .ok()
            .filter(|content: &String| !content.is_empty())
    }

    /// Empty unless this is an array.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.children('[')
    }

    /// Empty unless this is an object.
    pub fn members(self) -> Object<'a> {
        Object(self.entries().take(MAX_MEMBERS).collect())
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
                let key = unescape_step(step);
                let (_, value) = json.entries().filter(|(name, _)| *name == key).last()?;
                value.unless_null()
            }
        })
    }

    fn children(self, opener: char) -> impl Iterator<Item = Json<'a>> {
        let mut tokens = Tokens::new(self.0.strip_prefix(opener).unwrap_or_default());
        std::iter::from_fn(move || tokens.next_value().map(Json))
    }
}
