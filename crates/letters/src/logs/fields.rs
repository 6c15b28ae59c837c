//! An entry's values by path, so that `errorType`, `error_type` and `error.type` are one name.

use std::borrow::Cow;

use crate::json::Json;

const MAX_DEPTH: usize = 3;
const MAX_FIELDS: usize = 2000;
const MAX_KEY_BYTES: usize = 64;
/// Where loggers put what the caller passed. What is elsewhere may be a payload's own.
const CONTEXTS: [&str; 22] = [
    "message",
    "context",
    "ctx",
    "extra",
    "meta",
    "metadata",
    "data",
    "fields",
    "properties",
    "attributes",
    "details",
    "mdc",
    "contextmap",
    "kvplist",
    "labels",
    "state",
    "scopes",
    "span",
    "spans",
    "events",
    "record",
    "content",
];

/// Shallow ones first. Null and blank values are left out.
pub struct Fields<'a>(Vec<(String, Json<'a>)>);

impl<'a> Fields<'a> {
    pub fn of(json: Json<'a>) -> Self {
        Self::flatten(json.is_object().then_some(json), &[], MAX_DEPTH)
    }

    /// What is in a logger's context also goes by its own name, after the entry's own fields.
    pub fn of_entry(objects: impl IntoIterator<Item = Json<'a>>) -> Self {
        Self::flatten(objects, &CONTEXTS, MAX_DEPTH + 1)
    }

    fn flatten(
        objects: impl IntoIterator<Item = Json<'a>>,
        contexts: &[&str],
        depth: usize,
    ) -> Self {
        let mut fields: Vec<(String, Json<'a>)> = Vec::new();
        let objects = objects.into_iter();
        let mut parents: Vec<_> = objects.map(|object| (String::new(), object)).collect();
        for _ in 0..depth {
            let children = parents.iter().flat_map(|(path, parent)| {
                let members = members(*parent).filter(|(key, value)| {
                    key.len() <= MAX_KEY_BYTES && !matches!(value.raw(), "null" | "\"\"")
                });
                members.map(move |(key, value)| (path.clone() + &field_name(&key), value))
            });
            let start = fields.len();
            fields.extend(children.take(MAX_FIELDS - start));
            parents.clear();
            for (path, value) in &fields[start..] {
                if contexts.contains(&path.as_str()) {
                    parents.push((String::new(), *value));
                }
                if value.is_object() {
                    parents.push((path.clone(), *value));
                }
            }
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

/// Those of an object, of a list of objects, or of a list of attributes.
fn members(parent: Json<'_>) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
    let listed = parent.items().flat_map(|item| {
        let attribute = attribute(item);
        let is_plain = attribute.is_none();
        let entries = item.entries().take_while(move |_| is_plain);
        attribute.into_iter().chain(entries)
    });
    parent.entries().chain(listed)
}

/// A `key` and a `value`, which OpenTelemetry wraps in its type.
fn attribute(item: Json<'_>) -> Option<(Cow<'_, str>, Json<'_>)> {
    let members = item.members();
    let (key, value) = (members.text("key")?, members.get("value")?);
    let typed = value.entries().find(|(name, _)| name.ends_with("Value"));
    Some((key, typed.map_or(value, |(_, inner)| inner)))
}

/// Serilog's compact format has short names of its own.
fn field_name(key: &str) -> String {
    normalized_name(match key {
        "@t" => "timestamp",
        "@l" => "level",
        "@m" => "rendered message",
        "@mt" => "message template",
        "@x" => "exception",
        "@tr" => "trace id",
        key => key,
    })
}

/// In lower case and without punctuation.
pub fn normalized_name(key: &str) -> String {
    let letters = key.chars().filter(|char| char.is_alphanumeric());
    letters.map(|char| char.to_ascii_lowercase()).collect()
}
