use nixie_domain::{
    Action, Actor, Failure, Message, MessageDetail, MessageId, Page, Paging, Selection,
    ShownAttribute,
};
use nixie_letters::{Letter, mask, mask_attribute};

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

    pub async fn message(&self, actor: &Actor, id: MessageId) -> Result<MessageDetail> {
        self.db
            .authorize(actor, Action::Read, &format!("message/{id}"))
            .await?;
        let mut tx = self.db.read().await?;
        let message = messages::load(&mut tx, &[id.0])
            .await?
            .pop()
            .ok_or_else(|| id.not_found())?;
        let (first, telling) = messages::first_and_telling_arrival(&mut tx, &message).await?;
        drop(tx);
        Ok(masked(
            message,
            &self.keys.open(first)?,
            &self.keys.open(telling)?,
        ))
    }
}

pub(super) fn masked(message: Message, first: &Letter, telling: &Letter) -> MessageDetail {
    let original = nixie_letters::original(first);
    let reading = nixie_letters::read(telling, &[]);
    let attributes = first
        .attributes
        .iter()
        .map(|(name, attribute)| ShownAttribute {
            name: mask(name).into(),
            data_type: mask(&attribute.data_type).into(),
            value: mask_attribute(name, attribute),
        });
    let system_attributes = first.system.iter().map(|(name, value)| ShownAttribute {
        name: name.clone(),
        data_type: "String".into(),
        value: mask(value).into(),
    });
    MessageDetail {
        message,
        body: mask(&first.body).into(),
        attributes: attributes.collect(),
        system_attributes: system_attributes.collect(),
        has_original: original.is_some(),
        payload: original
            .filter(|original| original.body != first.body)
            .map(|original| mask(&original.body).into()),
        failure: Failure {
            format: reading.format.into(),
            error_type: reading.error_type,
            error_text: reading.error_text,
            stack: reading.stack,
            attempts: reading.attempts,
            consumer_version: reading.consumer_version,
            origin: reading.origin,
        },
    }
}
