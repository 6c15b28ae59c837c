//! Looks up the members of a JSON object.

use std::borrow::Cow;

use super::Json;
use crate::logs::timestamp;

/// The members of an object. One whose value is null counts as absent.
#[derive(Default)]
pub struct Object<'a>(pub(super) Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_ref())
    }

    /// Every member as it is written, nulls and repeated keys included.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(key, value)| (key.as_ref(), *value))
    }

    /// Of two members with one key the last counts, as it does for most parsers.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let &(_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        value.unless_null()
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

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(Cow::into_owned)
    }

    pub fn first_string(&self, keys: &[&str]) -> Option<String> {
        self.first_text(keys).map(Cow::into_owned)
    }

    pub fn first_text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().find_map(|key| self.text(key))
    }

    /// The first text under any of `keys`, where an array stands for its lines.
    pub fn first_lines(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        self.first_text(keys).or_else(|| {
            let array = keys.iter().find_map(|key| self.get(key))?;
            let mut lines = String::new();
            for line in array.items() {
                lines.extend([line.text().trim_end(), "\n"]);
            }
            lines.pop().map(|_| lines.into())
        })
    }

    pub fn count(&self, key: &str) -> Option<u32> {
        self.text(key)?.parse().ok()
    }

    /// In Unix milliseconds.
    pub fn time(&self, key: &str) -> Option<i64> {
        timestamp::of_value(&self.text(key)?)
    }
}
