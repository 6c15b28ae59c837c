//! Who is affected: the distinct business keys of a selection.

use futures::TryStreamExt;
use nixie_domain::{Actor, Affected, Page, Paging, Selection};

use super::{KeyCensus, Search};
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
        let most = before.saturating_add(paging.rows()?) as usize;
        let census = KeyCensus::take(&mut tx, &filter).await?;
        let (keys, without_key) = (census.keys, census.without_key);
        tx.commit().await?;
        let mut all = census.in_order(self.db.clone(), filter, most);
        let (mut index, mut numbered) = (0, vec![]);
        while let Some(key) = all.try_next().await? {
            if index >= before {
                numbered.push((index, key));
            }
            index += 1;
        }
        let Page { items, next } = paging.page(numbered, |(index, _)| [index + 1]);
        Ok(Affected {
            items: items.into_iter().map(|(_, key)| key).collect(),
            next,
            keys,
            without_key,
        })
    }
}
