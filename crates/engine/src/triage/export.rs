use futures::Stream;
use nixie_domain::{Action, Actor, Deed, MAX_TEXT_BYTES, Page, Paging, Selection};

use crate::{Engine, Result, audit, database::column, export};

/// This many messages' bytes are in memory at a time.
const BATCH: i64 = 25;

impl Engine {
    /// The selected messages as they first arrived, masked, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        selection: &Selection,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.record_export(actor, selection, Deed::Export {})
            .await?;
        let (engine, actor, selection) = (self.clone(), actor.clone(), selection.clone());
        Ok(export::json_lines(BATCH, move |paging| {
            let (engine, actor, selection) = (engine.clone(), actor.clone(), selection.clone());
            async move {
                let Page { items, next } = engine.messages(&actor, &selection, &paging).await?;
                let (mut db, mut details) = (engine.db.read().await?, vec![]);
                // Read again with their bytes, which may have expired since.
                for message in
                    super::load_messages(&mut db, &column(&items, |message| message.id.0)).await?
                {
                    details.push(engine.detail(&mut db, message).await?);
                }
                Ok(Page {
                    items: details,
                    next,
                })
            }
        }))
    }

    pub(crate) async fn record_export(
        &self,
        actor: &Actor,
        selection: &Selection,
        deed: Deed,
    ) -> Result<()> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        // A selection that names nothing real is refused before the answer has begun.
        self.messages(actor, selection, &Paging::new(1, None))
            .await?;
        let subject = match (
            selection.class,
            selection.messages.as_deref(),
            &selection.queue,
        ) {
            (Some(class), ..) => format!("class/{class}"),
            (_, Some([only]), _) => format!("message/{only}"),
            (.., Some(queue)) => format!("queue/{queue}"),
            _ => "messages".into(),
        };
        let asked = crate::text::masked_start(
            &serde_json::to_string(selection).expect("a selection encodes"),
            MAX_TEXT_BYTES,
        );
        let mut tx = self.db.write().await?;
        audit::record(&mut tx, actor, deed, &subject, Some(&asked)).await?;
        Ok(tx.commit().await?)
    }
}
