//! The messages that an action would change. Which queues they are in shows only once they are found.

use std::collections::BTreeMap;

use futures::TryStreamExt;
use nixie_domain::{
    Action, Actor, MAX_REPLAY_SIZE, MessageState, Problem, Selection, Subject, number,
};

use super::{Search, message_filter::narrow, store};
use crate::{
    Result,
    foundation::queues::{self, QueueId},
};

/// Messages of one queue, oldest first.
pub struct Selected {
    pub queue: QueueId,
    pub ids: Vec<i64>,
}

impl Search {
    /// Authorizes the action in each queue that the selection reaches.
    pub(crate) async fn select_by_queue(
        &self,
        actor: &Actor,
        action: Action,
        selection: &Selection,
        state: MessageState,
    ) -> Result<Vec<Selected>> {
        let found = self.find(actor, selection, state).await?;
        for selected in &found {
            self.authorize_in(actor, action, selected.queue).await?;
        }
        Ok(found)
    }

    /// Like [`Self::select_by_queue`], for an action that must stay within one queue.
    pub(crate) async fn select(
        &self,
        actor: &Actor,
        action: Action,
        selection: &Selection,
        state: MessageState,
    ) -> Result<Selected> {
        selection.check_is_bounded()?;
        let several = |_| Problem::invalid("The selection spans several queues. Choose one queue.");
        let [selected] = self
            .find(actor, selection, state)
            .await?
            .try_into()
            .map_err(several)?;
        self.authorize_in(actor, action, selected.queue).await?;
        Ok(selected)
    }

    async fn authorize_in(&self, actor: &Actor, action: Action, queue: QueueId) -> Result<()> {
        let name = queues::name_of(&mut *self.db.read().await?, queue).await?;
        self.db
            .authorize(actor, action, &Subject::Queue(name))
            .await
            .map(drop)
    }

    /// Messages in other states are passed over, but naming one by id is an error unless the selection says the state.
    async fn find(
        &self,
        actor: &Actor,
        selection: &Selection,
        state: MessageState,
    ) -> Result<Vec<Selected>> {
        let scope = self.scope_of(actor).await?;
        let mut tx = self.db.read().await?;
        let mut filter = self.filter_to_change(&mut tx, &scope, selection).await?;
        let named = filter.ids.clone().filter(|_| filter.state.is_none());
        if !narrow(&mut filter.state, state) {
            return Err(Problem::Invalid(format!("This applies to {state} messages only.")).into());
        }
        for row in store::states(&mut tx, &scope, &named.unwrap_or_default()).await? {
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

        let mut by_queue = BTreeMap::<_, Vec<_>>::new();
        let mut rows = store::matching(&mut tx, &filter, false, None, MAX_REPLAY_SIZE as i64 + 1);
        while let Some((id, queue)) = rows.try_next().await? {
            by_queue.entry(queue).or_default().push(id);
        }
        let why = match by_queue.values().map(Vec::len).sum::<usize>() {
            0 => format!("No {state} message matches the selection."),
            1..=MAX_REPLAY_SIZE => {
                return Ok(by_queue
                    .into_iter()
                    .map(|(queue, ids)| Selected { queue, ids })
                    .collect());
            }
            _ => format!(
                "One action covers at most {} messages. Narrow the selection.",
                number(MAX_REPLAY_SIZE as i64)
            ),
        };
        Err(Problem::Invalid(why).into())
    }
}
