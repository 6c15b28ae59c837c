use futures::{Stream, StreamExt, TryStreamExt, stream};
use nixie_domain::{Actor, Deed, MAX_TEXT_BYTES, Selection};

use super::store::messages;
use crate::{
    Engine, Result, audit,
    database::column,
    export,
    search::{self, Picker},
};

/// Finding a search's next page can cost as much as finding all of it, so pages are long.
const PAGE: i64 = 20_000;
/// Roughly how many bytes of messages are in memory at a time.
const BATCH_BYTES: i64 = 1 << 18;

impl Engine {
    /// The selected messages as they first arrived, masked, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        selection: &Selection,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.record_export(actor, selection, Deed::Export {})
            .await?;
        let picker = Picker::new(&mut *self.db.read().await?, actor, selection).await?;
        let pages = stream::try_unfold(
            (self.db.clone(), picker, None),
            |(db, picker, after)| async move {
                let mut tx = db.read().await?;
                let ids = column(
                    &search::pick(&mut tx, &picker, false, after, PAGE).await?,
                    |&(id, _)| id,
                );
                let batches = stream::iter(batches(messages::sizes(&mut tx, &ids).await?)).map(Ok);
                Result::<_>::Ok(ids.last().map(|&last| (batches, (db, picker, Some(last)))))
            },
        );
        let engine = self.clone();
        Ok(pages.try_flatten().and_then(move |ids: Vec<i64>| {
            let engine = engine.clone();
            async move {
                let details = engine.details(&mut *engine.db.read().await?, &ids).await?;
                Ok(details.iter().map(export::json_line).collect())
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

fn batches(sizes: Vec<(i64, i64)>) -> Vec<Vec<i64>> {
    let (mut batches, mut room) = (vec![], 0);
    for (id, bytes) in sizes {
        if bytes >= room {
            batches.push(vec![]);
            room = BATCH_BYTES;
        }
        room -= bytes;
        batches.last_mut().expect("one was just begun").push(id);
    }
    batches
}
