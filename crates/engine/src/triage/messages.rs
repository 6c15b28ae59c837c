use nixie_domain::{Action, Actor, Message, MessageId, Page, Paging, Selection};

use super::{Picker, store::messages};
use crate::{Engine, Result};

impl Engine {
    /// Oldest first.
    pub async fn messages(
        &self,
        actor: &Actor,
        selection: &Selection,
        paging: &Paging,
    ) -> Result<Page<Message>> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        let mut tx = self.db.read().await?;
        let picker = Picker::new(&mut tx, selection).await?;
        let picked = messages::pick(&mut tx, &picker, paging.after_id()?, paging.rows()?).await?;
        let ids: Vec<_> = picked.into_iter().map(|(id, _)| id).collect();
        Ok(
            paging.page(messages::load(&mut tx, &ids).await?, |message| {
                [message.id.0]
            }),
        )
    }

    /// For a selection's `through`, so that an action covers no more than a page showed.
    pub async fn newest_message(&self, actor: &Actor) -> Result<MessageId> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        messages::newest(&mut *self.db.read().await?).await
    }
}
