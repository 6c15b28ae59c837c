//! How a listed key is stored, so that it matches on its real value and still shows no secret.

use nixie_letters::{Letter, Pointers};
use serde_json::json;

use crate::foundation::keys::{Keyring, Purpose};

/// Lets a key be matched on its real value where that may not be stored.
pub fn key_digest(keys: &Keyring, key: &str) -> String {
    hex::encode(
        &keys
            .digest_key()
            .digest(Purpose::BusinessKey, key.as_bytes())[..16],
    )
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

    /// A key as it may be stored, and its digest.
    pub fn entry(&self, keys: &Keyring, key: &str) -> (String, String) {
        let key = nixie_letters::bounded_key(key);
        let digest = key_digest(keys, &key);
        match self.is_secret || nixie_letters::mask(&key) != key && self.hides(&key) {
            true => (format!("[masked] {}", &digest[..12]), digest),
            false => (key, digest),
        }
    }
}
