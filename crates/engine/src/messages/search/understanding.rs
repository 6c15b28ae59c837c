//! Reading what is in the search box. What is stored tells a pasted list of keys from words.

use std::collections::HashSet;

use nixie_domain::{
    Actor, Filter, MAX_LINKED_SEARCH_BYTES, MessageId, Problem, SearchQuery, SearchReading,
    Selection, on_its_lines,
};
use sqlx::PgConnection;

use super::{
    Search,
    conditions::word_bytes,
    message_filter::MessageFilter,
    reading::{Reading, first_matches},
    saved::{self, SavedSearch},
};
use crate::{
    Result,
    foundation::{access::Scope, text::storable},
};

/// A URL can be three times as long as its text.
const MAX_FILTER_BYTES: usize = 2500;

impl Search {
    /// Refuses whatever a selection with the reading's `q` would.
    pub async fn understand(&self, actor: &Actor, typed: &str) -> Result<SearchReading> {
        let scope = self.scope_of(actor).await?;
        let typed = on_its_lines(&storable(typed));
        let mut tx = self.db.read().await?;
        let read = Reading::of(&mut tx, &scope, &typed).await?;
        let (mut search, pasted) = (read.search()?, &read.pasted);
        let only = match &pasted.keys[..] {
            [_] if pasted.known == pasted.keys
                && !pasted.has_other_words
                && has_only_words(&read.as_words) =>
            {
                only_match(&mut tx, &scope, &read.with_keys(&pasted.keys)).await?
            }
            _ => None,
        };
        let keys_alone = (!read.is_list && !read.has_key_filter() && !pasted.known.is_empty())
            .then(|| read.with_keys(&pasted.known).to_string());
        let mut ignored = match read.is_list {
            true => pasted.ignored.clone(),
            false => vec![],
        };
        let q = if SearchQuery::parse(&typed).is_ok_and(|as_typed| as_typed == search) {
            typed.trim().into()
        } else {
            // Laid out anew, the words might be taken for a list. One phrase never is.
            if search.words.len() > 1 {
                let words = search.words.iter().flat_map(|word| word.split_whitespace());
                search.words = vec![Vec::from_iter(words).join(" ")];
            }
            search.to_string()
        };

        let without = search.typed_without();
        let (search, ignored_earlier) = saved::expand(&mut tx, &self.keys, search).await?;
        MessageFilter::new(&mut tx, &scope, &Selection::default(), &search).await?;
        ignored.extend(ignored_earlier);
        let mut seen = HashSet::new();
        let keys = search
            .values(Filter::Key)
            .filter(|key| seen.insert(key.to_lowercase()));
        let filters = search
            .filters
            .iter()
            .filter(|(filter, _)| *filter != Filter::Key);
        Ok(SearchReading {
            q,
            keys: keys.map(String::from).collect(),
            filters: filters.map(|(filter, value)| filter.with(value)).collect(),
            words: search.words.clone(),
            without,
            ignored,
            keys_alone,
            only,
        })
    }

    /// The same search, short enough for a URL. The keys and words of a long one are saved, and its filters stay in view.
    pub async fn linkable(&self, actor: &Actor, typed: &str) -> Result<String> {
        self.scope_of(actor).await?;
        if typed.len() <= MAX_LINKED_SEARCH_BYTES {
            return Ok(typed.into());
        }
        let SearchReading {
            keys,
            words,
            filters,
            without,
            ignored,
            ..
        } = self.understand(actor, typed).await?;
        let mut parts = filters;
        parts.extend(without.iter().map(|part| format!("-{part}")));
        if word_bytes(&parts) > MAX_FILTER_BYTES {
            return Err(Problem::invalid(
                "The filters are too long for a link. To leave out many keys, search for them alone, and then put a \
                 minus before the saved: that they become.",
            )
            .into());
        }
        if !keys.is_empty() || !words.is_empty() {
            let search = SavedSearch {
                keys,
                words,
                ignored,
            };
            let reference =
                saved::add(&mut *self.db.pool().acquire().await?, &self.keys, &search).await?;
            parts.insert(0, Filter::Saved.with(&reference));
        }
        Ok(parts.join(" "))
    }
}

fn has_only_words(search: &SearchQuery) -> bool {
    search.filters.is_empty()
        && search.without_filters.is_empty()
        && search.without_words.is_empty()
}

async fn only_match(
    db: &mut PgConnection,
    scope: &Scope,
    search: &SearchQuery,
) -> Result<Option<MessageId>> {
    let found = first_matches(db, scope, search, 2).await?;
    Ok(found.first().copied().filter(|_| found.len() == 1))
}
