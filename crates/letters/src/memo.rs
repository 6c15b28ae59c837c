//! Remembers what a slow, pure function gave, since a flood repeats a few errors.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Past this, all is forgotten. What still repeats is soon learned again.
const MAX_BYTES: usize = 1 << 20;
/// About what an entry takes besides its key.
const ENTRY_BYTES: usize = 1024;

pub struct Memo<T>(Mutex<Entries<T>>);

struct Entries<T> {
    values: BTreeMap<Vec<String>, T>,
    bytes: usize,
}

impl<T: Clone> Memo<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Entries {
            values: BTreeMap::new(),
            bytes: 0,
        }))
    }

    /// `compute` must depend on `arguments` alone.
    pub fn get<'a>(
        &self,
        arguments: impl IntoIterator<Item = &'a str>,
        compute: impl FnOnce() -> T,
    ) -> T {
        let key = Vec::from_iter(arguments.into_iter().map(String::from));
        if let Some(value) = self.lock().values.get(&key) {
            return value.clone();
        }
        let value = compute();
        let bytes = ENTRY_BYTES + key.iter().map(String::len).sum::<usize>();
        let mut entries = self.lock();
        if entries.bytes + bytes > MAX_BYTES {
            (entries.values, entries.bytes) = Default::default();
        }
        entries.bytes += bytes;
        entries.values.insert(key, value.clone());
        value
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
