//! The one meaning of a selection, for lists, exports, discards and replays alike.

use futures::TryStreamExt;
use nixie_domain::{
    Age, Filter, MAX_SEARCH_BYTES, MAX_SEARCH_KEYS, MessageState, Problem, SearchQuery, Selection,
    number,
};
use sqlx::PgConnection;

use super::{
    store,
    terms::{facet_terms, group_term, key_term, term_hashes},
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        queues::{self, QueueId},
        text::storable,
    },
    messages::key_lists,
};

/// A selection in the database's terms. The schema's `message_filter` type says what each field means.
#[derive(Clone, Default, sqlx::Type)]
#[sqlx(type_name = "message_filter")]
pub struct MessageFilter {
    scope: Option<Vec<i32>>,
    queue: Option<i32>,
    class: Option<i64>,
    pub(super) state: Option<MessageState>,
    pub(super) ids: Option<Vec<i64>>,
    pub(super) through: Option<i64>,
    replay: Option<i64>,
    key_list: Option<i64>,
    words: Option<Vec<i64>>,
    sent_as: Option<String>,
    keys: Option<Vec<i64>>,
    sqs_ids: Option<Vec<String>>,
    facets: Option<Vec<String>>,
    facet_terms: Option<Vec<i64>>,
    lacks: Option<Vec<String>>,
    younger_seconds: Option<i64>,
    older_seconds: Option<i64>,
    one_by_one: bool,
}

/// The kinds of search term, each of which is a separate lookup in the index.
#[derive(Clone, Copy)]
pub(super) enum Terms {
    Words,
    Facets,
}

pub(super) fn parse(q: &str) -> Result<SearchQuery, Problem> {
    if q.len() > MAX_SEARCH_BYTES {
        return Err(Problem::invalid("A search is at most 40,000 bytes long."));
    }
    Ok(SearchQuery::parse(&storable(q)))
}

pub(super) fn check_key_count(keys: usize) -> Result<(), Problem> {
    let too_many = || {
        Problem::Invalid(format!(
            "A search takes at most 1,000 keys, and this has {}. Search for a part at a time.",
            number(keys as i64)
        ))
    };
    (keys <= MAX_SEARCH_KEYS).then_some(()).ok_or_else(too_many)
}

/// Sets `wanted` to `value`. Gives false if it has another value already, so that nothing can match.
pub(super) fn narrow<T: PartialEq + Copy>(wanted: &mut Option<T>, value: T) -> bool {
    *wanted.get_or_insert(value) == value
}

/// Replaces array indexes with `*`, because fields are recorded without them.
fn at_any_index(pointer: &str) -> String {
    let steps = pointer
        .split('/')
        .map(|step| step.parse::<usize>().map_or(step, |_| "*"));
    Vec::from_iter(steps).join("/")
}

impl MessageFilter {
    /// The filter matches only messages of the scope's queues.
    pub async fn new(db: &mut PgConnection, scope: &Scope, selection: &Selection) -> Result<Self> {
        let mut filter = Self {
            scope: scope.ids().map(Vec::from),
            queue: queues::id_named(db, scope, selection.queue.as_deref())
                .await?
                .map(|queue| queue.0),
            class: selection.class.map(|id| id.0),
            state: selection.state,
            ids: selection
                .messages
                .as_ref()
                .map(|ids| ids.iter().map(|id| id.0).collect()),
            through: selection.through.map(|id| id.0),
            replay: selection.replay.map(|id| id.0),
            key_list: selection.key_list.map(|id| id.0),
            ..Self::default()
        };
        let search = parse(selection.q.as_deref().unwrap_or_default())?;
        check_key_count(search.values(Filter::Key).count())?;
        let mut can_match = filter.take_words(&search.words);
        for (field, value) in search.filters {
            can_match &= filter.take_filter(db, scope, field, value).await?;
        }
        if !can_match {
            filter.ids = Some(vec![]);
        }
        // Within a class, looking at each message is quicker than listing every queue's matches.
        let facets = filter
            .facets
            .iter()
            .flatten()
            .filter(|_| filter.class.is_none());
        let terms: Vec<_> = facets.flat_map(|facet| facet_terms(facet)).collect();
        filter.facet_terms = (!terms.is_empty()).then(|| term_hashes(&terms));
        if let Some(list) = selection.key_list {
            let its_own = key_lists::queue_of(db, scope, list).await?;
            let queue = QueueId(*filter.queue.get_or_insert(its_own.0));
            key_lists::check_is_for(db, scope, list, queue).await?;
        }
        Ok(filter)
    }

    pub(super) fn indexed_terms(&self) -> Vec<Terms> {
        let words = self.words.is_some().then_some(Terms::Words);
        let facets = self.facet_terms.is_some().then_some(Terms::Facets);
        words.into_iter().chain(facets).collect()
    }

    /// Looks for these terms in each message rather than in the index. The same messages match.
    pub(super) fn scan_instead_of_index(&mut self, terms: Terms) {
        match terms {
            Terms::Words => self.one_by_one = true,
            Terms::Facets => self.facet_terms = None,
        }
    }

    /// A filter for those of `ids` that have these terms, whatever the other conditions are.
    pub(super) fn sample(&self, terms: Terms, ids: Vec<i64>) -> Self {
        let mut sample = Self {
            ids: Some(ids),
            one_by_one: true,
            ..Self::default()
        };
        match terms {
            Terms::Words => sample.words.clone_from(&self.words),
            Terms::Facets => sample.facets.clone_from(&self.facets),
        }
        sample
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
        field: Filter,
        value: String,
    ) -> Result<bool> {
        match field {
            Filter::Queue => {
                let queue = queues::id_as_typed(db, scope, &value).await?;
                return Ok(narrow(&mut self.queue, queue.0));
            }
            Filter::State => return Ok(narrow(&mut self.state, MessageState::named(&value)?)),
            Filter::Key => {
                self.keys
                    .get_or_insert_default()
                    .extend(term_hashes(&[key_term(&value)]));
                self.sqs_ids
                    .get_or_insert_default()
                    .push(value.to_lowercase());
            }
            Filter::Group => {
                self.sent_as = None;
                self.words
                    .get_or_insert_default()
                    .extend(term_hashes(&[group_term(&value)]))
            }
            Filter::Age => match Age::parse(&value)? {
                Age::Under(seconds) => {
                    self.younger_seconds =
                        Some(self.younger_seconds.unwrap_or(seconds).min(seconds))
                }
                Age::Over(seconds) => self.older_seconds = self.older_seconds.max(Some(seconds)),
            },
            Filter::Version | Filter::Source | Filter::Kind => self
                .facets
                .get_or_insert_default()
                .push(format!("{field}={value}")),
            Filter::Field if value.starts_with('/') && value.contains('=') => {
                self.facets.get_or_insert_default().push(value)
            }
            Filter::Lacks
                if value.starts_with('/') && !value.ends_with('/') && !value.contains('=') =>
            {
                self.lacks
                    .get_or_insert_with(|| vec![nixie_letters::MORE_FIELDS.into()])
                    .extend([at_any_index(&value), value])
            }
            Filter::Field | Filter::Lacks => {
                return Err(Problem::Invalid(format!(
                    "Write field:/shipTo/country=US or lacks:/customerId, not “{field}:{value}”."
                ))
                .into());
            }
        }
        Ok(true)
    }
}

/// The messages of the scope with this business key or SQS id, oldest first.
pub async fn with_key(db: &mut PgConnection, scope: &Scope, key: &str) -> Result<Vec<i64>> {
    let mut filter = MessageFilter::new(db, scope, &Selection::default()).await?;
    filter
        .take_filter(db, scope, Filter::Key, storable(key))
        .await?;
    let rows = store::matching(db, &filter, false, None, i64::MAX);
    rows.map_ok(|(id, _)| id).try_collect().await
}
