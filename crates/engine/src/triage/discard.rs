use nixie_domain::{Action, Actor, Changed, Deed, MessageState, Selection};

use super::{Picker, link_to_event, move_messages};
use crate::{Engine, Result, audit, queues, text};

impl Engine {
    /// Sets parked messages aside. Their bytes are kept.
    pub async fn discard(
        &self,
        actor: &Actor,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.db
            .authorize(actor, Action::Discard, "messages")
            .await?;
        let reason = text::required("reason", reason)?;
        let deed = |messages, ids_digest| Deed::Discard {
            messages,
            ids_digest,
        };
        self.shift(
            actor,
            selection,
            [MessageState::Parked, MessageState::Discarded],
            deed,
            Some(reason),
        )
        .await
    }

    pub async fn restore(
        &self,
        actor: &Actor,
        selection: &Selection,
        reason: &str,
    ) -> Result<Changed> {
        self.db
            .authorize(actor, Action::Restore, "messages")
            .await?;
        let reason = text::optional("reason", reason)?;
        let deed = |messages, ids_digest| Deed::Restore {
            messages,
            ids_digest,
        };
        self.shift(
            actor,
            selection,
            [MessageState::Discarded, MessageState::Parked],
            deed,
            reason,
        )
        .await
    }

    async fn shift(
        &self,
        actor: &Actor,
        selection: &Selection,
        [from, to]: [MessageState; 2],
        deed: fn(i64, String) -> Deed,
        reason: Option<String>,
    ) -> Result<Changed> {
        let picked = Picker::pick(&mut *self.db.read().await?, selection, from).await?;
        let subject = match (&picked.ids[..], selection.class) {
            ([only], _) => format!("message/{only}"),
            (_, Some(class)) => format!("class/{class}"),
            (_, None) => format!("queue/{}", picked.queue_name),
        };
        let count = picked.ids.len() as i64;
        let deed = deed(count, audit::ids_digest(&picked.ids));

        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, picked.queue).await?;
        move_messages(&mut tx, &picked.ids, from, to).await?;
        let event = audit::record(&mut tx, actor, deed, &subject, reason.as_deref()).await?;
        link_to_event(&mut tx, &picked.ids, event).await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}
