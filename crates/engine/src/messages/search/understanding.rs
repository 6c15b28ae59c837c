//! Reading what is in the search box. What is stored tells a pasted list of keys from words.

use std::collections::HashSet;

use nixie_domain::{
    Actor, Filter, ListOrWords, MAX_LINKED_SEARCH_BYTES, MessageId, Paste, PastedKeys, Problem,
    SearchQuery, SearchReading, Selection, on_its_lines,
};
use sqlx::PgConnection;

use super::{
    Search,
    conditions::{MAX_WORD_BYTES, check_key_count, word_bytes},
    keys::stored_keys,
    message_filter::MessageFilter,
    saved::{self, SavedSearch},
    scan_plan,
};
use crate::{
    Result,
    foundation::{access::Scope, text::storable},
};

/// Each costs two lookups. This leaves room for the other columns beside the most keys.
const MAX_CANDIDATES: usize = 200_000;
/// A URL can be three times as long as its text.
const MAX_FILTER_BYTES: usize = 2500;

impl Search {
    /// Refuses whatever a selection with the reading's `q` would.
    pub async fn understand(&self, actor: &Actor, typed: &str) -> Result<SearchReading> {
        let scope = self.scope_of(actor).await?;
        let typed = on_its_lines(&storable(typed));
        let (mut search, paste) = parse(typed.clone()).await?;
        let mut tx = self.db.read().await?;
        let pasted = keys_in(&mut tx, &scope, &paste).await?;

        // Beside a list, a word narrows the search, and would widen it as a key.
        let has_list = search
            .filters
            .iter()
            .any(|(filter, _)| matches!(filter, Filter::Key | Filter::Saved));
        let is_list = match pasted.reading {
            ListOrWords::List => true,
            ListOrWords::ListUnlessOneMessageHasAll if !has_list => {
                !one_has_all(&mut tx, &scope, &search.words).await?
            }
            _ => false,
        };
        let only = match &pasted.keys[..] {
            [_] if pasted.known == pasted.keys
                && !pasted.has_other_words
                && has_only_words(&search) =>
            {
                only_match(&mut tx, &scope, &with_keys(&search, &pasted.keys)).await?
            }
            _ => None,
        };
        let keys_alone = (!is_list && !has_list && !pasted.known.is_empty())
            .then(|| with_keys(&search, &pasted.known).to_string());
        let mut ignored = vec![];
        if is_list {
            check_key_count(pasted.keys.len())?;
            (search, ignored) = (with_keys(&search, &pasted.keys), pasted.ignored);
        }
        let q = match SearchQuery::parse(&typed).is_ok_and(|as_typed| as_typed == search) {
            true => typed.trim().into(),
            false => search.to_string(),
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

/// The longest paste takes a second, which is too long for the runtime's own threads.
async fn parse(typed: String) -> Result<(SearchQuery, Paste), Problem> {
    let parsing = tokio::task::spawn_blocking(move || {
        SearchQuery::pasted(&typed).map(|(search, text)| (search, Paste::new(&text)))
    });
    parsing.await.expect("parsing does not panic")
}

async fn keys_in(db: &mut PgConnection, scope: &Scope, paste: &Paste) -> Result<PastedKeys> {
    let candidates = paste.candidates();
    if candidates.len() > MAX_CANDIDATES {
        let why = "That is too much to look through. A search takes at most 10,000 keys, so paste only their column.";
        return Err(Problem::invalid(why).into());
    }
    let stored = stored_keys(db, scope, &candidates).await?;
    Ok(paste.read(&stored)?)
}

fn has_only_words(search: &SearchQuery) -> bool {
    search.filters.is_empty()
        && search.without_filters.is_empty()
        && search.without_words.is_empty()
}

/// The search with these keys in place of its words.
fn with_keys(search: &SearchQuery, keys: &[String]) -> SearchQuery {
    let mut search = search.clone();
    search.words.clear();
    search
        .filters
        .extend(keys.iter().map(|key| (Filter::Key, key.clone())));
    search
}

async fn one_has_all(db: &mut PgConnection, scope: &Scope, words: &[String]) -> Result<bool> {
    if word_bytes(words) > MAX_WORD_BYTES {
        return Ok(false);
    }
    let search = SearchQuery {
        words: words.to_vec(),
        ..SearchQuery::default()
    };
    Ok(!first_matches(db, scope, &search, 1).await?.is_empty())
}

async fn only_match(
    db: &mut PgConnection,
    scope: &Scope,
    search: &SearchQuery,
) -> Result<Option<MessageId>> {
    let found = first_matches(db, scope, search, 2).await?;
    Ok(found.first().copied().filter(|_| found.len() == 1))
}

async fn first_matches(
    db: &mut PgConnection,
    scope: &Scope,
    search: &SearchQuery,
    rows: i64,
) -> Result<Vec<MessageId>> {
    let filter = MessageFilter::new(db, scope, &Selection::default(), search).await?;
    let found = scan_plan::matching_ids(db, &filter, true, None, rows).await?;
    Ok(found.into_iter().map(|(id, _)| MessageId(id)).collect())
}
