//! Searching the failures whose message was never parked. They have no index, so only the newest are read.

use std::collections::{HashMap, HashSet};

use futures::TryStreamExt;
use nixie_domain::{SearchReading, UnmatchedFailure};
use nixie_letters::{query_terms, text_terms};
use sqlx::PgConnection;

use super::store;
use crate::{Result, classes::failures, foundation::access::Scope};

const MAX_READ: i64 = 20_000;
const MAX_SHOWN: usize = 100;
/// With more texts than this, looking for each in a failure takes longer than splitting that into words.
const MAX_PARTS: usize = 20;
/// How many failures are masked at a time.
const BATCH: usize = 200;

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
        let parts = (texts.len() <= MAX_PARTS)
            .then(|| Vec::from_iter(texts.iter().map(|text| sure_part(text))));
        let (mut likely, mut stored) = (vec![], store::failures(db, scope, unread.unwrap_or(0)));
        while let Some((id, text)) = stored.try_next().await? {
            let is_likely = match &parts {
                Some(parts) => {
                    let lower = text.to_ascii_lowercase();
                    parts.iter().any(|part| lower.contains(part.as_str()))
                }
                None => !wanted.places_in(&text).is_empty(),
            };
            likely.extend(is_likely.then_some(id));
        }
        drop(stored);

        // Only the text that is shown decides, so that no search confirms what is masked.
        for ids in likely.chunks(BATCH) {
            for (_, failure) in
                failures::unmatched(db, None, scope, None, BATCH as i64, Some(ids)).await?
            {
                let places = wanted.places_in(&text_of(&failure));
                if !places.is_empty() && found.failures.len() < MAX_SHOWN {
                    found.failures.push(failure);
                }
                let keys = places
                    .into_iter()
                    .filter_map(|place| reading.keys.get(place));
                found.keys.extend(keys.cloned());
            }
            if found.failures.len() == MAX_SHOWN && found.keys.len() == reading.keys.len() {
                break;
            }
        }
        Ok(found)
    }
}

fn text_of(failure: &UnmatchedFailure) -> String {
    let said = [&failure.error_type, &failure.error_text, &failure.context]
        .map(|text| text.as_deref().unwrap_or_default());
    format!("{} {}", failure.message_id, said.join(" "))
}

/// What every failure with this text has, in lower case.
fn sure_part(text: &str) -> String {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    let longest = runs.max_by_key(|run| run.len()).unwrap_or_default();
    longest.to_ascii_lowercase()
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
        let own = HashSet::<String>::from_iter(text_terms(text));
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
