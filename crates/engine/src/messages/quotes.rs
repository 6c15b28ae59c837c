//! Finding the values at `mask` pointers in text that people typed, whichever message they are from.
//!
//! The index has two terms for such a value: its first word, and all of its words. So any number of texts cost
//! two queries: one for their words, and one for the phrases where a value may start. No message is opened.

use std::{collections::HashSet, iter::from_fn, ops::Range};

use nixie_letters::{MASKED, Mask, is_unspaced};
use sqlx::{PgConnection, query_scalar};

use super::index::{self, Term};
use crate::{
    Result,
    foundation::{database::column, keys},
};

/// A longer value is indexed in pieces.
const MAX_WORDS: usize = 8;
/// A shorter value occurs by chance.
const MIN_BYTES: usize = 4;
/// For one message.
const MAX_PHRASES: usize = 1024;

struct Word {
    span: Range<usize>,
    lower: String,
}

fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut position = 0;
    from_fn(move || {
        let start = position + text[position..].find(char::is_alphanumeric)?;
        let rest = &text[start..];
        let length = rest.find(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter));
        position = start + length.unwrap_or(rest.len()).max(rest.ceil_char_boundary(1));
        Some(Word {
            span: start..position,
            lower: text[start..position].to_lowercase(),
        })
    })
}

fn joined(phrase: &[Word]) -> String {
    column(phrase, |word| word.lower.as_str()).join(" ")
}

/// The terms by which quotes of a message's values are known.
pub fn terms_of(mask: &Mask) -> Vec<Term> {
    let mut terms = vec![];
    for value in mask.configured_values() {
        let room = MAX_PHRASES.saturating_sub(terms.len() / 2);
        let words = Vec::from_iter(words(value).take(room * MAX_WORDS));
        // The last piece overlaps the one before it, so that none is short.
        let last = &words[words.len().saturating_sub(MAX_WORDS)..];
        for piece in words.chunks_exact(MAX_WORDS).chain([last]) {
            let phrase = joined(piece);
            if phrase.len() >= MIN_BYTES && !MASKED.contains(&phrase) {
                terms.push(index::secret_start_term(&piece[0].lower));
                terms.push(index::secret_term(&phrase));
            }
        }
    }
    terms
}

/// Masks what the texts quote of any message in these queues, or in all.
pub async fn hide(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
    texts: Vec<&mut String>,
) -> Result<()> {
    // Such a process can open no text either.
    if keys::unlocked().is_err() {
        return Ok(());
    }
    let mut starts = HashSet::new();
    for text in &texts {
        starts.extend(words(text).map(|word| index::secret_start_term(&word.lower)));
    }
    // In any queue, or a word that is common in another would be checked message by message.
    let starts = indexed(db, None, starts).await?;
    let phrases = column(&texts, |text| phrases_from(&starts, text));
    let terms = HashSet::from_iter(phrases.iter().flatten().map(|(_, term)| *term));
    let secrets = indexed(db, queues, terms).await?;

    for (text, phrases) in texts.into_iter().zip(phrases) {
        let (mut masked, mut position) = (String::new(), 0);
        for (span, _) in phrases.iter().filter(|(_, term)| secrets.contains(term)) {
            if span.start >= position {
                masked.extend([&text[position..span.start], MASKED]);
            }
            position = position.max(span.end);
        }
        text.replace_range(..position, &masked);
    }
    Ok(())
}

/// The text's phrases that begin with one of these first words, in order, each with its term.
fn phrases_from(starts: &HashSet<Term>, text: &str) -> Vec<(Range<usize>, Term)> {
    let (words, mut phrases) = (Vec::from_iter(words(text)), vec![]);
    for (first, word) in words.iter().enumerate() {
        if starts.contains(&index::secret_start_term(&word.lower)) {
            for end in first + 1..=words.len().min(first + MAX_WORDS) {
                let span = word.span.start..words[end - 1].span.end;
                phrases.push((span, index::secret_term(&joined(&words[first..end]))));
            }
        }
    }
    phrases
}

/// Those of the terms that some message has.
async fn indexed(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
    terms: HashSet<Term>,
) -> Result<HashSet<Term>> {
    if terms.is_empty() {
        return Ok(terms);
    }
    let terms = Vec::from_iter(terms);
    let sets = column(&terms, |term| index::term_set(&[*term]));
    let places = query_scalar!(
        r#"SELECT place AS "place!" FROM messages_with($1, NULL, $2, 1)"#,
        &sets,
        queues,
    );
    let places = places.fetch_all(db).await?.into_iter();
    Ok(places.map(|place| terms[place as usize - 1]).collect())
}
