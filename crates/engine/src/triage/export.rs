use futures::Stream;
use nixie_domain::{Actor, Deed, MAX_TEXT_BYTES, Page, Selection};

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

    /// In the trail of each queue that it reaches.
    pub(crate) async fn record_export(
        &self,
        actor: &Actor,
        selection: &Selection,
        deed: Deed,
    ) -> Result<()> {
        // A selection that names nothing real is refused before the answer has begun.
        let tallies = self.tally(actor, selection, None).await?;
        let subjects = match (selection.class, selection.messages.as_deref()) {
            _ if tallies.is_empty() => vec!["messages".into()],
            (Some(class), _) => vec![format!("class/{class}")],
            (_, Some([only])) => vec![format!("message/{only}")],
            _ => column(&tallies, |tally| format!("queue/{}", tally.queue)),
        };
        let asked = crate::text::masked_start(
            &serde_json::to_string(selection).expect("a selection encodes"),
            MAX_TEXT_BYTES,
        );
        let mut tx = self.db.write().await?;
        for subject in subjects {
            audit::record(&mut tx, actor, deed.clone(), &subject, Some(&asked)).await?;
        }
        Ok(tx.commit().await?)
    }
}
