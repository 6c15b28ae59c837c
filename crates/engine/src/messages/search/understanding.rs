//! Telling a pasted list of keys from words, and one key from a search.

use std::collections::HashSet;

use nixie_domain::{
    Action, Actor, Filter, MAX_SEARCH_KEYS, Paging, ParsedSearch, SearchQuery, Selection, Subject,
};
use sqlx::PgConnection;

use super::{
    Search,
    message_filter::{check_key_count, parse},
    store,
    terms::{key_term, term_hashes},
};
use crate::{Result, foundation::access::Scope};

impl Search {
    /// Words become a list if two of them are known keys, or if all look like keys and no message has them all.
    pub async fn understand(&self, actor: &Actor, typed: &str) -> Result<ParsedSearch> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await?;
        let search = parse(typed)?;
        let find = async |q: String| {
            let selection = Selection {
                q: Some(q),
                ..Selection::default()
            };
            self.messages(actor, &selection, &Paging::new(2, None))
                .await
        };
        let looks_like_key = |word: &&str| word.contains(|c: char| c.is_numeric() || c == '@');
        let mut listed = distinct(search.listed());
        check_key_count(listed.iter().copied().filter(looks_like_key).count())?;
        // So many words are a pasted error, and no list.
        if listed.len() > MAX_SEARCH_KEYS {
            listed.clear();
        }
        let known = listed.len()
            - unknown(&mut *self.db.read().await?, &scope, &listed)
                .await?
                .len();
        let is_list = known > 1
            || listed.len() > 1
                && listed.iter().all(looks_like_key)
                && find(typed.into()).await?.items.is_empty();

        let mut as_keys = SearchQuery {
            words: vec![],
            filters: search.filters.clone(),
        };
        as_keys
            .filters
            .extend(listed.iter().map(|&key| (Filter::Key, key.into())));
        let only = match as_keys.filters.len() == 1 && known == 1 {
            true => <[_; 1]>::try_from(find(as_keys.to_string()).await?.items).ok(),
            false => None,
        };
        let (q, search) = if is_list {
            (as_keys.to_string(), &as_keys)
        } else {
            (typed.trim().into(), &search)
        };
        let keys = distinct(search.values(Filter::Key).collect());
        check_key_count(keys.len())?;
        Ok(ParsedSearch {
            q,
            not_found: unknown(&mut *self.db.read().await?, &scope, &keys).await?,
            only: only.map(|[message]| message.id),
        })
    }
}

fn distinct(mut keys: Vec<&str>) -> Vec<&str> {
    let mut seen = HashSet::new();
    keys.retain(|key| seen.insert(key.to_lowercase()));
    keys
}

async fn unknown(db: &mut PgConnection, scope: &Scope, keys: &[&str]) -> Result<Vec<String>> {
    let terms: Vec<_> = keys.iter().map(|key| key_term(key)).collect();

    store::unknown_keys(db, scope, keys, &term_hashes(&terms)).await
}
