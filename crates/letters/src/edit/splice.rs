//! Finds, adds and removes values in the text of valid JSON, in one pass and touching nothing else.

use std::ops::Range;

use super::check_size;
use crate::json::{Tokens, string_content, unescape};

const ABSENT: &str = "the body has nothing at that path";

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
    let place = Place::find(text, parents, last)?;
    let entry = if place.in_object {
        format!("{}:{value}", serde_json::Value::from(last.as_str()))
    } else {
        value.into()
    };
    let indent = |entry: &Entry| &text[text[..entry.start].trim_ascii_end().len()..entry.start];
    let (at, new) = match (&place.target, &place.previous) {
        (Some(target), _) if place.in_object => return splice(text, target.value.clone(), value),
        (Some(target), _) => (target.start, format!("{entry},{}", indent(target))),
        _ if !place.can_append => return Err("the array has no such position".into()),
        (None, Some(previous)) => (previous.value.end, format!(",{}{entry}", indent(previous))),
        (None, None) => (place.inside, entry),
    };
    splice(text, at..at, &new)
}

pub fn remove(text: &mut String, path: &[String]) -> Result<(), String> {
    let (last, parents) = path
        .split_last()
        .ok_or("the whole body cannot be removed")?;
    let place = Place::find(text, parents, last)?;
    let target = place.target.ok_or(ABSENT)?;
    let end = target.value.end;
    let span = match (
        place.previous,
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
        Some((last, parents)) => Ok(Place::find(text, parents, last)?
            .target
            .ok_or(ABSENT)?
            .value),
        None => Ok(text.len() - text.trim_ascii_start().len()..text.trim_ascii_end().len()),
    }
}

/// A member or an item.
struct Entry {
    /// Of its key, if it has one.
    start: usize,
    value: Range<usize>,
}

/// Where a path's last step leads within its object or array.
struct Place {
    in_object: bool,
    /// Just after the opening bracket.
    inside: usize,
    target: Option<Entry>,
    /// The entry before the target, or the last one if there is no target.
    previous: Option<Entry>,
    can_append: bool,
}

impl Place {
    fn find(text: &str, parents: &[String], last: &str) -> Result<Self, String> {
        let mut tokens = Tokens::new(text);
        let mut levels = Vec::new();
        for step in parents {
            let mut level = Level::open(&mut tokens, step)?;
            level.seek(&mut tokens).ok_or(ABSENT)?;
            levels.push(level);
        }
        let mut level = Level::open(&mut tokens, last)?;
        let inside = tokens.position();
        let target = level
            .seek(&mut tokens)
            .and_then(|key| entry(&mut tokens, key));
        let place = Self {
            in_object: level.is_object,
            inside,
            previous: level.passed.take(),
            can_append: level.is_object || last == "-" || level.index == Some(level.count),
            target,
        };
        if place.target.is_some() {
            levels.push(level);
        }
        // Parsers disagree on which of two equal keys counts, so an edit of either might not.
        if levels
            .iter_mut()
            .rev()
            .any(|level| level.seek(&mut tokens).is_some())
        {
            return Err("the body has a key on that path twice".into());
        }
        Ok(place)
    }
}

/// An object or array that is being searched for one step.
struct Level<'a> {
    step: &'a str,
    index: Option<usize>,
    is_object: bool,
    count: usize,
    passed: Option<Entry>,
}

impl<'a> Level<'a> {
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
            self.passed = Some(entry(tokens, key)?);
            self.count += 1;
        }
    }
}

fn entry(tokens: &mut Tokens, key: Option<usize>) -> Option<Entry> {
    let length = tokens.next_value()?.len();
    let end = Tokens::position(tokens);
    let value = end - length..end;
    Some(Entry {
        start: key.unwrap_or(value.start),
        value,
    })
}
