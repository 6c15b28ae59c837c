//! Base64 and binary that hold a secret which only the letter's own reading could find, such as one
//! that is known by the name of its Protobuf field. They are masked whole, wherever they appear.

use std::collections::BTreeSet;

use crate::encodings::decode_base64;

#[derive(Clone, Default)]
pub struct EncodedSecrets {
    texts: BTreeSet<String>,
    bytes: BTreeSet<Vec<u8>>,
}

impl EncodedSecrets {
    pub fn add_text(&mut self, text: &str) {
        self.texts.insert(text.into());
        self.add_bytes(text.as_bytes());
        self.bytes.extend(decode_base64(text));
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        self.bytes.insert(bytes.into());
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.texts.contains(text)
    }

    pub fn has_bytes(&self, bytes: &[u8]) -> bool {
        self.bytes.contains(bytes)
    }
}
