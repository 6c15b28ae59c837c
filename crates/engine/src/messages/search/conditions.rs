//! What each word and filter of a search adds to a [`MessageFilter`].

use nixie_domain::{Age, Filter, MAX_SEARCH_KEYS, MessageState, Problem, SearchQuery, number};
use sqlx::PgConnection;

use super::{
    message_filter::{MessageFilter, narrow},
    terms::{group_term, key_terms, term_hashes, term_set, word_terms},
};
use crate::{
    Error, Result,
    foundation::{access::Scope, queues},
};

pub const MAX_WORD_BYTES: usize = 40_000;
/// Each is checked message by message, or takes a query.
const MAX_OTHER_CONDITIONS: usize = 250;
const QUEUES_OFFERED: usize = 10;

pub fn check_key_count(keys: usize) -> Result<(), Problem> {
    let too_many = || {
        Problem::Invalid(format!(
            "A search takes at most 10,000 keys, and this has {}. Search for a part at a time.",
            number(keys as i64)
        ))
    };
    (keys <= MAX_SEARCH_KEYS).then_some(()).ok_or_else(too_many)
}

pub fn word_bytes(words: &[String]) -> usize {
    words.iter().map(|word| word.len() + 1).sum()
}

fn check_size(search: &SearchQuery) -> Result<(), Problem> {
    let filters = search.filters.iter().chain(&search.without_filters);
    let keys = filters.filter(|(filter, _)| *filter == Filter::Key).count();
    check_key_count(keys)?;
    let others = search.filters.len() + search.without_filters.len() - keys;
    if word_bytes(&search.words) + word_bytes(&search.without_words) > MAX_WORD_BYTES {
        Err(Problem::invalid(
            "The words of a search take at most 40,000 bytes. Search for a part of the text.",
        ))
    } else if others + search.without_words.len() > MAX_OTHER_CONDITIONS {
        Err(Problem::invalid(
            "A search takes at most 250 filters and negated words. Leave out many keys with -key:48113,48114.",
        ))
    } else {
        Ok(())
    }
}

fn push<T>(list: &mut Option<Vec<T>>, item: T) {
    list.get_or_insert_default().push(item);
}

impl MessageFilter {
    /// Gives false if nothing can match.
    pub(super) async fn take_search(
        &mut self,
        db: &mut PgConnection,
        scope: &Scope,
        search: &SearchQuery,
    ) -> Result<bool> {
        check_size(search)?;
        let mut can_match = self.take_words(&search.words);
        for (filter, value) in &search.filters {
            can_match &= self.take_filter(db, scope, *filter, value).await?;
        }
        for word in &search.without_words {
            let no_word =
                || Problem::Invalid(format!("There is no word to leave out in “-{word}”."));
            push(
                &mut self.without_words,
                word_terms(word).ok_or_else(no_word)?,
            );
            push(&mut self.without_sqs_ids, word.to_lowercase());
        }
        for (filter, value) in &search.without_filters {
            self.take_negated_filter(db, scope, *filter, value).await?;
        }
        Ok(can_match)
    }

    /// Text with no word in it finds nothing, rather than everything.
    fn take_words(&mut self, words: &[String]) -> bool {
        let text = words.join(" ");
        let terms = nixie_letters::query_terms(&text);
        if !terms.is_empty() {
            (self.words, self.sent_as) = (Some(term_hashes(&terms)), Some(text.to_lowercase()));
        }
        words.is_empty() || !terms.is_empty()
    }

    async fn take_filter(
        &mut self,
        db: &mut PgConnection,
        scope: &Scope,
        filter: Filter,
        value: &str,
    ) -> Result<bool> {
        match filter {
            Filter::Queue => return Ok(narrow(&mut self.queue, queue_id(db, scope, value).await?)),
            Filter::State => return Ok(narrow(&mut self.state, MessageState::named(value)?)),
            Filter::Key => {
                self.keys.get_or_insert_default().extend(key_terms(value));
                push(&mut self.sqs_ids, value.to_lowercase());
            }
            Filter::Group => {
                self.sent_as = None;
                self.words
                    .get_or_insert_default()
                    .extend(term_hashes(&[group_term(value)]));
            }
            Filter::Age => self.take_age(Age::parse(value)?),
            Filter::Version | Filter::Source | Filter::Kind | Filter::Field => {
                push(&mut self.facets, facet(filter, value)?)
            }
            Filter::Has => push(&mut self.has, facet(filter, value)?),
            Filter::Lacks => push(&mut self.lacks, facet(filter, value)?),
            Filter::Saved => unreachable!("a saved search is expanded first"),
        }
        Ok(true)
    }

    async fn take_negated_filter(
        &mut self,
        db: &mut PgConnection,
        scope: &Scope,
        filter: Filter,
        value: &str,
    ) -> Result<()> {
        match filter {
            Filter::Queue => push(&mut self.without_queues, queue_id(db, scope, value).await?),
            Filter::State => push(&mut self.without_states, MessageState::named(value)?),
            Filter::Key => {
                self.without_keys
                    .get_or_insert_default()
                    .extend(key_terms(value));
                push(&mut self.without_sqs_ids, value.to_lowercase());
            }
            Filter::Group => push(&mut self.without_words, term_set(&[group_term(value)])),
            Filter::Age => self.take_age(match Age::parse(value)? {
                Age::Under(seconds) => Age::Over(seconds),
                Age::Over(seconds) => Age::Under(seconds),
            }),
            Filter::Version | Filter::Source | Filter::Kind | Filter::Field | Filter::Has => {
                push(&mut self.without_facets, facet(filter, value)?)
            }
            Filter::Lacks => push(&mut self.not_lacking, facet(filter, value)?),
            Filter::Saved => unreachable!("a saved search is expanded first"),
        }
        Ok(())
    }

    fn take_age(&mut self, age: Age) {
        match age {
            Age::Under(seconds) => {
                self.younger_seconds = Some(self.younger_seconds.unwrap_or(seconds).min(seconds))
            }
            Age::Over(seconds) => self.older_seconds = self.older_seconds.max(Some(seconds)),
        }
    }
}

/// As the messages' facets have it: `NAME=VALUE`, or a field alone.
fn facet(filter: Filter, value: &str) -> Result<String, Problem> {
    let is_field = value.starts_with('/') && !value.ends_with('/') && !value.contains('=');
    match filter {
        Filter::Field if value.starts_with('/') && value.contains('=') => Ok(value.into()),
        Filter::Has | Filter::Lacks if is_field => Ok(value.into()),
        Filter::Field | Filter::Has | Filter::Lacks => Err(Problem::Invalid(format!(
            "Write field:/shipTo/country=US, has:/shipTo or lacks:/customerId, not “{filter}:{value}”."
        ))),
        _ => Ok(format!("{filter}={value}")),
    }
}

async fn queue_id(db: &mut PgConnection, scope: &Scope, name: &str) -> Result<i32> {
    let unknown = match queues::id_as_typed(db, scope, name).await {
        Err(Error::Refused(Problem::NotFound(unknown))) => unknown,
        found => return Ok(found?.0),
    };
    let mut names = queues::names(db, scope).await?;
    names.sort_by_key(|known| !known.to_lowercase().contains(&name.to_lowercase()));
    names.truncate(QUEUES_OFFERED);
    Err(Problem::Invalid(format!(
        "{unknown} Write one such as: {}.",
        names.join(", ")
    ))
    .into())
}
