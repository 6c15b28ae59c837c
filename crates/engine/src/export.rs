use futures::{Stream, stream};
use nixie_domain::{Page, Paging};
use serde::Serialize;

use crate::Result;

/// Every page of a list, with `batch` items in memory at a time.
pub fn json_lines<Item: Serialize, Loading>(
    batch: i64,
    load: impl Fn(Paging) -> Loading,
) -> impl Stream<Item = Result<String>>
where
    Loading: Future<Output = Result<Page<Item>>>,
{
    stream::try_unfold(Some(Paging::new(batch, None)), move |paging| {
        let loading = paging.map(&load);
        async move {
            let Some(loading) = loading else {
                return Ok(None);
            };
            let Page { items, next } = loading.await?;
            let lines = items
                .iter()
                .map(|item| serde_json::to_string(item).expect("an item encodes") + "\n");
            Ok(Some((
                lines.collect(),
                next.map(|next| Paging::new(batch, Some(next))),
            )))
        }
    })
}
