//! JSON Pointers in which `*` is any index of an array.

use super::{Json, unescape_step};

/// Every value at `pointer`, in order: a string's content, or the exact text of any other value,
/// `null` included. In an object, `*` is an ordinary key.
pub fn values_at(payload: &str, pointer: &str) -> Vec<String> {
    let values = find(payload, pointer, |_, _| false);
    values.iter().map(|value| value.text().into()).collect()
}

/// Like [`values_at`], but where an object lacks a key it takes that key in any letter case, and a
/// null counts as absent.
pub fn values_in_any_case(payload: &str, pointer: &str) -> Vec<String> {
    let values = find(payload, pointer, same_in_any_case).into_iter();
    values
        .filter_map(|value| Some(value.unless_null()?.text().into()))
        .collect()
}

/// Like [`values_in_any_case`], in a text that may have the payload as a member, also as a string of JSON.
pub fn values_in_entry(entry: &str, pointer: &str) -> Vec<String> {
    const MAX_DEPTH: usize = 4;
    let (mut values, mut level) = (vec![], vec![entry.to_owned()]);
    for _ in 0..=MAX_DEPTH {
        values.extend(
            level
                .iter()
                .flat_map(|text| values_in_any_case(text, pointer)),
        );
        let parents = level.iter().filter_map(|text| Json::parse_delimited(text));
        let members =
            parents.flat_map(|json| json.items().chain(json.entries().map(|(_, value)| value)));
        level = members.map(|member| member.text().into()).collect();
    }
    values
}

pub fn same_in_any_case(one: &str, other: &str) -> bool {
    let one = one.chars().flat_map(char::to_lowercase);
    one.eq(other.chars().flat_map(char::to_lowercase))
}

/// `stands_in` says which keys count for one that an object lacks.
fn find<'a>(payload: &'a str, pointer: &str, stands_in: fn(&str, &str) -> bool) -> Vec<Json<'a>> {
    let mut steps = pointer.split('/');
    if steps.next() != Some("") {
        return Vec::new();
    }
    steps.fold(Vec::from_iter(Json::parse(payload)), |parents, step| {
        let key = unescape_step(step);
        let parents = parents.into_iter();
        parents
            .flat_map(|parent| children(parent, &key, stands_in))
            .collect()
    })
}

fn children<'a>(parent: Json<'a>, key: &str, stands_in: fn(&str, &str) -> bool) -> Vec<Json<'a>> {
    if parent.is_array() {
        return match key {
            "*" => parent.items().collect(),
            index => Vec::from_iter(index.parse().ok().and_then(|at| parent.items().nth(at))),
        };
    }
    // Of two members with one key the last counts, as it does for most parsers.
    match parent.entries().filter(|(name, _)| name == key).last() {
        Some((_, value)) => vec![value],
        None => parent
            .entries()
            .filter(|(name, _)| stands_in(name, key))
            .map(|(_, value)| value)
            .collect(),
    }
}
