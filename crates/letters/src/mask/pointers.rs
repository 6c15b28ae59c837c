//! JSON Pointers in which `*` is any index or key, and which reach through JSON held in a string.

use std::{borrow::Cow, collections::BTreeSet};

use super::{MAX_SECRETS, Secret, json, scanner::MAX_ESCAPE_DEPTH};
use crate::json::{Json, unescape_step};
use crate::text::offset_in;

/// How far into an envelope its payload is looked for, and how many copies of it.
const MAX_PAYLOAD_DEPTH: usize = 16;
const MAX_PAYLOAD_COPIES: usize = 4;

pub type Steps = Vec<String>;

pub struct PointerMatch {
    pub secret: Secret,
    /// As JSON, without the escapes of any strings around it.
    pub value: String,
}

/// A pointer into a payload also holds from the root of each envelope around it.
pub fn from_each_root(pointers: &[String], documents: &[Json]) -> BTreeSet<Steps> {
    let given: BTreeSet<_> = pointers.iter().filter_map(|it| parse(it)).collect();
    let mut all = given.clone();
    for &payload in documents {
        let envelopes = documents
            .iter()
            .filter(|it| it.raw().len() > payload.raw().len());
        if envelopes.clone().next().is_none() || pointer_matches(payload, &given).is_empty() {
            continue;
        }
        for path in envelopes.flat_map(|&it| paths(payload.raw(), it, MAX_PAYLOAD_DEPTH)) {
            all.extend(given.iter().map(|steps| [&path[..], steps].concat()));
        }
    }
    all
}

fn parse(pointer: &str) -> Option<Steps> {
    let mut steps = pointer.split('/');
    (steps.next() == Some("")).then(|| steps.map(unescape_step).collect())
}

/// The matches in order, up to one past the limit. A null or an empty string has nothing to hide.
pub fn pointer_matches(json: Json, pointers: &BTreeSet<Steps>) -> Vec<PointerMatch> {
    find(json, &Vec::from_iter(pointers.iter().map(Vec::as_slice)), 0)
}

/// One walk serves all the pointers. `pointers` holds the steps of each that remain at `json`.
fn find(json: Json, pointers: &[&[String]], escape_depth: usize) -> Vec<PointerMatch> {
    let raw = json.raw();
    if pointers.is_empty() || matches!(raw, "null" | "\"\"") {
        return Vec::new();
    }
    if pointers.iter().any(|steps| steps.is_empty()) || escape_depth > MAX_ESCAPE_DEPTH {
        return vec![PointerMatch {
            secret: json::whole_value(raw, raw.len()),
            value: raw.into(),
        }];
    }
    if !json.is_string() {
        let below = children(json).flat_map(|(name, child)| {
            let named = pointers
                .iter()
                .filter(|steps| steps[0] == "*" || steps[0] == name);
            let rests: Vec<_> = named.map(|steps| &steps[1..]).collect();
            within(raw, child, find(child, &rests, escape_depth))
        });
        return below.take(MAX_SECRETS + 1).collect();
    }
    let text = json.text();
    let Some(inner) = Json::parse_delimited(&text) else {
        return Vec::new();
    };
    let (secrets, values): (Vec<_>, Vec<_>) =
        within(&text, inner, find(inner, pointers, escape_depth + 1))
            .map(|pointed| (pointed.secret, pointed.value))
            .unzip();
    let pointer_matches = json::in_string(raw, secrets).zip(values);
    pointer_matches
        .map(|(secret, value)| PointerMatch { secret, value })
        .collect()
}

/// Makes the matches in `part`, which is a slice of `text`, relative to `text`.
fn within(
    text: &str,
    part: Json,
    pointer_matches: Vec<PointerMatch>,
) -> impl Iterator<Item = PointerMatch> + use<> {
    let offset = offset_in(text, part.raw());
    pointer_matches
        .into_iter()
        .map(move |pointed| PointerMatch {
            secret: pointed.secret.offset_by(offset),
            ..pointed
        })
}

/// Where an envelope has this payload as one of its values.
fn paths(payload: &str, json: Json, depth: usize) -> Vec<Steps> {
    if json.raw() == payload {
        return vec![Steps::new()];
    }
    if depth == 0 || json.raw().len() < payload.len() {
        return Vec::new();
    }
    let found = children(json).flat_map(|(name, child)| {
        let below = paths(payload, child, depth - 1).into_iter();
        below.map(move |path| [vec![name.to_string()], path].concat())
    });
    found.take(MAX_PAYLOAD_COPIES).collect()
}

fn children<'a>(json: Json<'a>) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
    let indexes = (0_usize..).map(|index| index.to_string().into());
    let items = json.items().zip(indexes).map(|(item, index)| (index, item));
    json.entries().chain(items)
}
