//! The fields of masked payloads, to choose from and to export.

use std::collections::BTreeMap;

use crate::{
    json::{Json, escape_step},
    mask::MASKED,
    text::one_line,
    value_at, values_at,
};

const MAX_FIELDS: usize = 200;
const MAX_DEPTH: usize = 8;
const MAX_ITEMS: usize = 16;
const MAX_KEY_BYTES: usize = 128;
const MAX_EXAMPLE_CHARS: usize = 60;

/// The JSON Pointers that some payloads have values at, with `*` for any array index.
#[derive(Default)]
pub struct FieldSample(BTreeMap<String, String>);

impl FieldSample {
    pub fn add(&mut self, payload: &str) {
        if let Some(json) = Json::parse(payload) {
            self.add_inside(json, "", 0);
        }
    }

    /// Each pointer in order, with the start of a value there.
    pub fn examples(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter()
    }

    fn add_inside(&mut self, json: Json, pointer: &str, depth: usize) {
        for item in json.items().take(MAX_ITEMS) {
            self.add_at(item, format!("{pointer}/*"), depth + 1);
        }
        for (key, value) in json.entries() {
            if key.len() <= MAX_KEY_BYTES {
                self.add_at(value, format!("{pointer}/{}", escape_step(&key)), depth + 1);
            }
        }
    }

    fn add_at(&mut self, json: Json, pointer: String, depth: usize) {
        if self.0.len() == MAX_FIELDS || json.unless_null().is_none() {
            return;
        }
        if (json.is_object() || json.is_array()) && depth < MAX_DEPTH {
            return self.add_inside(json, &pointer, depth);
        }
        let example = self.0.entry(pointer).or_default();
        if example.is_empty() {
            *example = one_line(&json.text(), MAX_EXAMPLE_CHARS);
        }
    }
}

/// Like [`values_at`], but a null counts as absent unless it keeps a place in a list. What lies inside a masked
/// value is masked too, since nobody can tell that it is missing.
pub fn masked_values_at(masked_payload: &str, pointer: &str) -> Vec<String> {
    let values = values_at(masked_payload, pointer);
    if values == ["null"] && !pointer.contains("/*") {
        return Vec::from_iter(value_at(masked_payload, pointer));
    }
    let is_masked = |(end, _): (usize, &str)| {
        let parents = values_at(masked_payload, &pointer[..end]);
        parents.iter().any(|parent| parent == MASKED)
    };
    let mut parents = pointer.match_indices('/').skip(1);
    if values.is_empty() && masked_payload.contains(MASKED) && parents.any(is_masked) {
        return vec![MASKED.into()];
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(payloads: &[&str]) -> Vec<String> {
        let mut sample = FieldSample::default();
        for payload in payloads {
            sample.add(payload);
        }
        let examples = sample.examples();
        Vec::from_iter(examples.map(|(pointer, example)| format!("{pointer}={example}")))
    }

    #[test]
    fn each_field_is_offered_once_with_a_value_that_its_pointer_finds() {
        let first = r#"{"note":"","gift":null,"tags":[],"a/b~":1.10}"#;
        let second = r#"{"note":"Ring twice","lines":[{"sku":"A"},{"sku":"B","n":2}],"a/b~":1.10}"#;
        let fields = sample(&[first, "not JSON", "7", second]);
        assert_eq!(
            fields,
            [
                "/a~1b~0=1.10",
                "/lines/*/n=2",
                "/lines/*/sku=A",
                "/note=Ring twice"
            ]
        );
        for field in fields {
            let (pointer, example) = field.split_once('=').unwrap();
            assert_eq!(masked_values_at(second, pointer)[0], example);
        }
    }

    #[test]
    fn a_wide_or_deep_payload_offers_a_bounded_list() {
        let members = Vec::from_iter((0..1000).map(|n| format!(r#""k{n}":1"#)));
        let wide = format!("{{{}}}", members.join(","));
        assert_eq!(sample(&[&wide]).len(), MAX_FIELDS);
        let deep = "[".repeat(50_000) + &"]".repeat(50_000);
        assert!(sample(&[&deep])[0].starts_with("/*/*/*/*/*/*/*/*=[["));
    }

    #[test]
    fn a_null_is_absent_but_the_word_is_not() {
        let payload = r#"{"gift":null,"surname":"null"}"#;
        assert!(masked_values_at(payload, "/gift").is_empty());
        assert_eq!(masked_values_at(payload, "/surname"), ["null"]);
    }

    #[test]
    fn what_is_inside_a_masked_value_is_masked_rather_than_missing() {
        let payload = r#"{"auth":"[masked]","cards":["[masked]"],"user":{"id":7}}"#;
        for pointer in ["/auth/user/name", "/cards/*/number"] {
            assert_eq!(masked_values_at(payload, pointer), [MASKED]);
        }
        assert!(masked_values_at(payload, "/user/name").is_empty());
    }
}
