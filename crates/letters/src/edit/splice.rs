//! Finds, adds and removes values in the text of valid JSON, in one pass and touching nothing else.

use std::ops::Range;

use super::check_size;
use crate::json::{Tokens, string_content, unescape};

const ABSENT: &str = "the payload has nothing at that path";

pub fn get<'a>(text: &'a str, path: &[String]) -> Result<&'a str, String> {
    Ok(&text[span(text, path)?])
}

pub fn replace(text: &mut String, path: &[String], value: &str) -> Result<(), String> {
    splice(text, span(text, path)?, value)
}

pub fn add(text: &mut String, path: &[String], value: &str) -> Result<(), String> {
    let Some((last, parents)) = path.split_last() else {
        return replace(text, path, value);
    };
    let slot = Slot::find(text, parents, last)?;
    let child = if slot.in_object {
        format!("{}:{value}", serde_json::Value::from(last.as_str()))
    } else {
        value.into()
    };
    let indent = |child: &Child| &text[text[..child.start].trim_ascii_end().len()..child.start];
    let (at, new) = match (&slot.target, &slot.previous) {
        (Some(target), _) if slot.in_object => return splice(text, target.value.clone(), value),
        (Some(target), _) => (target.start, format!("{child},{}", indent(target))),
        _ if !slot.can_append => return Err("the array has no such position".into()),
        (None, Some(previous)) => (previous.value.end, format!(",{}{child}", indent(previous))),
        (None, None) => (slot.inside, child),
    };
    splice(text, at..at, &new)
}

pub fn remove(text: &mut String, path: &[String]) -> Result<(), String> {
    let (last, parents) = path
        .split_last()
        .ok_or("the whole body cannot be removed")?;
    let slot = Slot::find(text, parents, last)?;
    let target = slot.target.ok_or(ABSENT)?;
    let end = target.value.end;
    let span = match (
        slot.previous,
        text[end..].trim_ascii_start().strip_prefix(','),
    ) {
        (Some(previous), _) => previous.value.end..end,
        (None, Some(rest)) => target.start..text.len() - rest.trim_ascii_start().len(),
        (None, None) => target.start..end,
    };
    splice(text, span, "")
}

fn splice(text: &mut String, span: Range<usize>, new: &str) -> Result<(), String> {
    check_size(text.len() - span.len() + new.len())?;
    text.replace_range(span, new);
    Ok(())
}

fn span(text: &str, path: &[String]) -> Result<Range<usize>, String> {
    match path.split_last() {
        Some((last, parents)) => Ok(Slot::find(text, parents, last)?.target.ok_or(ABSENT)?.value),
        None => Ok(text.len() - text.trim_ascii_start().len()..text.trim_ascii_end().len()),
    }
}

/// A member of an object or an item of an array.
struct Child {
    /// Where its key starts, or its value if it has no key.
    start: usize,
    value: Range<usize>,
}

/// Where a path's last step leads within its object or array.
struct Slot {
    in_object: bool,
    /// Just after the opening bracket.
    inside: usize,
    target: Option<Child>,
    /// The entry before the target, or the last one if there is no target.
    previous: Option<Child>,
    can_append: bool,
}

impl Slot {
    fn find(text: &str, parents: &[String], last: &str) -> Result<Self, String> {
        let mut tokens = Tokens::new(text);
        let mut containers = Vec::new();
        for step in parents {
            let mut container = Container::open(&mut tokens, step)?;
            container.seek(&mut tokens).ok_or(ABSENT)?;
            containers.push(container);
        }
        let mut container = Container::open(&mut tokens, last)?;
        let inside = tokens.position();
        let target = container
            .seek(&mut tokens)
            .and_then(|key| child(&mut tokens, key));
        let slot = Self {
            in_object: container.is_object,
            inside,
            previous: container.passed.take(),
            can_append: container.is_object
                || last == "-"
                || container.index == Some(container.count),
            target,
        };
        if slot.target.is_some() {
            containers.push(container);
        }
        // Parsers disagree on which of two equal keys counts, so an edit of either might not.
        if containers
            .iter_mut()
            .rev()
            .any(|container| container.seek(&mut tokens).is_some())
        {
            return Err("the payload has a key on that path twice".into());
        }
        Ok(slot)
    }
}

/// An object or array that is being searched for one step.
struct Container<'a> {
    step: &'a str,
    index: Option<usize>,
    is_object: bool,
    count: usize,
    passed: Option<Child>,
}

impl<'a> Container<'a> {
    fn open(tokens: &mut Tokens, step: &'a str) -> Result<Self, String> {
        let opener = tokens.next().filter(|token| matches!(*token, "{" | "["));
        Ok(Self {
            step,
            index: step
                .parse()
                .ok()
                .filter(|index: &usize| index.to_string() == step),
            is_object: opener.ok_or(ABSENT)? == "{",
            count: 0,
            passed: None,
        })
    }

    /// Stops before the next value that the step names and gives its key's start, if it has a key.
    /// Where there is no such value, passes the closing bracket.
    fn seek(&mut self, tokens: &mut Tokens) -> Option<Option<usize>> {
        loop {
            let (key, is_named) = if self.is_object {
                let key = tokens.next()?;
                (
                    Some(Tokens::position(tokens) - key.len()),
                    unescape(string_content(key)?) == self.step,
                )
            } else {
                (
                    None,
                    self.index == Some(self.count) && tokens.clone().next() != Some("]"),
                )
            };
            if is_named {
                self.count += 1;
                return Some(key);
            }
            self.passed = Some(child(tokens, key)?);
            self.count += 1;
        }
    }
}

fn child(tokens: &mut Tokens, key: Option<usize>) -> Option<Child> {
    let length = tokens.next_value()?.len();
    let end = Tokens::position(tokens);
    let value = end - length..end;
    Some(Child {
        start: key.unwrap_or(value.start),
        value,
    })
}
