//! How a listed key is stored, so that it matches on its real value and still shows no secret.

use nixie_letters::{Letter, Pointers};
use serde_json::json;

use crate::{
    foundation::keys::{Keyring, SealedText},
    messages::business_keys::{folded_digest, key_digest},
};

/// A row of `listed_keys`.
pub struct Entry {
    /// The key as it may be shown.
    pub sealed: Vec<u8>,
    pub digest: i64,
    pub folded: i64,
}

impl Entry {
    pub fn new(keys: &Keyring, real: &str, is_hidden: bool) -> Self {
        let digest = key_digest(keys, real);
        let sealed = match is_hidden {
            true => SealedText::seal(&stand_in(digest)),
            false => SealedText::seal(real),
        };
        Self {
            sealed: sealed.expect("a process that stores has its keys"),
            digest,
            folded: folded_digest(keys, real),
        }
    }
}

/// What is shown for a masked key.
pub fn stand_in(digest: i64) -> String {
    format!("[masked] {:012x}", (digest as u64) >> 16)
}

/// Whether masking hides whatever stands at a business key's pointer.
pub fn is_secret_field(pointer: &str, of_queue: &Pointers) -> bool {
    ListedField::new(pointer, of_queue.clone()).is_secret
}

/// The business key that a list is of. Its entries are masked exactly where a message's key would be.
pub struct ListedField {
    pointers: Pointers,
    /// Whether masking hides whatever stands there.
    is_secret: bool,
}

impl ListedField {
    pub fn new(pointer: &str, of_queue: Pointers) -> Self {
        let pointers = Pointers {
            business_keys: vec![pointer.into()],
            ..of_queue
        };
        let field = Self {
            pointers,
            is_secret: false,
        };
        Self {
            is_secret: field.hides("4111111111111111"),
            ..field
        }
    }

    pub fn pointer(&self) -> &str {
        &self.pointers.business_keys[0]
    }

    fn hides(&self, key: &str) -> bool {
        let steps = Vec::from_iter(self.pointer().split('/').skip(1));
        let payload = steps.into_iter().rfold(
            json!(key),
            |inner, step| json!({ step.replace("~1", "/").replace("~0", "~"): inner }),
        );
        let letter = Letter {
            body: payload.to_string(),
            ..Letter::default()
        };
        !nixie_letters::read(&letter, &self.pointers)
            .hidden_keys
            .is_empty()
    }

    pub fn entry(&self, keys: &Keyring, key: &str) -> Entry {
        let key = nixie_letters::bounded_key(key);
        let is_hidden = self.is_secret || nixie_letters::mask(&key) != key && self.hides(&key);
        Entry::new(keys, &key, is_hidden)
    }
}
