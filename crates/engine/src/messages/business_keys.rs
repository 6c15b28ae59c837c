//! How business keys are stored: sealed as they may be shown, and as keyed digests of their real values.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::foundation::keys::{Keyring, Purpose, SealedJson};

/// It is stored as a pair, and release 3e69364 stored it as an object. Serde reads both.
#[derive(Deserialize)]
pub struct BusinessKey {
    pub pointer: String,
    pub value: String,
}

/// The column `business_keys`, for these pointers and shown values.
pub fn seal(shown: &[(String, String)]) -> Option<Vec<u8>> {
    let sealed = (!shown.is_empty()).then(|| SealedJson(shown).seal());
    (sealed.transpose()).expect("a process that stores has its keys")
}

/// Keys that cannot be opened count as none, so that one damaged record stops no list.
pub fn open(stored: Option<&[u8]>) -> Vec<BusinessKey> {
    let opened = stored.and_then(|stored| SealedJson::open(stored).ok());
    opened.unwrap_or_default()
}

/// As [`open`], without the pointers.
pub fn values(stored: Option<&[u8]>) -> Vec<String> {
    open(stored).into_iter().map(|key| key.value).collect()
}

/// The column `key_digests`. Of two values at one pointer, the later is the real one.
pub fn digests<'a>(
    keys: &Keyring,
    found: impl IntoIterator<Item = &'a (String, String)>,
) -> Option<Vec<i64>> {
    let mut real = BTreeMap::<String, String>::new();
    real.extend(found.into_iter().cloned());
    let digests = real.iter().flat_map(|(pointer, key)| {
        [
            pointer_digest(keys, pointer),
            key_digest(keys, key),
            folded_digest(keys, key),
        ]
    });
    (!real.is_empty()).then(|| digests.collect())
}

pub fn key_digest(keys: &Keyring, key: &str) -> i64 {
    let digest = (keys.digest_key()).digest(Purpose::BusinessKey, key.as_bytes());
    i64::from_be_bytes(*digest.first_chunk().expect("32 bytes"))
}

/// No key holds NUL, so this equals no key's digest.
pub fn pointer_digest(keys: &Keyring, pointer: &str) -> i64 {
    key_digest(keys, &format!("pointer\0{pointer}"))
}

/// Equal for the keys that a spreadsheet or a person may turn into each other.
pub fn folded_digest(keys: &Keyring, key: &str) -> i64 {
    let key = key.trim_start_matches('0').to_lowercase();
    key_digest(keys, &format!("folded\0{key}"))
}
