use futures::Stream;
use nixie_domain::{Action, Actor, Deed, MAX_TEXT_BYTES, Page, Paging, Selection};

use crate::{Engine, Result, audit, export};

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
                let (mut db, mut details) = (engine.db.pool().acquire().await?, vec![]);
                for message in items {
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
        let subject = selection
            .class
            .map_or("messages".into(), |class| format!("class/{class}"));
        let asked = crate::text::masked_start(
            &serde_json::to_string(selection).expect("a selection encodes"),
            MAX_TEXT_BYTES,
        );
        let mut tx = self.db.write().await?;
        audit::record(&mut tx, actor, deed, &subject, Some(&asked)).await?;
        Ok(tx.commit().await?)
    }
}
