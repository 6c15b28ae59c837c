//! The business keys of a selection, as a download.

use futures::{Stream, StreamExt, TryStreamExt, stream};
use nixie_domain::{Actor, AffectedKey, AuditAction, MessageState, Problem, Selection};
use tokio::sync::{Semaphore, mpsc};

use super::Exports;
use crate::{Result, foundation::export, messages::search::KeyCensus};

const BATCH: usize = 1000;

const STALL_TIMEOUT: std::time::Duration = std::time::Duration::from_mins(1);

/// Each export has a connection to Postgres of its own.
static EXPORTS: Semaphore = Semaphore::const_new(8);

impl Exports {
    /// Streams the selection's business keys, as CSV or as JSON Lines.
    pub async fn affected(
        &self,
        actor: &Actor,
        selection: &Selection,
        csv: bool,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let busy = |_| {
            Problem::Throttled(
                "Eight exports of keys are running. Try again when one has finished.".into(),
            )
        };
        let permit = EXPORTS.try_acquire().map_err(busy)?;
        let scope = self
            .record_export(actor, selection, AuditAction::ExportKeys {}, &[])
            .await?;
        // Its queries last as long as the download, so their connection must not be one that intake waits for.
        let mut db = self.db.pool().acquire().await?.detach();
        let filter = self.search.filter(&mut db, &scope, selection).await?;
        let census = KeyCensus::take(&mut db, &filter).await?;
        let (sender, mut batches) = mpsc::channel(1);
        let reading = tokio::spawn(async move {
            let _permit = permit;
            let mut rows = census
                .in_order(&mut db, &filter, usize::MAX)
                .try_chunks(BATCH);
            while let Some(batch) = rows.next().await {
                let line = |key: AffectedKey| {
                    if csv {
                        csv_line(&key)
                    } else {
                        export::json_line(&key)
                    }
                };
                let lines = batch.map(|keys| keys.into_iter().map(line).collect());
                sender
                    .send_timeout(lines.map_err(|error| error.1), STALL_TIMEOUT)
                    .await
                    .ok()?;
            }
            Some(())
        });
        // A file that was cut short must not look whole.
        let end = stream::once(async {
            let stalled =
                || Problem::Unavailable("The download stalled for a minute.".into()).into();
            reading
                .await
                .ok()
                .flatten()
                .is_none()
                .then(|| Err(stalled()))
        });
        let states = MessageState::ALL.iter().map(|&state| state.into());
        let header = csv.then(|| {
            Ok(export::csv_header(
                ["key", "field", "messages"].into_iter().chain(states),
            ))
        });
        let lines = stream::poll_fn(move |context| batches.poll_recv(context));
        Ok(stream::iter(header)
            .chain(lines)
            .chain(end.filter_map(std::future::ready)))
    }
}

fn csv_line(key: &AffectedKey) -> String {
    let counts = MessageState::ALL.iter().map(|&state| key.counts.of(state));
    let figures = [key.messages]
        .into_iter()
        .chain(counts)
        .map(|count| count.to_string());
    export::csv_line(
        [key.key.clone(), key.field.clone()]
            .into_iter()
            .chain(figures),
    )
}
