//! Who is affected: the distinct business keys of a selection.

use futures::TryStreamExt;
use nixie_domain::{Actor, Affected, Page, Paging, Selection};

use super::{Search, store};
use crate::Result;

impl Search {
    pub async fn affected(
        &self,
        actor: &Actor,
        selection: &Selection,
        paging: &Paging,
    ) -> Result<Affected> {
        let (mut tx, filter) = self.open(actor, selection).await?;
        let before = paging.after_id()?.unwrap_or(0).max(0);
        let rows: Vec<_> = store::affected_keys(&mut tx, &filter, before, Some(paging.rows()?))
            .try_collect()
            .await?;
        let (keys, without_key) = rows
            .first()
            .map_or((0, 0), |row| (row.keys, row.without_key));
        let numbered = (before..)
            .zip(rows.into_iter().filter_map(|row| row.key))
            .collect();
        let Page { items, next } = paging.page(numbered, |(index, _)| [index + 1]);
        Ok(Affected {
            items: items.into_iter().map(|(_, key)| key).collect(),
            next,
            keys,
            without_key,
        })
    }
}
