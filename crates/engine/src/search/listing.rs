use nixie_domain::{Action, Actor, Message, MessageId, Page, Paging, Selection, Tally};

use super::{Picker, nearby, store};
use crate::{Engine, Result, triage};

impl Engine {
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
        self.db.authorize(actor, Action::Read, "messages").await?;
        let mut tx = self.db.read().await?;
        let picker = Picker::new(&mut tx, actor, selection).await?;
        let picked = nearby::pick(
            &mut tx,
            &picker,
            newest_first,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let ids: Vec<_> = picked.into_iter().map(|(id, _)| id).collect();
        let mut messages = triage::load_messages(&mut tx, &ids).await?;
        if newest_first {
            messages.reverse();
        }
        Ok(paging.page(messages, |message| [message.id.0]))
    }

    /// Exact, unless it stops counting `at_most`.
    pub async fn tally(
        &self,
        actor: &Actor,
        selection: &Selection,
        at_most: Option<i64>,
    ) -> Result<Vec<Tally>> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        let mut tx = self.db.read().await?;
        let picker = Picker::new(&mut tx, actor, selection).await?;
        nearby::tally(&mut tx, &picker, at_most).await
    }

    /// For a selection's `through`, so that an action covers no more than a page showed.
    pub async fn newest_message(&self, actor: &Actor) -> Result<MessageId> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        store::newest(&mut *self.db.read().await?).await
    }
}
