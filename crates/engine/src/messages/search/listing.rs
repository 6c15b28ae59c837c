//! Listing and counting the messages of a selection.

use nixie_domain::{Actor, Message, MessageId, Page, Paging, Selection, Tally};

use super::{Search, scan_plan, store};
use crate::{Result, messages::stored};

impl Search {
    /// Oldest first.
    pub async fn messages(
        &self,
        actor: &Actor,
        selection: &Selection,
        paging: &Paging,
    ) -> Result<Page<Message>> {
        self.messages_in_order(actor, selection, false, paging)
            .await
    }

    pub async fn messages_in_order(
        &self,
        actor: &Actor,
        selection: &Selection,
        newest_first: bool,
        paging: &Paging,
    ) -> Result<Page<Message>> {
        let (mut tx, filter) = self.open(actor, selection).await?;
        let matching = scan_plan::matching_ids(
            &mut tx,
            &filter,
            newest_first,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let ids: Vec<_> = matching.into_iter().map(|(id, _)| id).collect();
        let mut messages = stored::load(&mut tx, &ids).await?;
        if newest_first {
            messages.reverse();
        }
        Ok(paging.page(messages, |message| [message.id.0]))
    }

    /// Counts the selection in each queue. The counts are exact unless they reach `at_most`.
    pub async fn tally(
        &self,
        actor: &Actor,
        selection: &Selection,
        at_most: Option<i64>,
    ) -> Result<Vec<Tally>> {
        let (mut tx, filter) = self.open(actor, selection).await?;
        scan_plan::tally(&mut tx, &filter, at_most).await
    }

    /// The newest message's id. As a selection's `through`, it keeps an action to what a page showed.
    pub async fn newest_message(&self, actor: &Actor) -> Result<MessageId> {
        self.scope_of(actor).await?;
        store::newest(&mut *self.db.read().await?).await
    }
}
