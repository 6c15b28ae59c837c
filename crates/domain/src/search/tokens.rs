//! Splits a search into its words and filters.

use super::{Filter, is_dash, is_invisible, mistakes};

pub struct Token<'a> {
    /// The white space before it.
    pub gap: &'a str,
    /// With its minus, if it has one.
    pub typed: &'a str,
    pub is_negated: bool,
    pub content: Content,
}

pub enum Content {
    /// Without its minus. Quotes that are around all of it are taken off.
    Word(String),
    /// Only `key:` can have several values.
    Filter(Filter, Vec<String>),
}

impl Token<'_> {
    pub fn without_minus(&self) -> &str {
        match self.is_negated {
            true => self.typed.trim_start_matches(is_dash),
            false => self.typed,
        }
    }
}

/// The error says what is wrong with a filter. A word cannot be wrong until its neighbours are known.
pub fn split(text: &str) -> Result<Vec<Token<'_>>, String> {
    let (mut tokens, mut rest) = (vec![], text);
    loop {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c));
        if start.is_empty() {
            return Ok(tokens);
        }
        let negated = start
            .strip_prefix(is_dash)
            .filter(|&body| can_be_negated(body));
        let body = negated.unwrap_or(start);
        let (content, after) = match Filter::starting(body) {
            Some((filter, values)) if values.starts_with(|c: char| !c.is_whitespace()) => {
                let (values, after) = values_of(filter, values)?;
                (Content::Filter(filter, values), after)
            }
            _ => word(body),
        };
        tokens.push(Token {
            gap: before(rest, start),
            typed: before(start, after),
            is_negated: negated.is_some(),
            content,
        });
        rest = after;
    }
}

/// A bullet, an arrow and `--force` are text.
fn can_be_negated(body: &str) -> bool {
    let word = body.split(char::is_whitespace).next().unwrap_or_default();
    word.starts_with(is_quote)
        || word.contains(char::is_alphanumeric) && !word.starts_with(|c| is_dash(c) || c == '>')
}

/// The part of `text` that comes before `rest`, which is its end.
fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..text.len() - rest.len()]
}

fn ends_token(rest: &str) -> bool {
    rest.chars().next().is_none_or(char::is_whitespace)
}

fn values_of(filter: Filter, text: &str) -> Result<(Vec<String>, &str), String> {
    let separates = |c: char| filter == Filter::Key && c == ',';
    let (mut values, mut rest) = (vec![], text);
    while !ends_token(rest) {
        let (value, after) = if rest.starts_with(is_quote) {
            unquote(rest)
                .filter(|(_, after)| ends_token(after) || after.starts_with(separates))
                .ok_or_else(|| mistakes::unclosed_value(filter))?
        } else {
            let end = rest.find(|c: char| c.is_whitespace() || separates(c));
            let (value, after) = rest.split_at(end.unwrap_or(rest.len()));
            let value = value.trim_matches(is_invisible);
            if let Some(mistake) = mistakes::in_value(filter, value) {
                return Err(mistake);
            }
            (value.to_owned(), after)
        };
        values.extend((!value.is_empty()).then_some(value));
        rest = after.strip_prefix(separates).unwrap_or(after);
    }
    if values.is_empty() {
        Err(mistakes::no_value(filter))
    } else if before(text, rest).ends_with(separates) && !rest.trim().is_empty() {
        Err("Write key:48113,48114 with no space after a comma.".into())
    } else {
        Ok((values, rest))
    }
}

/// A word ends at white space, except inside quotes that open at its start or as they do in JSON.
fn word(text: &str) -> (Content, &str) {
    if let Some((content, after)) = unquote(text).filter(|(_, after)| ends_token(after)) {
        return (Content::Word(content), after);
    }
    let (mut rest, mut can_open) = (text, true);
    while let Some(next) = rest.chars().next().filter(|c| !c.is_whitespace()) {
        let quote = can_open.then(|| unquote(rest)).flatten();
        rest = quote.map_or(&rest[next.len_utf8()..], |(_, after)| after);
        can_open = ":=([{,".contains(next);
    }
    (Content::Word(before(text, rest).into()), rest)
}

pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

/// A quote inside is doubled.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The content of the quotes that `text` starts with, and what follows them.
pub fn unquote(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.strip_prefix('"') else {
        let (content, after) = text.strip_prefix(is_quote)?.split_once(is_quote)?;
        return Some((content.into(), after));
    };
    let mut content = String::new();
    loop {
        let (piece, after) = rest.split_once('"')?;
        content.push_str(piece);
        let Some(more) = after.strip_prefix('"') else {
            return Some((content, after));
        };
        content.push('"');
        rest = more;
    }
}
