//! Searching the failures whose message was never parked. They have no index, so only the newest are read.

use std::collections::{HashMap, HashSet};

use futures::TryStreamExt;
use nixie_domain::{SearchReading, UnmatchedFailure};
use nixie_letters::query_terms;
use sqlx::PgConnection;

use super::store;
use crate::{Result, foundation::access::Scope};

const MAX_READ: i64 = 20_000;
const MAX_SHOWN: usize = 100;
/// With more patterns than this, Postgres takes longer to pass over a failure than to send it.
const MAX_PATTERNS: usize = 20;

#[derive(Default)]
pub struct NeverParked {
    /// Newest first.
    pub failures: Vec<UnmatchedFailure>,
    /// The keys that any failure has, shown or not.
    pub keys: HashSet<String>,
    /// Whether there are more failures than were read.
    pub has_older: bool,
}

impl NeverParked {
    /// A failure has no state or fields, so keys are looked for whatever the filters say, and words only if there are none.
    pub async fn search(
        db: &mut PgConnection,
        scope: &Scope,
        reading: &SearchReading,
    ) -> Result<Self> {
        let has_filters = !reading.filters.is_empty() || !reading.without.is_empty();
        let texts = match reading.keys.is_empty() {
            true if has_filters => vec![],
            true => vec![reading.words.join(" ")],
            false => reading.keys.clone(),
        };
        let wanted = Wanted::new(&texts);
        let mut found = Self::default();
        if wanted.0.is_empty() {
            return Ok(found);
        }
        let unread = store::newest_beyond(db, scope, MAX_READ).await?;
        found.has_older = unread.is_some();
        let patterns = (texts.len() <= MAX_PATTERNS)
            .then(|| Vec::from_iter(texts.iter().map(|text| pattern(text))));
        let mut failures = store::failures(db, scope, unread.unwrap_or(0), patterns.as_deref());
        while let Some((text, failure)) = failures.try_next().await? {
            let places = wanted.places_in(&text);
            if !places.is_empty() && found.failures.len() < MAX_SHOWN {
                found.failures.push(failure);
            }
            found.keys.extend(
                places
                    .into_iter()
                    .filter_map(|place| reading.keys.get(place).cloned()),
            );
            if found.failures.len() == MAX_SHOWN && found.keys.len() == reading.keys.len() {
                break;
            }
        }
        Ok(found)
    }
}

/// A `LIKE` pattern that every failure with this text matches, in any locale.
fn pattern(text: &str) -> String {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    let longest = runs.max_by_key(|run| run.len()).unwrap_or_default();
    format!("%{}%", longest.to_ascii_lowercase())
}

/// The place and the terms of each text, filed under its rarest term, because 10,000 keys can share the others.
struct Wanted(HashMap<String, Vec<(usize, Vec<String>)>>);

impl Wanted {
    fn new(texts: &[String]) -> Self {
        let all = Vec::from_iter(texts.iter().map(|text| query_terms(text)));
        let mut uses = HashMap::<&String, usize>::new();
        for term in all.iter().flatten() {
            *uses.entry(term).or_default() += 1;
        }
        let mut filed = HashMap::<_, Vec<_>>::new();
        for (place, terms) in all.iter().enumerate() {
            if let Some(rarest) = terms.iter().min_by_key(|&term| uses[term]) {
                filed
                    .entry(rarest.clone())
                    .or_default()
                    .push((place, terms.clone()));
            }
        }
        Self(filed)
    }

    fn places_in(&self, text: &str) -> Vec<usize> {
        let own = HashSet::<String>::from_iter(query_terms(text));
        let likely = own.iter().filter_map(|term| self.0.get(term)).flatten();
        let found = likely.filter(|(_, terms)| terms.iter().all(|term| own.contains(term)));
        found.map(|(place, _)| *place).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_has_a_key_only_if_it_has_all_of_it() {
        let wanted = Wanted::new(&["ORD-2026-7", "ORD-2026-8", "4811", "?"].map(String::from));
        assert_eq!(
            wanted.places_in(r#"{"ref":"ord-2026-8","n":7,"id":48113}"#),
            [1]
        );
    }
}
