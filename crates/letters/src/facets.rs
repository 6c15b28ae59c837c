//! The values in which the letters of a class can differ, each as `NAME=VALUE`.
//!
//! The names are `version`, `source`, `kind`, and JSON Pointers with `*` for any index. A field
//! whose value is long or masked has only its name.

use std::collections::BTreeSet;

use crate::{
    json::{Json, escape_step},
    mask::MASKED,
    text::bounded,
};

/// Marks a letter whose fields are not all listed, so that it is not reported as lacking one.
pub const MORE_FIELDS: &str = "...";

const MAX_FIELDS: usize = 64;
const MAX_DEPTH: usize = 6;
const MAX_ITEMS: usize = 16;
const MAX_TEXT_BYTES: usize = 64;
const MAX_LABEL_BYTES: usize = 200;

/// Everything given is masked already.
pub(crate) fn facets(labels: [(&str, Option<&str>); 3], payload: Option<Json>) -> Vec<String> {
    let mut facets = BTreeSet::new();
    let listed = payload.is_some_and(|payload| list(payload, &mut String::new(), 0, &mut facets));
    facets.extend((!listed).then(|| MORE_FIELDS.into()));
    for (name, value) in labels {
        facets.extend(value.map(|value| format!("{name}={}", bounded(value, MAX_LABEL_BYTES))));
    }
    facets.into_iter().collect()
}

/// The queue, topic or function in an ARN or an origin, without the position in it.
pub(crate) fn source(origin: &str) -> &str {
    let location = origin.split(", ").next().unwrap_or_default();
    let resource = location
        .strip_prefix("arn:")
        .and_then(|arn| arn.splitn(5, ':').nth(4));
    resource.unwrap_or(location)
}

/// Returns false if something was left out. It may leave more steps on `pointer`.
fn list(json: Json, pointer: &mut String, depth: usize, facets: &mut BTreeSet<String>) -> bool {
    if facets.len() >= MAX_FIELDS {
        return false;
    }
    let is_empty = || json.tokens().nth(2).is_none();
    if !json.is_object() && !json.is_array() || depth > 0 && is_empty() {
        let value = json.text();
        if value.len() <= MAX_TEXT_BYTES && !value.contains(MASKED) {
            pointer.push('=');
            pointer.extend(value.chars().map(|c| if c == '\0' { ' ' } else { c }));
        }
        facets.insert(pointer.clone());
        return true;
    }
    if depth == MAX_DEPTH {
        return false;
    }
    let parent = pointer.len();
    let mut list_below = |step: &str, child| {
        pointer.truncate(parent);
        pointer.extend(["/", step]);
        list(child, pointer, depth + 1, facets)
    };
    let (mut whole, mut items) = (true, json.items());
    for item in items.by_ref().take(MAX_ITEMS) {
        whole &= list_below("*", item);
    }
    for (key, value) in json.entries() {
        whole &= key.len() <= MAX_TEXT_BYTES
            && !key.contains(['=', '\0'])
            && list_below(&escape_step(&key), value);
    }
    whole && items.next().is_none()
}
