//! Celery's `argsrepr` and `kwargsrepr`, by which logs and monitors show a task's arguments.

use crate::{
    MASKED, Mask,
    json::{Json, string_content, unescape},
};

/// In the order of the payload, each with Celery's own sign for arguments that are left out.
const HEADERS: [(&str, &str); 2] = [("argsrepr", "(...)"), ("kwargsrepr", "{...}")];
/// Where Celery cuts them.
const MAX_PRINTED_BYTES: usize = 1024;

/// For each header, the arguments before and after the edit as Python prints them, if they changed.
pub struct Arguments([Option<Change>; 2]);

struct Change {
    old: Option<Printed>,
    new: Option<Printed>,
}

/// JSON does not say whether Python had a list or a tuple.
struct Printed {
    plain: String,
    tuple: String,
}

impl Arguments {
    pub fn new(payload: &str, edited: &str, mask: &Mask) -> Self {
        if !payload.trim_ascii_start().starts_with('[') {
            return Self([None, None]);
        }
        let masked = mask.text(edited);
        Self([0, 1].map(|index| {
            let [old, new, shown] = [payload, edited, &*masked]
                .map(|text| Json::parse(text).and_then(|json| json.items().nth(index)));
            // Masking might not find a secret again in Python's spelling.
            let is_clear = shown.is_some_and(|shown| !shown.raw().contains(MASKED));
            (old.map(Json::raw) != new.map(Json::raw)).then(|| Change {
                old: old.and_then(Printed::of),
                new: new.filter(|_| is_clear).and_then(Printed::of),
            })
        }))
    }

    /// The header's new value. A sender can write its own to keep arguments out of logs, so they are printed only
    /// where the old ones were.
    pub fn printed(&self, name: &str, value: &str) -> Option<String> {
        let index = HEADERS.iter().position(|(header, _)| *header == name)?;
        let Change { old, new } = self.0[index].as_ref()?;
        let new = match (old, new) {
            (Some(old), Some(new)) if old.plain == value => new.plain.as_str(),
            (Some(old), Some(new)) if old.tuple == value => new.tuple.as_str(),
            _ => HEADERS[index].1,
        };
        Some(new.into())
    }
}

impl Printed {
    fn of(json: Json) -> Option<Self> {
        let plain = python(json)?;
        let tuple = match plain.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            Some(item) if json.items().count() == 1 => format!("({item},)"),
            Some(items) => format!("({items})"),
            None => plain.clone(),
        };
        Some(Self { plain, tuple })
    }
}

fn python(json: Json) -> Option<String> {
    let (mut tokens, mut text, mut separator) = (json.tokens(), String::new(), "");
    while let Some(token) = tokens.next() {
        if !matches!(token, "}" | "]") {
            text.push_str(separator);
        }
        match (token, string_content(token)) {
            (_, Some(content)) => {
                text.extend(["'", unescape(content).replace('\'', r"\'").as_str(), "'"]);
            }
            ("null", _) => text.push_str("None"),
            ("true", _) => text.push_str("True"),
            ("false", _) => text.push_str("False"),
            _ => text.push_str(token),
        }
        if text.len() > MAX_PRINTED_BYTES {
            return None;
        }
        separator = match token {
            "{" | "[" => "",
            _ if tokens.is_after_key() => ": ",
            _ => ", ",
        };
    }
    Some(text)
}
