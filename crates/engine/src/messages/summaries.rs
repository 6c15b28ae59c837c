//! What lists and samples show of an arrival. It is derived from the sealed letter, and stored only where that is slow.

use std::collections::{BTreeMap, BTreeSet};

use nixie_letters::{Pointers, Reading};
use sqlx::{PgConnection, query_file_as};
use tokio::task::spawn_blocking;

use super::business_keys;
use crate::{
    Result,
    foundation::{
        keys::{self, Sealed, SealedJson},
        queues::{self, QueueId},
    },
};

/// A page's worth. More would hold up the other work of a runtime thread.
const MAX_OPENED_INLINE: usize = 64;

/// An arrival that is raw, removed or damaged has no preview and no facets.
pub struct Summary {
    pub preview: String,
    pub facets: Vec<String>,
    /// As they may be shown.
    pub business_keys: Vec<String>,
}

impl Summary {
    /// Its `version`, `source` or `kind`.
    pub fn label(&self, name: &str) -> Option<&str> {
        let mut facets = self.facets.iter();
        facets.find_map(|facet| facet.strip_prefix(name)?.strip_prefix('='))
    }
}

/// The column `summary`.
pub fn seal(reading: &Reading) -> Option<Vec<u8>> {
    (!reading.is_quick).then(|| {
        let summary = SealedJson(nixie_letters::Summary {
            preview: reading.preview.clone(),
            facets: reading.facets.clone(),
        });
        summary.seal().expect("a process that stores has its keys")
    })
}

/// One for each of the arrivals, in their order. A message has the id of its first arrival.
pub async fn load(db: &mut PgConnection, arrivals: &[i64]) -> Result<Vec<Summary>> {
    let stored = query_file_as!(Stored, "src/messages/sql/summaries_load.sql", arrivals);
    let stored = stored.fetch_all(&mut *db).await?;
    let to_read = stored.iter().filter(|one| one.sealed.is_some());
    let ids = Vec::from_iter(BTreeSet::from_iter(to_read.map(|one| one.queue)));
    let pointers = match ids.is_empty() {
        true => BTreeMap::new(),
        false => queues::pointers_by_queue(db, Some(ids.as_slice())).await?,
    };
    let open = move || Vec::from_iter(stored.into_iter().map(|one| one.open(&pointers)));
    Ok(match arrivals.len() <= MAX_OPENED_INLINE {
        true => open(),
        false => spawn_blocking(open).await.expect("reading cannot fail"),
    })
}

struct Stored {
    business_keys: Option<Vec<u8>>,
    summary: Option<Vec<u8>>,
    sealed: Option<Vec<u8>>,
    key_id: i16,
    sqs_message_id: String,
    queue: i32,
}

impl Stored {
    fn open(self, pointers: &BTreeMap<QueueId, Pointers>) -> Summary {
        let business_keys = business_keys::values(self.business_keys.as_deref());
        let stored = (self.summary.as_deref()).and_then(|stored| SealedJson::open(stored).ok());
        let nixie_letters::Summary { preview, facets } =
            stored.or_else(|| self.derive(pointers)).unwrap_or_default();
        Summary {
            preview,
            facets,
            business_keys,
        }
    }

    fn derive(self, pointers: &BTreeMap<QueueId, Pointers>) -> Option<nixie_letters::Summary> {
        let pointers = pointers.get(&QueueId(self.queue))?;
        let sealed = Sealed {
            key_id: self.key_id,
            name: self.sqs_message_id,
            bytes: self.sealed?,
        };
        let letter = keys::unlocked().ok()?.open(sealed).ok()?;
        Some(nixie_letters::summarize(&letter, pointers))
    }
}
