//! The one meaning of a selection, for lists, exports, discards and replays alike.

use futures::TryStreamExt;
use nixie_domain::{Filter, MessageState, SearchQuery, Selection};
use sqlx::PgConnection;

use super::store;
use crate::{
    Result,
    foundation::{
        access::Scope,
        keys,
        queues::{self, QueueId},
        text::storable,
    },
    messages::{index::TermTest, key_lists},
};

/// A selection in the database's terms. The schema's `message_filter` type says what each field means.
#[derive(Clone, Default, sqlx::Type)]
#[sqlx(type_name = "message_filter")]
pub struct MessageFilter {
    scope: Option<Vec<i32>>,
    pub(super) queue: Option<i32>,
    class: Option<i64>,
    pub(super) state: Option<MessageState>,
    pub(super) ids: Option<Vec<i64>>,
    pub(super) through: Option<i64>,
    replay: Option<i64>,
    key_list: Option<i64>,
    pub(super) younger_seconds: Option<i64>,
    pub(super) older_seconds: Option<i64>,
    pub(super) words: Option<String>,
    pub(super) words_test: Option<TermTest>,
    pub(super) sent_as: Option<i64>,
    pub(super) keys: Option<Vec<i64>>,
    pub(super) sqs_ids: Option<Vec<i64>>,
    pub(super) facets: Option<String>,
    pub(super) facets_test: Option<TermTest>,
    pub(super) fields_test: Option<TermTest>,
    pub(super) without_queues: Option<Vec<i32>>,
    pub(super) without_states: Option<Vec<MessageState>>,
    pub(super) without_keys: Option<Vec<i64>>,
    pub(super) without_sqs_ids: Option<Vec<i64>>,
    pub(super) without_words: Option<TermTest>,
    pub(super) lookup_limit: Option<i64>,
}

/// The kinds of search term, each of which is a separate lookup in the index.
#[derive(Clone, Copy)]
pub(super) enum Terms {
    Words,
    Facets,
}

/// Sets `wanted` to `value`. Gives false if it has another value already, so that nothing can match.
pub(super) fn narrow<T: PartialEq + Copy>(wanted: &mut Option<T>, value: T) -> bool {
    *wanted.get_or_insert(value) == value
}

impl MessageFilter {
    /// `search` takes the place of the selection's `q`, and has no `saved:` left in it.
    pub(super) async fn new(
        db: &mut PgConnection,
        scope: &Scope,
        selection: &Selection,
        search: &SearchQuery,
    ) -> Result<Self> {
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
        if !filter.take_search(db, scope, search).await? {
            filter.ids = Some(vec![]);
        }
        if let Some(list) = selection.key_list {
            let its_own = key_lists::queue_of(db, scope, list).await?;
            let queue = QueueId(*filter.queue.get_or_insert(its_own.0));
            key_lists::check_is_for(db, scope, list, queue).await?;
        }
        Ok(filter)
    }

    pub(super) fn indexed_terms(&self) -> Vec<Terms> {
        let words = self.words.is_some().then_some(Terms::Words);
        let facets = self.facets.is_some().then_some(Terms::Facets);
        words.into_iter().chain(facets).collect()
    }

    /// Looks for these terms in each message rather than in the index. The same messages match.
    pub(super) fn scan_instead_of_index(&mut self, terms: Terms) {
        match terms {
            Terms::Words => self.words = None,
            Terms::Facets => self.facets = None,
        }
    }

    /// A filter for those of `ids` that have these terms, whatever the other conditions are.
    pub(super) fn sample(&self, terms: Terms, ids: Vec<i64>) -> Self {
        let mut sample = Self {
            ids: Some(ids),
            ..Self::default()
        };
        match terms {
            Terms::Words => sample.words_test.clone_from(&self.words_test),
            Terms::Facets => sample.facets_test.clone_from(&self.facets_test),
        }
        sample
    }
}

/// The messages of the scope with this business key or SQS id, oldest first.
pub async fn with_key(db: &mut PgConnection, scope: &Scope, key: &str) -> Result<Vec<i64>> {
    keys::unlocked()?;
    let search = SearchQuery {
        filters: vec![(Filter::Key, storable(key))],
        ..SearchQuery::default()
    };
    let filter = MessageFilter::new(db, scope, &Selection::default(), &search).await?;
    let rows = store::matching(db, &filter, false, None, i64::MAX);
    rows.map_ok(|(id, _)| id).try_collect().await
}
