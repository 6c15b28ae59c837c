//! The paths of a patch.

use std::fmt;

use crate::{
    json::{Json, escape_step, unescape_step},
    layers::Layers,
    mask::mask,
    text::one_line,
};

const MAX_SHOWN_CHARS: usize = 200;
/// Each step is one more pass over each wrapper.
const MAX_STEPS_FROM_A_WRAPPER: usize = 16;

/// An RFC 6901 JSON Pointer.
#[derive(Clone)]
pub struct JsonPointer {
    steps: Vec<String>,
    /// How many of the steps lead through wrappers, to the payload.
    outside: usize,
    has_secret: bool,
}

impl JsonPointer {
    pub fn parse(json: Json) -> Option<Self> {
        let text = json.is_string().then(|| json.text())?;
        let mut parts = text.split('/');
        let escapes_well = text
            .split('~')
            .skip(1)
            .all(|rest| rest.starts_with(['0', '1']));
        (parts.next() == Some("") && escapes_well).then(|| {
            let steps: Vec<_> = parts.map(unescape_step).collect();
            Self {
                has_secret: steps.iter().any(|step| mask(step) != *step),
                outside: 0,
                steps,
            }
        })
    }

    /// A key can be a secret too, and the outcome must not reveal whether a guess at it was right.
    pub fn steps(&self) -> Result<&[String], String> {
        if self.has_secret {
            return Err("a path cannot hold a secret".into());
        }
        Ok(&self.steps[self.outside..])
    }

    /// As a business key's pointer does, it starts at the payload if it `fits` there, and else at a wrapper.
    pub fn settle(&mut self, layers: &Layers, fits: impl Fn(&[String]) -> bool) {
        if self.steps.len() > MAX_STEPS_FROM_A_WRAPPER {
            return;
        }
        let steps = self
            .steps
            .iter()
            .map(|step| format!("/{}", escape_step(step)));
        let pointer: String = steps.collect();
        let starts =
            (layers.per_layer(&pointer)).map(|rest| self.steps.len() - rest.matches('/').count());
        let starts: Vec<_> = starts.collect();
        if starts.len() > 1 {
            let fitting = starts.into_iter().find(|&start| fits(&self.steps[start..]));
            self.outside = fitting.unwrap_or_default();
        }
    }
}

impl fmt::Display for JsonPointer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.steps.is_empty() {
            return out.write_str("the whole body");
        }
        let steps = self
            .steps
            .iter()
            .map(|step| format!("/{}", escape_step(&mask(step))));
        out.write_str(&one_line(
            &mask(&steps.collect::<String>()),
            MAX_SHOWN_CHARS,
        ))
    }
}
