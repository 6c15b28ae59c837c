//! The business keys of a selection, as a download.

use futures::{Stream, StreamExt, TryStreamExt, stream};
use nixie_domain::{Actor, AffectedKey, AuditAction, MessageState, Selection};

use super::Exports;
use crate::{Result, foundation::export, messages::search::KeyCensus};

const BATCH: usize = 1000;

impl Exports {
    /// Streams the selection's business keys, as CSV or as JSON Lines.
    pub async fn affected(
        &self,
        actor: &Actor,
        selection: &Selection,
        csv: bool,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let scope = self
            .record_export(actor, selection, AuditAction::ExportKeys {}, &[])
            .await?;
        let mut tx = self.db.read().await?;
        let filter = self.search.filter(&mut tx, &scope, selection).await?;
        let census = KeyCensus::take(&mut tx, &filter).await?;
        let keys = census.in_order(self.db.clone(), filter, usize::MAX);
        let line = move |key: AffectedKey| match csv {
            true => csv_line(&key),
            false => export::json_line(&key),
        };
        let lines = keys.try_chunks(BATCH).map_err(|error| error.1);
        let lines = lines.map_ok(move |keys| keys.into_iter().map(line).collect());
        let states = MessageState::ALL.iter().map(|&state| state.into());
        let header = csv.then(|| {
            Ok(export::csv_header(
                ["key", "field", "messages"].into_iter().chain(states),
            ))
        });
        Ok(stream::iter(header).chain(lines))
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
