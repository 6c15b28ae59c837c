//! The language of a search. What it says here depends on the text alone, and never on what is stored.

use std::fmt;

use super::{
    Filter, MAX_SEARCH_BYTES, mistakes,
    tokens::{self, Content, Token},
};
use crate::Problem;

/// A sentence has at least this many ordinary words for each one that looks like syntax.
const WORDS_FOR_EACH_DOUBT: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchQuery {
    pub words: Vec<String>,
    /// Each key of a `key:` list has an entry of its own.
    pub filters: Vec<(Filter, String)>,
    pub without_words: Vec<String>,
    pub without_filters: Vec<(Filter, String)>,
}

impl SearchQuery {
    /// A minus before a word always negates it.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let tokens = split(text)?;
        check_words(text, &tokens)?;
        Ok(Self::of(tokens))
    }

    /// Reads what is in the search box, and also gives the text of its words as they were laid out.
    /// In a list or a table, and in a sentence's `exit code -1`, a minus is part of the text.
    pub fn pasted(text: &str) -> Result<(Self, String), Problem> {
        let mut tokens = split(text)?;
        let is_block = text.trim().contains(['\n', '\r', '\t']);
        let is_sentence = tokens.len() > WORDS_FOR_EACH_DOUBT && is_punctuated(text, &tokens);
        let is_word = |token: &Token| matches!(token.content, Content::Word(_));
        let last_word = tokens
            .iter()
            .rposition(|token| is_word(token) && !token.is_negated);
        let has_numbers = text.contains(char::is_numeric);
        // Bullets come on every line, under a heading with a colon, or before something like a key.
        let is_typed_on_lines = !text.contains('\t')
            && !tokens.iter().any(has_stop)
            && tokens.iter().any(|token| !token.is_negated);
        let is_ordinary = |word: &str| {
            word.contains(char::is_lowercase)
                && !word.contains(|c: char| c.is_numeric() || c == '@')
                && !(has_numbers && word.starts_with(char::is_uppercase))
        };
        let mut laid_out = String::new();
        for (index, token) in tokens.iter_mut().enumerate() {
            let is_typed_after = token.gap == " " && last_word.is_none_or(|last| last < index);
            let starts_line = index == 0 || token.gap.contains(['\n', '\r']);
            let is_text = match token.without_minus() {
                word if word.starts_with(char::is_numeric) => is_block || is_sentence,
                word if is_typed_on_lines && starts_line && is_ordinary(word) => false,
                word => is_block && !is_typed_after && Filter::starting(word).is_none(),
            };
            if token.is_negated && is_text {
                (token.is_negated, token.content) = (false, Content::Word(token.typed.into()));
            }
            laid_out.push_str(token.gap);
            laid_out.extend((is_word(token) && !token.is_negated).then_some(token.typed));
        }
        if !is_block || tokens.iter().any(|token| token.is_negated) {
            check_words(text, &tokens)?;
        }
        Ok((Self::of(tokens), laid_out))
    }

    /// The hint to give if no message has the words of a short search, one of which may have been meant as syntax.
    pub fn doubt(text: &str) -> Option<String> {
        let mut words = split(text).ok()?;
        words.retain(|token| matches!(token.content, Content::Word(_)) && !token.is_negated);
        let is_short = words.len() <= WORDS_FOR_EACH_DOUBT;
        let mut doubts = words
            .iter()
            .filter_map(|word| mistakes::in_unmatched_word(word.typed));
        is_short.then(|| doubts.next())?
    }

    fn of(tokens: Vec<Token>) -> Self {
        let mut search = Self::default();
        for token in tokens {
            let (words, filters) = match token.is_negated {
                true => (&mut search.without_words, &mut search.without_filters),
                false => (&mut search.words, &mut search.filters),
            };
            match token.content {
                Content::Word(word) => words.push(word),
                Content::Filter(filter, values) => {
                    filters.extend(values.into_iter().map(|value| (filter, value)));
                }
            }
        }
        search
    }

    pub fn values(&self, wanted: Filter) -> impl Iterator<Item = &str> {
        let filters = self
            .filters
            .iter()
            .filter(move |(filter, _)| *filter == wanted);
        filters.map(|(_, value)| value.as_str())
    }

    /// Whether it names nothing to find, and at most says what to leave out.
    pub fn is_unbounded(&self) -> bool {
        self.words.is_empty() && self.filters.is_empty()
    }

    /// What is negated, as it is typed but without the minus.
    pub fn typed_without(&self) -> Vec<String> {
        let words = self.without_words.iter().map(|word| typed_word(word));
        let mut typed = typed_filters(&self.without_filters);
        typed.extend(words);
        typed
    }
}

impl fmt::Display for SearchQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = typed_filters(&self.filters);
        parts.extend(self.typed_without().iter().map(|part| format!("-{part}")));
        parts.extend(self.words.iter().map(|word| typed_word(word)));
        f.write_str(&parts.join(" "))
    }
}

fn typed_filters(filters: &[(Filter, String)]) -> Vec<String> {
    let lists = filters.chunk_by(|one, next| one.0 == Filter::Key && next.0 == Filter::Key);
    let typed = |list: &[(Filter, String)]| {
        let values = list.iter().map(|(filter, value)| filter.typed_value(value));
        format!("{}:{}", list[0].0, Vec::from_iter(values).join(","))
    };
    lists.map(typed).collect()
}

/// In quotes, unless it would be read as itself wherever it stood.
fn typed_word(word: &str) -> String {
    let is_plain = word.starts_with(char::is_alphanumeric)
        && !word.contains(|c: char| c.is_whitespace() || tokens::is_quote(c))
        && mistakes::in_negated_word(word).is_none();
    match is_plain {
        true => word.into(),
        false => tokens::quoted(word),
    }
}

fn split(text: &str) -> Result<Vec<Token<'_>>, Problem> {
    if text.len() > MAX_SEARCH_BYTES {
        return Err(Problem::invalid(
            "A search is at most 2,000,000 bytes long, and takes at most 10,000 keys. Paste only the keys, or a part at a time.",
        ));
    }
    tokens::split(text).map_err(Problem::Invalid)
}

/// Refuses the first word that looks like syntax, unless the text is a sentence that happens to have a few.
fn check_words(text: &str, tokens: &[Token]) -> Result<(), Problem> {
    let (mut doubts, mut plain) = (vec![], 0);
    for (index, token) in tokens.iter().enumerate() {
        let Content::Word(_) = token.content else {
            continue;
        };
        let next = tokens.get(index + 1).map(|next| &next.content);
        let mistake = match next {
            _ if token.is_negated => mistakes::in_negated_word(token.without_minus()),
            Some(Content::Filter(..)) => mistakes::before_filter(token.typed),
            _ => None,
        };
        if let Some(mistake) = mistake {
            return Err(Problem::Invalid(mistake));
        }
        match mistakes::in_word(token.typed, plain > 0) {
            _ if token.is_negated => {}
            Some(doubt) => doubts.push(doubt),
            None => plain += 1,
        }
    }
    if text.trim() == "*" {
        return Err(Problem::invalid(
            "Search has no wildcards. Leave it empty to list everything.",
        ));
    }
    let is_sentence = plain >= WORDS_FOR_EACH_DOUBT * doubts.len() && is_punctuated(text, tokens);
    match doubts.into_iter().next() {
        Some(doubt) if !is_sentence => Err(Problem::Invalid(doubt)),
        _ => Ok(()),
    }
}

/// Nobody types these into a query, but every error and mail has some.
fn is_punctuated(text: &str, tokens: &[Token]) -> bool {
    text.trim().contains('\n') || tokens.iter().any(has_stop)
}

fn has_stop(token: &Token) -> bool {
    token.typed.ends_with([':', ',', '.', ';', '?', '}', ']'])
}

#[cfg(test)]
mod tests;
