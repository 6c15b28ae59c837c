//! What to choose columns from, and how the first rows will look. Like any reading of masked messages, it is no event.

use std::collections::HashSet;

use nixie_domain::{Action, Actor, ExportColumn, ExportPreview, Selection, Subject};
use nixie_letters::{FieldSample, masked_values_at};

use super::{Exports, batches, rows};
use crate::{
    Result,
    foundation::export,
    messages::{search, stored},
};

/// How many messages are sampled at each end of a selection.
const SAMPLE: i64 = 50;
const ROWS: usize = 5;
const CELL_CHARS: usize = 120;

impl Exports {
    pub async fn preview(
        &self,
        actor: &Actor,
        selection: &Selection,
        columns: &[ExportColumn],
    ) -> Result<ExportPreview> {
        let mut preview = ExportPreview {
            header: rows::names(columns).map(String::from).collect(),
            unseen: pointers(columns),
            ..ExportPreview::default()
        };
        let mut fields = FieldSample::default();
        for ids in self.sample(actor, selection).await? {
            for detail in self.load(&ids).await? {
                let payload = rows::payload(&detail);
                preview.sampled += 1;
                fields.add(payload);
                preview
                    .unseen
                    .retain(|pointer| masked_values_at(payload, pointer).is_empty());
                if preview.rows.len() < ROWS {
                    let texts = rows::texts(columns, &detail).into_iter();
                    let cells = texts.map(|text| export::shortened(text, CELL_CHARS));
                    preview.rows.push(cells.collect());
                }
            }
        }
        preview.fields = fields
            .examples()
            .filter(|(pointer, _)| pointer.parse::<ExportColumn>().is_ok())
            .collect();
        Ok(preview)
    }

    /// Batches of the selection's oldest messages, and then of its newest. Large messages make a smaller sample.
    async fn sample(&self, actor: &Actor, selection: &Selection) -> Result<Vec<Vec<i64>>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await?;
        let mut tx = self.db.read().await?;
        let filter = self.search.filter(&mut tx, &scope, selection).await?;
        let (mut sample, mut taken) = (vec![], HashSet::new());
        for newest_first in [false, true] {
            let found = search::matching_ids(&mut tx, &filter, newest_first, None, SAMPLE).await?;
            let mut ids = Vec::from_iter(found.into_iter().map(|(id, _)| id));
            ids.retain(|&id| taken.insert(id));
            let sizes = stored::sizes(&mut tx, &ids).await?;
            sample.extend(batches(sizes).into_iter().take(ROWS));
        }
        Ok(sample)
    }
}

fn pointers(columns: &[ExportColumn]) -> Vec<String> {
    let pointers = columns.iter().filter_map(ExportColumn::pointer);
    pointers.map(String::from).collect()
}
