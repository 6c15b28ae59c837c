use futures::{Stream, stream};
use nixie_domain::{Action, Actor, Deed, Paging, Selection};

use super::{messages::masked, store::messages};
use crate::{Engine, Result, audit};

/// This many messages' bytes are in memory at a time.
const BATCH: i64 = 25;

impl Engine {
    /// The selected messages as they first arrived, masked, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        selection: &Selection,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        // A selection that names nothing real is refused before the answer has begun.
        self.messages(actor, selection, &Paging::new(1, None))
            .await?;
        let subject = selection
            .class
            .map_or("messages".into(), |class| format!("class/{class}"));
        let asked = crate::text::optional(
            "selection",
            &serde_json::to_string(selection).expect("a selection encodes"),
        )?;
        let mut tx = self.db.write().await?;
        audit::record(&mut tx, actor, Deed::Export {}, &subject, asked.as_deref()).await?;
        tx.commit().await?;

        let (engine, actor, selection) = (self.clone(), actor.clone(), selection.clone());
        Ok(stream::try_unfold(
            Some(Paging::new(BATCH, None)),
            move |paging| {
                let (engine, actor, selection) = (engine.clone(), actor.clone(), selection.clone());
                async move {
                    let Some(paging) = paging else {
                        return Ok(None);
                    };
                    let page = engine.messages(&actor, &selection, &paging).await?;
                    let sealed =
                        messages::first_arrivals(&mut *engine.db.read().await?, &page.items)
                            .await?;
                    let mut lines = String::new();
                    for (message, sealed) in page.items.into_iter().zip(sealed) {
                        let letter = engine.keys.open(sealed)?;
                        lines += &(serde_json::to_string(&masked(message, &letter, &letter))
                            .expect("a message encodes")
                            + "\n");
                    }
                    Ok(Some((
                        lines,
                        page.next.map(|next| Paging::new(BATCH, Some(next))),
                    )))
                }
            },
        ))
    }
}
