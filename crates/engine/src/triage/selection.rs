//! The one meaning of a selection, for lists, discards and replays alike.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA256, digest};
use nixie_domain::{MAX_REPLAY_SIZE, MessageState, Problem, Selection, number};
use sqlx::PgConnection;

use super::store;
use crate::{Result, key_lists, queues};

const MAX_QUERY_BYTES: usize = 4096;

/// Terms are indexed by hash, so that one of any length fits the index.
pub fn term_hashes(terms: &[String]) -> Vec<i64> {
    let hash = |term: &String| {
        let digest = digest(&SHA256, term.as_bytes());
        i64::from_be_bytes(
            *digest
                .as_ref()
                .first_chunk()
                .expect("a digest has 32 bytes"),
        )
    };
    terms.iter().map(hash).collect()
}

/// A selection in the database's terms.
pub struct Picker {
    pub(super) queue: Option<i32>,
    pub(super) class: Option<i64>,
    pub(super) state: Option<MessageState>,
    pub(super) terms: Option<Vec<i64>>,
    pub(super) ids: Option<Vec<i64>>,
    pub(super) replay: Option<i64>,
    pub(super) key_list: Option<i64>,
    pub(super) through: Option<i64>,
}

/// Messages of one queue, oldest first.
pub struct Picked {
    pub queue: i32,
    pub queue_name: String,
    pub ids: Vec<i64>,
}

impl Picker {
    pub async fn new(db: &mut PgConnection, selection: &Selection) -> Result<Self> {
        let query = selection
            .q
            .as_deref()
            .map(str::trim)
            .filter(|query| !query.is_empty());
        if query.is_some_and(|query| query.len() > MAX_QUERY_BYTES) {
            return Err(Problem::invalid("A search is at most 4,096 bytes long.").into());
        }
        let terms = query.map(|query| term_hashes(&nixie_letters::query_terms(query)));
        let ids = match &terms {
            // A search with no word in it finds nothing, rather than everything.
            Some(terms) if terms.is_empty() => Some(vec![]),
            _ => selection
                .messages
                .as_ref()
                .map(|ids| ids.iter().map(|id| id.0).collect()),
        };
        let mut queue = queues::id_named(db, selection.queue.as_deref()).await?;
        if let Some(list) = selection.key_list {
            let its_own = key_lists::queue_of(db, list).await?;
            key_lists::check_is_for(db, list, *queue.get_or_insert(its_own)).await?;
        }
        Ok(Self {
            queue,
            replay: selection.replay.map(|id| id.0),
            key_list: selection.key_list.map(|id| id.0),
            class: selection.class.map(|class| class.0),
            state: selection.state,
            terms,
            ids,
            through: selection.through.map(|id| id.0),
        })
    }

    /// Everything that an action on messages in `state` would touch. A filter passes over messages
    /// in other states; naming one by id is an error.
    pub async fn pick(
        db: &mut PgConnection,
        selection: &Selection,
        state: MessageState,
    ) -> Result<Picked> {
        if selection.is_open_ended() {
            return Err(Problem::invalid(
                "The selection is empty. Name a queue, a class, a search or messages.",
            )
            .into());
        }
        if selection.state.is_some_and(|asked| asked != state) {
            return Err(Problem::Invalid(format!("This applies to {state} messages only.")).into());
        }
        let picker = Self {
            state: Some(state),
            ..Self::new(db, selection).await?
        };
        for row in store::messages::states(db, picker.ids.as_deref().unwrap_or_default()).await? {
            match row {
                (id, None) => return Err(id.not_found().into()),
                (id, Some(found)) if found != state => {
                    return Err(Problem::Conflict(format!(
                        "Message {id} is {found}, not {state}."
                    ))
                    .into());
                }
                _ => {}
            }
        }

        let rows = store::messages::pick(db, &picker, None, MAX_REPLAY_SIZE as i64 + 1).await?;
        let queues: BTreeSet<_> = rows.iter().map(|&(_, queue)| queue).collect();
        let why = match queues.first() {
            None => format!("No {state} message matches the selection."),
            Some(_) if queues.len() > 1 => {
                "The selection spans several queues. Choose one queue.".into()
            }
            Some(_) if rows.len() > MAX_REPLAY_SIZE => {
                format!(
                    "One action covers at most {} messages. Narrow the selection.",
                    number(MAX_REPLAY_SIZE as i64)
                )
            }
            Some(&queue) => {
                let ids = rows.into_iter().map(|(id, _)| id).collect();
                return Ok(Picked {
                    queue,
                    queue_name: queues::name_of(db, queue).await?,
                    ids,
                });
            }
        };
        Err(Problem::Invalid(why).into())
    }
}
