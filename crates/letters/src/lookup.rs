//! Follows a queue's pointer to its value: from any layer, through JSON held in a string, and into decoded fields.

use crate::{DecodedText, json::Json, layers::Layers};

const ANY: &str = "/*";

/// A payload and its decoded fields, both masked or both not.
pub struct Lookup<'a> {
    pub layers: &'a Layers<'a>,
    pub payload: Option<Json<'a>>,
    pub fields: &'a [DecodedText],
}

impl Lookup<'_> {
    /// What `take` makes of the first value at `pointer` that it accepts.
    pub fn find<T>(&self, pointer: &str, take: &impl Fn(Json) -> Option<T>) -> Option<T> {
        self.layers.per_layer(pointer).find_map(|pointer| {
            let own = self.payload.and_then(|json| find_in(json, pointer, take));
            own.or_else(|| {
                let mut fields = self.fields.iter().filter(|field| !field.is_attribute);
                fields.find_map(|field| {
                    let rest = rest_after(pointer, &field.name)?;
                    find_in(Json::parse(&field.text)?, rest, take)
                })
            })
        })
    }
}

/// A step `*` is any key or index, and a null counts as absent.
pub fn find_in<T>(json: Json, pointer: &str, take: &impl Fn(Json) -> Option<T>) -> Option<T> {
    if pointer.is_empty() {
        return take(json.unless_null()?);
    }
    if json.is_string() {
        let text = json.text();
        let held = Json::parse_delimited(&text).filter(|held| !held.is_string())?;
        return find_in(held, pointer, take);
    }
    match first_step(pointer)? {
        (ANY, rest) => {
            let mut children = json.items().chain(json.entries().map(|(_, value)| value));
            children.find_map(|child| find_in(child, rest, take))
        }
        (step, rest) => find_in(json.pointer(step)?, rest, take),
    }
}

/// What is left of `pointer` if it goes on past `field`.
fn rest_after<'p>(mut pointer: &'p str, mut field: &str) -> Option<&'p str> {
    while let Some((name, below)) = first_step(field) {
        let (_, rest) = first_step(pointer).filter(|&(step, _)| step == name || step == ANY)?;
        (pointer, field) = (rest, below);
    }
    (!pointer.is_empty()).then_some(pointer)
}

/// The step with its slash, and the rest.
fn first_step(pointer: &str) -> Option<(&str, &str)> {
    let next = pointer.strip_prefix('/')?.find('/');
    Some(pointer.split_at(next.map_or(pointer.len(), |at| at + 1)))
}
