//! Where a line of a payload's tree stands, and the pointer that this gives.

use nixie_domain::{FieldRole, MAX_POINTER_CHARS};
use serde::{Deserialize, Serialize};

use crate::ui::split_key;

/// A pointer cannot tell an index from a key that is a number.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    Index(usize),
    Key(String),
}

/// Follows indented JSON line by line. It has the latest step in each object or array that is open.
#[derive(Default)]
pub struct Walk(Vec<Option<Step>>);

impl Walk {
    /// The steps to the value that starts on the next line, unless they are too long for a pointer.
    pub fn follow(&mut self, line: &str) -> Option<Vec<&Step>> {
        if line.starts_with(['}', ']']) {
            self.0.pop();
            return None;
        }
        if let Some(latest) = self.0.last_mut() {
            let step = match (split_key(line).0.strip_suffix(": "), &*latest) {
                (Some(key), _) => Step::Key(serde_json::from_str(key).unwrap_or_default()),
                (None, Some(Step::Index(index))) => Step::Index(index + 1),
                (None, _) => Step::Index(0),
            };
            *latest = Some(step);
        }
        if line.ends_with(['{', '[']) {
            self.0.push(None);
        }
        let steps = Vec::from_iter(self.0.iter().flatten());
        let sizes = steps.iter().map(|step| match step {
            Step::Index(_) => 2,
            Step::Key(key) => 1 + key.chars().take(MAX_POINTER_CHARS).count(),
        });
        let fits = (1..=MAX_POINTER_CHARS).contains(&sizes.sum::<usize>());
        fits.then_some(steps)
    }
}

/// An index becomes `*`, except in a business key, which is one value. An error or a kind keeps an index that no
/// key follows, because only its position names such a value.
pub fn pointer(steps: &[&Step], role: FieldRole) -> String {
    let is_key = |step: &&Step| matches!(step, Step::Key(_));
    let starred = match role {
        FieldRole::BusinessKey => 0,
        FieldRole::Mask => steps.len(),
        FieldRole::Error | FieldRole::Kind => steps.iter().rposition(is_key).unwrap_or(0),
    };
    let written = steps.iter().enumerate().map(|(place, step)| match step {
        Step::Index(_) if place < starred => "/*".to_owned(),
        Step::Index(index) => format!("/{index}"),
        Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
    });
    written.collect()
}

#[cfg(test)]
mod tests {
    use nixie_domain::indent_json;

    use super::*;

    fn pointers(payload: &str, role: FieldRole) -> String {
        let (laid_out, mut walk) = (indent_json(payload).unwrap(), Walk::default());
        let lines = laid_out.lines().map(str::trim_start);
        let found = lines.filter_map(|line| Some(pointer(&walk.follow(line)?, role)));
        Vec::from_iter(found).join(" ")
    }

    #[test]
    fn each_value_has_the_pointer_that_suits_its_role() {
        let payload = r#"{"a/b":[{"7":"x: {"},"k: v",[]],"":{},"z":null}"#;
        for (role, inside) in [
            (FieldRole::BusinessKey, "/a~1b/0 /a~1b/0/7 /a~1b/1 /a~1b/2"),
            (FieldRole::Mask, "/a~1b/* /a~1b/*/7 /a~1b/* /a~1b/*"),
            (FieldRole::Kind, "/a~1b/0 /a~1b/*/7 /a~1b/1 /a~1b/2"),
        ] {
            assert_eq!(pointers(payload, role), format!("/a~1b {inside} / /z"));
        }
    }

    #[test]
    fn the_whole_payload_and_a_field_with_too_long_a_pointer_have_none() {
        assert_eq!(pointers("7", FieldRole::Mask), "");
        let payload = format!(r#"{{"{}":{{"id":1}},"b":2}}"#, "k".repeat(200));
        assert_eq!(pointers(&payload, FieldRole::Mask), "/b");
    }
}
