//! Undoes what an editor and a browser do to a text: new indentation, and CRLF for each line end.

use std::collections::HashMap;

use super::MAX_RESULT_BYTES;
use crate::json::Json;

/// The tokens of `after` with the whitespace of `before`. `None` if that is too large to send.
pub fn in_spacing_of(before: Json, after: Json) -> Option<String> {
    let [old, new] = [before, after].map(spaced_tokens);
    let mut usual = HashMap::new();
    for token in &old {
        usual
            .entry((token.gap, Some(token.depth)))
            .or_insert(token.space);
        usual.entry((token.gap, None)).or_insert(token.space);
    }
    let mut text = String::new();
    for (token, counterpart) in with_counterparts(&old, &new, |token| token.text) {
        let (gap, depth) = (token.gap, Some(token.depth));
        let own = counterpart.filter(|old| (old.gap, Some(old.depth)) == (gap, depth));
        let space = own.map(|old| old.space).or_else(|| {
            // An object with one member has no comma to copy from, but does show how members are
            // indented.
            let opening = (gap == Gap::AfterComma).then_some((Gap::AfterOpener, depth));
            let indent = opening
                .and_then(|it| usual.get(&it))
                .filter(|it| it.contains('\n'));
            (usual
                .get(&(gap, depth))
                .or(indent)
                .or(usual.get(&(gap, None))))
            .copied()
        });
        text.extend([space.unwrap_or_default(), token.text]);
        if text.len() > MAX_RESULT_BYTES.max(before.raw().len()) {
            return None;
        }
    }
    Some(text)
}

/// `after` with the line ends of `before`. A changed text that no browser sent keeps its own.
pub fn in_line_ends_of(before: &str, after: &str) -> String {
    let [old, mut new] = [before, after].map(lines);
    let is_from_browser = new.iter().all(|line| matches!(line.end, "\r\n" | ""));
    // A text area drops the line end that it starts with.
    let start = &old[..old
        .len()
        .min(1 + old.iter().take_while(|it| it.text.is_empty()).count())];
    if start.len() > 1 && texts(&start[1..]).eq(texts(&new).take(start.len() - 1)) {
        new.insert(0, old[0]);
    }
    if texts(&old).eq(texts(&new)) {
        return before.into();
    }
    if !is_from_browser {
        return after.into();
    }
    let usual = if old.len() > 1 { old[0].end } else { "\n" };
    let mut text = String::new();
    for (line, counterpart) in with_counterparts(&old, &new, |line| line.text) {
        text.push_str(line.text);
        let own = counterpart.map(|old| old.end).filter(|end| !end.is_empty());
        text.push_str(match own.unwrap_or(usual) {
            _ if line.end.is_empty() => "",
            // The two would read as one line end.
            "\n" if text.ends_with('\r') => "\r",
            end => end,
        });
    }
    text
}

/// Pairs each new part with the old one that it replaces. Between the first change and the last,
/// that is only known if no part was added or removed.
fn with_counterparts<'a, T>(
    old: &'a [T],
    new: &'a [T],
    text: impl Fn(&T) -> &str,
) -> impl Iterator<Item = (&'a T, Option<&'a T>)> {
    let is_same = |(old, new): &(&T, &T)| text(old) == text(new);
    let head = old.iter().zip(new).take_while(is_same).count();
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = backwards.take_while(is_same).count();
    new.iter().enumerate().map(move |(index, part)| {
        let counterpart = match new.len() - index {
            left if left <= tail => old.get(old.len() - left),
            _ if index < head || old.len() == new.len() => old.get(index),
            _ => None,
        };
        (part, counterpart)
    })
}

/// A JSON token, comma or colon, and the whitespace before it.
struct SpacedToken<'a> {
    space: &'a str,
    text: &'a str,
    gap: Gap,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gap {
    Start,
    Empty,
    AfterOpener,
    BeforeCloser,
    BeforeComma,
    AfterComma,
    BeforeColon,
    AfterColon,
}

fn spaced_tokens(json: Json<'_>) -> Vec<SpacedToken<'_>> {
    let (mut tokens, mut rest) = (json.tokens(), json.raw());
    let (mut all, mut previous, mut depth) = (Vec::new(), "", 0);
    loop {
        let (space, ahead) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let separator = ahead.get(..1).filter(|first| matches!(*first, "," | ":"));
        let Some(text) = separator.or_else(|| tokens.next()) else {
            return all;
        };
        let gap = match (previous, text) {
            ("{" | "[", "}" | "]") => Gap::Empty,
            ("{" | "[", _) => Gap::AfterOpener,
            (_, "}" | "]") => Gap::BeforeCloser,
            (_, ",") => Gap::BeforeComma,
            (",", _) => Gap::AfterComma,
            (_, ":") => Gap::BeforeColon,
            (":", _) => Gap::AfterColon,
            _ => Gap::Start,
        };
        all.push(SpacedToken {
            space,
            text,
            gap,
            depth,
        });
        depth =
            depth + usize::from(matches!(text, "{" | "[")) - usize::from(matches!(text, "}" | "]"));
        (previous, rest) = (text, &ahead[text.len()..]);
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    /// Empty for the last line, and only for that.
    end: &'a str,
}

fn lines(mut rest: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    while let Some(length) = rest.find(['\r', '\n']) {
        let (text, ahead) = rest.split_at(length);
        let end = &ahead[..1 + usize::from(ahead.starts_with("\r\n"))];
        lines.push(Line { text, end });
        rest = &ahead[end.len()..];
    }
    lines.push(Line {
        text: rest,
        end: "",
    });
    lines
}

fn texts<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    lines.iter().map(|line| line.text)
}
