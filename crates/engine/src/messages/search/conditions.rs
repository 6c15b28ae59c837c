//! What each word and filter of a search adds to a [`MessageFilter`].

use nixie_domain::{Age, Filter, MAX_SEARCH_KEYS, MessageState, Problem, SearchQuery, number};
use sqlx::PgConnection;

use super::message_filter::{MessageFilter, narrow};
use crate::{
    Error, Result,
    foundation::{access::Scope, queues},
    messages::index::{
        Term, TermTest, facet_lookup, facet_term, group_term, id_term, key_terms, term_set,
        word_terms,
    },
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

/// Adds a test to those that must hold.
fn require(tests: &mut Option<TermTest>, test: TermTest) {
    *tests = Some(TermTest::all(tests.take().into_iter().chain([test])));
}

/// Adds terms to a set that is looked up in the index.
fn look_up(set: &mut Option<String>, terms: &[Term]) {
    *set = Some(Vec::from_iter(set.take().into_iter().chain([term_set(terms)])).join(","));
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
            let terms = word_terms(word);
            if terms.is_empty() {
                let why = format!("There is no word to leave out in “-{word}”.");
                return Err(Problem::Invalid(why).into());
            }
            require(&mut self.without_words, TermTest::without(terms));
            push(&mut self.without_sqs_ids, id_term(word));
        }
        for (filter, value) in &search.without_filters {
            self.take_negated_filter(db, scope, *filter, value).await?;
        }
        Ok(can_match)
    }

    /// Text with no word in it finds nothing, rather than everything.
    fn take_words(&mut self, words: &[String]) -> bool {
        let text = words.join(" ");
        let terms = word_terms(&text);
        if !terms.is_empty() {
            self.take_terms(&terms);
            self.sent_as = Some(id_term(&text));
        }
        words.is_empty() || !terms.is_empty()
    }

    fn take_terms(&mut self, terms: &[Term]) {
        look_up(&mut self.words, terms);
        require(&mut self.words_test, TermTest::all(terms.iter().copied()));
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
                push(&mut self.sqs_ids, id_term(value));
            }
            Filter::Group => {
                self.sent_as = None;
                self.take_terms(&[group_term(value)]);
            }
            Filter::Age => self.take_age(Age::parse(value)?),
            Filter::Version | Filter::Source | Filter::Kind | Filter::Field => {
                let facet = facet(filter, value)?;
                look_up(&mut self.facets, &facet_lookup(&facet));
                require(&mut self.facets_test, facet_term(&facet).into());
            }
            Filter::Has => require(&mut self.fields_test, TermTest::has(&facet(filter, value)?)),
            Filter::Lacks => require(
                &mut self.fields_test,
                TermTest::lacks(&facet(filter, value)?),
            ),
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
                push(&mut self.without_sqs_ids, id_term(value));
            }
            Filter::Group => require(
                &mut self.without_words,
                TermTest::without(vec![group_term(value)]),
            ),
            Filter::Age => self.take_age(match Age::parse(value)? {
                Age::Under(seconds) => Age::Over(seconds),
                Age::Over(seconds) => Age::Under(seconds),
            }),
            Filter::Version | Filter::Source | Filter::Kind | Filter::Field | Filter::Has => {
                require(
                    &mut self.fields_test,
                    TermTest::rules_out(&facet(filter, value)?),
                )
            }
            Filter::Lacks => require(
                &mut self.fields_test,
                !TermTest::lacks(&facet(filter, value)?),
            ),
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
