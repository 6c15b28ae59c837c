//! Counts and sorts the business keys of a selection, which Postgres cannot read.
//!
//! A value is one key in whichever fields it is, as it is to a search, and a message counts once for it. The first
//! pass over the messages keeps eight bytes for each key. Each further pass gives as many keys as fit into a window.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hasher},
    sync::Arc,
};

use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use nixie_domain::{AffectedKey, Counts, MessageState};
use sqlx::PgConnection;
use tokio::task::spawn_blocking;

use super::{MessageFilter, store};
use crate::{
    Result,
    foundation::database::Database,
    messages::business_keys::{self, BusinessKey},
};

const CHUNK: usize = 2000;
const WINDOW_BYTES: usize = 24 << 20;
/// About what a key takes in a window, beside its text.
const ENTRY_BYTES: usize = 150;

/// A key's first field, its length and itself. Shorter keys come first, which puts numbers in their order.
type Rank = (usize, usize, String);

#[derive(Default)]
pub struct KeyCensus {
    /// By pointer, the sorted hashes of the values there.
    fields: BTreeMap<String, Vec<u64>>,
    pub keys: i64,
    pub without_key: i64,
}

impl KeyCensus {
    pub async fn take(db: &mut PgConnection, filter: &MessageFilter) -> Result<Self> {
        let census = pass(db, filter, Self::default(), Self::add).await?;
        let census = spawn_blocking(move || census.finish());
        Ok(census.await.expect("counting cannot fail"))
    }

    fn add(&mut self, _: MessageState, keys: Vec<BusinessKey>) {
        self.without_key += i64::from(keys.is_empty());
        for BusinessKey { pointer, value } in keys {
            self.fields.entry(pointer).or_default().push(hash(&value));
        }
    }

    fn finish(mut self) -> Self {
        for hashes in self.fields.values_mut() {
            hashes.sort_unstable();
            hashes.dedup();
            hashes.shrink_to_fit();
        }
        let mut keys = 0;
        for (field, hashes) in self.fields.values().enumerate() {
            let firsts = hashes.iter().map(|&hash| self.first_field(hash));
            keys += firsts.filter(|&first| first == Some(field)).count() as i64;
        }
        Self { keys, ..self }
    }

    fn first_field(&self, hash: u64) -> Option<usize> {
        let mut fields = self.fields.values();
        fields.position(|hashes| hashes.binary_search(&hash).is_ok())
    }

    fn describe(&self, key: String, counts: Counts) -> AffectedKey {
        let (hash, fields) = (hash(&key), self.fields.iter());
        let fields = fields.filter(|(_, hashes)| hashes.binary_search(&hash).is_ok());
        let fields = Vec::from_iter(fields.map(|(pointer, _)| pointer.clone()));
        AffectedKey {
            key,
            field: fields.first().cloned().unwrap_or_default(),
            fields,
            messages: counts.total(),
            counts,
        }
    }

    /// The first `most` keys, less those that are newer than the census. A slow reader holds no connection.
    pub fn in_order(
        self,
        db: Database,
        filter: MessageFilter,
        most: usize,
    ) -> BoxStream<'static, Result<AffectedKey>> {
        let first = (db, filter, Some(Window::new(Arc::new(self), None, most)));
        let windows = stream::try_unfold(first, |(db, filter, window)| async move {
            let Some(window) = window else {
                return Ok(None);
            };
            let window = pass(&mut *db.read().await?, &filter, window, Window::add).await?;
            let next = window.following();
            Result::<_>::Ok(Some((window.into_keys(), (db, filter, next))))
        });
        windows.try_flatten().boxed()
    }
}

/// The first keys after a rank.
struct Window {
    census: Arc<KeyCensus>,
    after: Option<Rank>,
    /// The first key that there was no room for.
    end: Option<Rank>,
    most: usize,
    bytes: usize,
    keys: BTreeMap<Rank, Counts>,
}

impl Window {
    fn new(census: Arc<KeyCensus>, after: Option<Rank>, most: usize) -> Self {
        Self {
            census,
            after,
            end: None,
            most,
            bytes: 0,
            keys: BTreeMap::new(),
        }
    }

    fn add(&mut self, state: MessageState, keys: Vec<BusinessKey>) {
        let mut values = Vec::from_iter(keys.into_iter().map(|key| key.value));
        values.sort();
        values.dedup();
        for value in values {
            if let Some(field) = self.census.first_field(hash(&value)) {
                self.count((field, value.chars().count(), value), state);
            }
        }
    }

    fn count(&mut self, rank: Rank, state: MessageState) {
        if self.after.as_ref().is_some_and(|after| rank <= *after)
            || self.end.as_ref().is_some_and(|end| rank >= *end)
        {
            return;
        }
        let bytes = ENTRY_BYTES + rank.2.len();
        let counts = self.keys.entry(rank).or_default();
        if counts.total() == 0 {
            self.bytes += bytes;
        }
        counts.add(state);
        while self.keys.len() > self.most || self.bytes > WINDOW_BYTES {
            let (last, _) = self.keys.pop_last().expect("it is too full");
            self.bytes -= ENTRY_BYTES + last.2.len();
            self.end = Some(last);
        }
    }

    fn into_keys(self) -> BoxStream<'static, Result<AffectedKey>> {
        let Self { census, keys, .. } = self;
        let keys = keys.into_iter();
        stream::iter(keys.map(move |((_, _, key), counts)| Ok(census.describe(key, counts))))
            .boxed()
    }

    fn following(&self) -> Option<Self> {
        let (last, _) = self.keys.last_key_value()?;
        let left = self.most - self.keys.len();
        (self.end.is_some() && left > 0)
            .then(|| Self::new(self.census.clone(), Some(last.clone()), left))
    }
}

fn hash(value: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(value.as_bytes());
    hasher.finish()
}

/// Gives each selected message's state and keys to `add`, on a blocking thread.
async fn pass<T: Send + 'static>(
    db: &mut PgConnection,
    filter: &MessageFilter,
    mut tally: T,
    add: fn(&mut T, MessageState, Vec<BusinessKey>),
) -> Result<T> {
    let mut chunks = store::business_keys(db, filter).try_chunks(CHUNK);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| error.1)?;
        let adding = spawn_blocking(move || {
            for (state, sealed) in chunk {
                add(&mut tally, state, business_keys::open(sealed.as_deref()));
            }
            tally
        });
        tally = adding.await.expect("counting cannot fail");
    }
    Ok(tally)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_give_each_key_once_in_order_with_all_of_its_messages() {
        const KEYS: usize = 12;
        let padding = "0".repeat(WINDOW_BYTES / 8);
        let message = |number: usize| {
            vec![BusinessKey {
                pointer: "/id".into(),
                value: format!("{}{padding}", number * 7 % KEYS),
            }]
        };
        let mut census = KeyCensus::default();
        (0..KEYS).for_each(|number| census.add(MessageState::Parked, message(number)));

        let mut next = Some(Window::new(Arc::new(census.finish()), None, usize::MAX));
        let (mut windows, mut found) = (0, vec![]);
        while let Some(mut window) = next {
            (0..2 * KEYS).for_each(|number| window.add(MessageState::Parked, message(number)));
            (windows, next) = (windows + 1, window.following());
            for ((_, _, key), counts) in window.keys {
                let number: usize = key[..key.len() - padding.len()].parse().unwrap();
                found.push((number, counts.parked));
            }
        }
        assert!(windows > 1);
        assert_eq!(found, Vec::from_iter((0..KEYS).map(|number| (number, 2))));
    }
}
