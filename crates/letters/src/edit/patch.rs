//! JSON Patch (RFC 6902).

use std::fmt;

use super::{
    check_result,
    equality::{equal, interchangeable},
    pointer::JsonPointer,
    splice,
};
use crate::{
    json::{Json, MAX_DEPTH, syntax_error},
    layers::Layers,
    mask::{MASKED, Mask},
};

const MAX_OPERATIONS: usize = 100;

/// Has no `Debug`, because its values can be secrets.
#[derive(Clone)]
pub struct Patch(Vec<Operation>);

impl Patch {
    pub fn parse(text: &str) -> Result<Self, String> {
        let json = Json::parse(text)
            .ok_or_else(|| format!("The patch is not valid JSON: {}.", syntax_error(text)))?;
        if !(1..=MAX_OPERATIONS).contains(&json.items().count()) {
            return Err(format!(
                "A patch is a JSON array of 1 to {MAX_OPERATIONS} operations."
            ));
        }
        let operations = json.items().zip(1..).map(|(item, number)| {
            Operation::parse(item)
                .map_err(|problem| format!("Step {number} of the patch {problem}."))
        });
        operations.collect::<Result<_, _>>().map(Self)
    }

    /// What each operation does and where, without its value.
    pub fn steps(&self) -> Vec<String> {
        self.0.iter().map(Operation::to_string).collect()
    }

    /// Every byte that no operation touches stays as it is, and so does all of a body in which no
    /// value changes.
    pub fn apply(&self, body: &str, mask: &Mask) -> Result<String, String> {
        self.apply_within(None, body, mask)
    }

    /// If `body` is the innermost of `layers`, a path can also lead into it through the wrappers.
    pub(super) fn apply_within(
        &self,
        layers: Option<&Layers>,
        body: &str,
        mask: &Mask,
    ) -> Result<String, String> {
        let masked = mask.text(body);
        if Json::parse(body).and(Json::parse(&masked)).is_none() {
            return Err("The payload is not JSON, so a patch cannot change it.".into());
        }
        // The masked body goes first, so that a right guess at a secret fails like a wrong one.
        let mut operations = self.0.clone();
        let masked_result = run(&mut operations, layers, &masked)?;
        let real = if masked == body {
            masked_result.clone()
        } else {
            run(&mut operations, None, body)?
        };
        check_result(body, &real, &masked_result, mask)?;
        let pair = Json::parse(body).zip(Json::parse(&real));
        if pair.is_some_and(|(before, after)| interchangeable(before, after)) {
            return Ok(body.into());
        }
        Ok(real)
    }
}

/// With `layers`, this also settles where the paths start.
fn run(
    operations: &mut [Operation],
    layers: Option<&Layers>,
    body: &str,
) -> Result<String, String> {
    let mut text = body.to_owned();
    for (operation, number) in operations.iter_mut().zip(1..) {
        if let Some(layers) = layers {
            operation.settle_paths(layers, &text);
        }
        operation
            .run(&mut text)
            .map_err(|problem| format!("Step {number} ({operation}) failed: {problem}."))?;
    }
    Ok(text)
}

#[derive(Clone)]
struct Operation {
    action: Action,
    path: JsonPointer,
}

/// Values are the exact text that the patch gave.
#[derive(Clone)]
enum Action {
    Add(String),
    Remove,
    Replace(String),
    Move(JsonPointer),
    Copy(JsonPointer),
    Test(String),
}

impl Operation {
    fn parse(json: Json) -> Result<Self, String> {
        let member = |name: &str| {
            let mut found = json.entries().filter(|(key, _)| key == name);
            match (found.next(), found.next()) {
                (Some((_, value)), None) => Ok(value),
                (None, _) => Err(format!("has no \"{name}\"")),
                _ => Err(format!("has \"{name}\" twice")),
            }
        };
        let pointer = |name| {
            JsonPointer::parse(member(name)?).ok_or_else(|| {
                format!("needs a JSON Pointer such as \"/order/total\" as its \"{name}\"")
            })
        };
        let value = || match member("value")? {
            value if value.is_too_deep() => {
                Err(format!("has a value more than {MAX_DEPTH} levels deep"))
            }
            value => Ok(value.raw().to_owned()),
        };
        let new_value = || match value()? {
            value if value.contains(MASKED) => Err(format!(
                "would write the text {MASKED}, not the value that it hides"
            )),
            value => Ok(value),
        };
        let action = match &*member("op")?.text() {
            "add" => Action::Add(new_value()?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(new_value()?),
            "move" => Action::Move(pointer("from")?),
            "copy" => Action::Copy(pointer("from")?),
            "test" => Action::Test(value()?),
            _ => return Err("needs add, remove, replace, move, copy or test as its \"op\"".into()),
        };
        Ok(Self {
            action,
            path: pointer("path")?,
        })
    }

    fn settle_paths(&mut self, layers: &Layers, payload: &str) {
        let exists = |steps: &[String]| splice::get(payload, steps).is_ok();
        let has_parent =
            |steps: &[String]| steps.split_last().is_some_and(|(_, parent)| exists(parent));
        match &mut self.action {
            Action::Add(_) => self.path.settle(layers, has_parent),
            Action::Move(from) | Action::Copy(from) => {
                from.settle(layers, exists);
                self.path.settle(layers, has_parent);
            }
            Action::Remove | Action::Replace(_) | Action::Test(_) => {
                self.path.settle(layers, exists)
            }
        }
    }

    fn run(&self, text: &mut String) -> Result<(), String> {
        let path = self.path.steps()?;
        match &self.action {
            Action::Add(value) => splice::add(text, path, value),
            Action::Remove => splice::remove(text, path),
            Action::Replace(value) => splice::replace(text, path, value),
            Action::Copy(from) => {
                let value = splice::get(text, from.steps()?)?.to_owned();
                splice::add(text, path, &value)
            }
            Action::Move(from) => {
                let from = from.steps()?;
                let value = splice::get(text, from)?.to_owned();
                match path.strip_prefix(from) {
                    Some([]) => Ok(()),
                    Some(_) => Err("a value cannot be moved into itself".into()),
                    None => {
                        splice::remove(text, from).and_then(|()| splice::add(text, path, &value))
                    }
                }
            }
            Action::Test(expected) => {
                let pair = Json::parse(splice::get(text, path)?).zip(Json::parse(expected));
                if pair.is_some_and(|(found, expected)| equal(found, expected)) {
                    Ok(())
                } else {
                    Err("the value there is different or masked".into())
                }
            }
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = &self.path;
        match &self.action {
            Action::Add(_) => write!(out, "add {path}"),
            Action::Remove => write!(out, "remove {path}"),
            Action::Replace(_) => write!(out, "replace {path}"),
            Action::Move(from) => write!(out, "move {from} to {path}"),
            Action::Copy(from) => write!(out, "copy {from} to {path}"),
            Action::Test(_) => write!(out, "test {path}"),
        }
    }
}
