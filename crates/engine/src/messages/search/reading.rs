//! Whether a text is words or a pasted list of keys, which only what is stored can tell.

use std::collections::HashSet;

use nixie_domain::{
    Filter, ListOrWords, MessageId, Paste, PastedKeys, Problem, SearchQuery, Selection,
};
use sqlx::PgConnection;

use super::{
    conditions::{MAX_WORD_BYTES, check_key_count, word_bytes},
    keys::stored_keys,
    message_filter::MessageFilter,
    scan_plan,
};
use crate::{
    Result,
    foundation::{access::Scope, queues},
};

/// Each costs two lookups. This leaves room for the other columns beside the most keys.
const MAX_CANDIDATES: usize = 200_000;

/// A text as the search box reads it.
pub(super) struct Reading {
    pub as_words: SearchQuery,
    pub pasted: PastedKeys,
    pub is_list: bool,
}

impl Reading {
    pub async fn of(db: &mut PgConnection, scope: &Scope, typed: &str) -> Result<Self> {
        let (as_words, paste) = parse(typed.into()).await?;
        let pasted = keys_in(db, scope, &paste).await?;
        let mut read = Self {
            as_words,
            pasted,
            is_list: false,
        };
        read.is_list = match read.pasted.reading {
            ListOrWords::List => true,
            // Beside a list, a word narrows the search, and would widen it as a key.
            ListOrWords::ListUnlessOneMessageHasAll if !read.has_key_filter() => {
                !one_has_all(db, scope, &read.as_words.words).await?
            }
            _ => false,
        };
        // `attempts:10` has the shape of a key.
        let may_be_syntax = !read.is_list
            || read.pasted.known.is_empty()
                && matches!(&read.pasted.keys[..], [key] if key.contains(':'));
        if may_be_syntax
            && let Some(hint) = SearchQuery::doubt(typed)
            && !one_has_all(db, scope, &read.as_words.words).await?
        {
            return Err(Problem::Invalid(format!("No message has that text. {hint}")).into());
        }
        Ok(read)
    }

    pub fn search(&self) -> Result<SearchQuery, Problem> {
        if !self.is_list {
            return Ok(self.as_words.clone());
        }
        check_key_count(self.pasted.keys.len())?;
        Ok(self.with_keys(&self.pasted.keys))
    }

    pub fn has_key_filter(&self) -> bool {
        let mut filters = self.as_words.filters.iter();
        filters.any(|(filter, _)| matches!(filter, Filter::Key | Filter::Saved))
    }

    /// The search with these keys in place of its words.
    pub fn with_keys(&self, keys: &[String]) -> SearchQuery {
        let mut search = self.as_words.clone();
        search.words.clear();
        search
            .filters
            .extend(keys.iter().map(|key| (Filter::Key, key.clone())));
        search
    }
}

/// For a list, a count or an export. Values with only spaces between them stay words if one message has them all.
pub(super) async fn to_show(
    db: &mut PgConnection,
    scope: &Scope,
    typed: &str,
) -> Result<SearchQuery> {
    let read = Reading::of(db, scope, typed).await?;
    let words = &read.as_words.words;
    let is_laid_out = typed.trim().contains(['\n', '\r', '\t'])
        || words.iter().any(|word| word.contains([',', ';']));
    if read.pasted.reading == ListOrWords::List
        && !is_laid_out
        && one_has_all(db, scope, words).await?
    {
        return Ok(read.as_words);
    }
    Ok(read.search()?)
}

/// For an action, which never guesses: the text must mean to the search box what it says.
pub(super) async fn to_change(
    db: &mut PgConnection,
    scope: &Scope,
    typed: &str,
) -> Result<SearchQuery> {
    let written = SearchQuery::parse(typed)?;
    let read = Reading::of(db, scope, typed).await?;
    // One key that nothing has finds nothing either way.
    let is_moot = written.words.len() == 1
        && written.words == read.pasted.keys
        && read.pasted.known.is_empty();
    if written != read.as_words || read.is_list && !is_moot {
        let why = "That looks like pasted text, and an action does not guess what it means. Write keys as \
                   key:48113,48114, or put all the words in one pair of quotes.";
        return Err(Problem::invalid(why).into());
    }
    Ok(written)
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
    let stored = match candidates.is_empty() {
        true => HashSet::new(),
        false => stored_keys(db, scope, &candidates).await?,
    };
    let pointers = match paste.is_table() {
        true => queues::key_pointers(db, scope.ids()).await?,
        false => vec![],
    };
    Ok(paste.read(&stored, &pointers)?)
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

pub(super) async fn first_matches(
    db: &mut PgConnection,
    scope: &Scope,
    search: &SearchQuery,
    rows: i64,
) -> Result<Vec<MessageId>> {
    let filter = MessageFilter::new(db, scope, &Selection::default(), search).await?;
    let found = scan_plan::matching_ids(db, &filter, true, None, rows).await?;
    Ok(found.into_iter().map(|(id, _)| MessageId(id)).collect())
}
