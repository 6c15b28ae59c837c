//! Finding the values at `mask` pointers in text that people typed, whichever message they are from.
//!
//! The index has two terms for such a value: its first word, and all of its words. So a text costs one lookup for
//! each word, and more only where a value may start. No message is opened.

use std::{collections::HashSet, ops::Range};

use nixie_letters::{MASKED, Mask};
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
    let parts = text.split(|letter: char| !letter.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).map(move |part| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Word {
            span: start..start + part.len(),
            lower: part.to_lowercase(),
        }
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

/// Masks what the text quotes of any message in these queues, or in all.
pub async fn hide(db: &mut PgConnection, queues: Option<&[i32]>, text: &mut String) -> Result<()> {
    // Such a process can open no text either.
    if keys::unlocked().is_err() {
        return Ok(());
    }
    let words = Vec::from_iter(words(text));
    let starts = column(&words, |word| index::secret_start_term(&word.lower));
    let known = indexed(db, queues, starts.clone()).await?;
    let mut phrases = vec![];
    for (first, start) in starts.iter().enumerate() {
        if known.contains(start) {
            for end in first + 1..=words.len().min(first + MAX_WORDS) {
                let span = words[first].span.start..words[end - 1].span.end;
                phrases.push((span, index::secret_term(&joined(&words[first..end]))));
            }
        }
    }
    let known = indexed(db, queues, column(&phrases, |(_, term)| *term)).await?;
    phrases.retain(|(_, term)| known.contains(term));

    let (mut masked, mut position) = (String::new(), 0);
    for (span, _) in phrases {
        if span.start >= position {
            masked.extend([&text[position..span.start], MASKED]);
        }
        position = position.max(span.end);
    }
    text.replace_range(..position, &masked);
    Ok(())
}

/// Those of the terms that some message has.
async fn indexed(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
    mut terms: Vec<Term>,
) -> Result<HashSet<Term>> {
    if terms.is_empty() {
        return Ok(HashSet::new());
    }
    terms.sort_unstable();
    terms.dedup();
    let sets = column(&terms, |term| index::term_set(&[*term]));
    let places = query_scalar!(
        r#"SELECT place AS "place!" FROM messages_with($1, NULL, $2, 1)"#,
        &sets,
        queues,
    );
    let places = places.fetch_all(db).await?.into_iter();
    Ok(places.map(|place| terms[place as usize - 1]).collect())
}
