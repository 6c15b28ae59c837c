//! A JSON entry's values by path, so that `errorType`, `error_type` and `error.type` are one name.

use std::borrow::Cow;

use crate::json::Json;

const MAX_DEPTH: usize = 3;
const MAX_FIELDS: usize = 2000;
const MAX_KEY_BYTES: usize = 64;

/// Shallow ones first. Null and blank values are left out.
pub struct Fields<'a>(Vec<(String, Json<'a>)>);

impl<'a> Fields<'a> {
    pub fn of(json: Json<'a>) -> Self {
        let (mut fields, mut parents) = (Vec::new(), vec![(String::new(), json)]);
        for _ in 0..MAX_DEPTH {
            let children = parents.iter().flat_map(|(path, parent)| {
                let entries = parent.entries().filter(|(key, value)| {
                    key.len() <= MAX_KEY_BYTES && !matches!(value.raw(), "null" | "\"\"")
                });
                entries.map(move |(key, value)| (path.clone() + &normalized_name(&key), value))
            });
            let start = fields.len();
            fields.extend(children.take(MAX_FIELDS - start));
            parents = fields[start..].to_vec();
            parents.retain(|(_, value)| value.is_object());
        }
        Self(fields)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(path, value)| (path.as_str(), *value))
    }

    /// The values that are there, in the order of `paths`.
    pub fn all(&self, paths: &[&str]) -> impl Iterator<Item = Json<'a>> {
        let at = |wanted| self.iter().find(|(path, _)| *path == wanted);
        paths.iter().filter_map(move |&path| Some(at(path)?.1))
    }

    pub fn get(&self, paths: &[&str]) -> Option<Json<'a>> {
        self.all(paths).next()
    }

    /// The first string or number.
    pub fn text(&self, paths: &[&str]) -> Option<Cow<'a, str>> {
        let is_scalar = |value: &Json| !value.is_object() && !value.is_array();
        self.all(paths).find(is_scalar).map(Json::text)
    }
}

/// In lower case and without punctuation.
pub fn normalized_name(key: &str) -> String {
    let letters = key.chars().filter(|char| char.is_alphanumeric());
    letters.map(|char| char.to_ascii_lowercase()).collect()
}
