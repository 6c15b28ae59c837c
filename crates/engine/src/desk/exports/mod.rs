//! Downloads of a selection, each of which goes on the record.

mod affected;
mod preview;
mod rows;

use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use nixie_domain::{
    Action, Actor, AuditAction, ExportColumn, ExportLayout, MAX_TEXT_BYTES, MessageDetail,
    Selection, Subject,
};

use crate::{
    Result,
    desk::details::Details,
    foundation::{
        access::Scope,
        audit,
        database::{Database, column},
        export, text,
    },
    messages::{
        search::{self, Search},
        stored,
    },
};

/// Finding a search's next page can cost as much as finding all of it, so pages are long.
const PAGE: i64 = 20_000;
/// Roughly how many bytes of messages are in memory at a time.
const BATCH_BYTES: i64 = 1 << 18;

/// Streams masked messages, or their business keys.
#[derive(Clone)]
pub struct Exports {
    pub(crate) db: Database,
    pub(crate) search: Search,
    pub(crate) details: Details,
}

impl Exports {
    /// The selected messages as they first arrived, masked, one on each line.
    pub async fn messages(
        &self,
        actor: &Actor,
        selection: &Selection,
        layout: ExportLayout,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let scope = self
            .record_export(actor, selection, AuditAction::Export {}, layout.columns())
            .await?;
        let filter = self
            .search
            .filter(&mut *self.db.read().await?, &scope, selection)
            .await?;
        let pages = stream::try_unfold(
            (self.db.clone(), filter, None),
            |(db, filter, after)| async move {
                let mut tx = db.read().await?;
                let ids = column(
                    &search::matching_ids(&mut tx, &filter, false, after, PAGE).await?,
                    |&(id, _)| id,
                );
                let batches = stream::iter(batches(stored::sizes(&mut tx, &ids).await?)).map(Ok);
                Result::<_>::Ok(ids.last().map(|&last| (batches, (db, filter, Some(last)))))
            },
        );
        let header = match &layout {
            ExportLayout::Csv(columns) => Some(export::csv_header(rows::names(columns))),
            ExportLayout::Whole | ExportLayout::JsonLines(_) => None,
        };
        let (exports, layout) = (self.clone(), Arc::new(layout));
        let chunks = pages.try_flatten().and_then(move |ids: Vec<i64>| {
            let (exports, layout) = (exports.clone(), layout.clone());
            async move {
                let loaded = exports.load(&ids).await?;
                let lines = loaded.map(move |one: MessageDetail| rows::line(&layout, &one));
                let chunks = export::in_chunks(lines).map(Result::<String>::Ok);
                Result::<_>::Ok(stream::iter(chunks))
            }
        });
        Ok(stream::iter(header.map(Result::<String>::Ok)).chain(chunks.try_flatten()))
    }

    /// Gives its connection back before the first message is taken, so that a slow download holds none.
    async fn load(
        &self,
        ids: &[i64],
    ) -> Result<impl Iterator<Item = MessageDetail> + Send + use<>> {
        let mut tx = self.db.read().await?;
        self.details.load(&mut tx, ids).await
    }

    /// Authorizes an export, and records it in the trail of each queue that it reaches.
    async fn record_export(
        &self,
        actor: &Actor,
        selection: &Selection,
        action: AuditAction,
        columns: &[ExportColumn],
    ) -> Result<Scope> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await?;
        // A selection that names nothing real is refused before the answer has begun.
        let tallies = self.search.tally(actor, selection, None).await?;
        let subjects = match (selection.class, selection.messages.as_deref()) {
            _ if tallies.is_empty() => vec![Subject::Messages],
            (Some(class), _) => vec![Subject::Class(class)],
            (_, Some([only])) => vec![Subject::Message(*only)],
            _ => column(&tallies, |tally| Subject::Queue(tally.queue.clone())),
        };
        let asked = in_words(selection, columns);
        let mut tx = self.db.write().await?;
        for subject in subjects {
            audit::record(&mut tx, actor, action.clone(), &subject, Some(&asked)).await?;
        }
        tx.commit().await?;
        Ok(scope)
    }
}

/// An event's reason. A field's name can come from a payload, so it belongs there, where it can be erased.
fn in_words(selection: &Selection, columns: &[ExportColumn]) -> String {
    let names = column(columns, |chosen| text::excerpt(chosen.name()));
    let start = match names.is_empty() {
        true => String::new(),
        false => format!("Columns: {}\n", names.join(", ")),
    };
    let selection = serde_json::to_string(selection).expect("a selection encodes");
    let room = MAX_TEXT_BYTES.saturating_sub(start.len());
    start + &text::masked_start(&selection, room)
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
