use nixie_letters::{Letter, Reading};

use crate::{
    aws::Received,
    keys::{Keyring, Purpose, Sealed},
    replays::Clues,
    triage::term_hashes,
};

/// A received message, read, masked and sealed. Its clear bytes are gone by the time it is stored.
pub struct Arrival {
    pub receipt: String,
    pub sealed: Sealed,
    pub reading: Reading,
    pub terms: Vec<i64>,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    pub verbatim: Content,
    pub original: Option<Content>,
    pub clues: Clues,
}

/// Stands for the bytes that a replay would send, so that planning decrypts nothing.
pub struct Content {
    pub digest: Vec<u8>,
    pub size: i32,
}

impl Arrival {
    pub fn business_keys(&self) -> serde_json::Value {
        let key = |(pointer, value): &(String, String)| serde_json::json!({ "pointer": pointer, "value": value });
        self.reading.business_keys.iter().map(key).collect()
    }

    pub fn new(keys: &Keyring, business_keys: &[String], received: Received) -> Self {
        let Received {
            sqs_message_id,
            receipt,
            letter,
        } = received;
        let content = |letter: &Letter| Content {
            digest: keys.first().content_digest(letter),
            size: letter.size() as i32,
        };
        let original = nixie_letters::original(&letter);
        let mut reading = nixie_letters::read(&letter, business_keys);
        let mut terms = std::mem::take(&mut reading.terms);
        terms.extend(nixie_letters::query_terms(&sqs_message_id));
        Self {
            receipt,
            reading,
            terms: term_hashes(&terms),
            source_arn: letter.source_arn().map(String::from),
            group_digest: letter
                .group_id()
                .map(|group| keys.first().digest(Purpose::Group, group.as_bytes())),
            verbatim: content(&letter),
            original: original.as_ref().map(content),
            clues: Clues::new(keys, &sqs_message_id, &letter, original.as_ref()),
            sealed: keys.seal(&sqs_message_id, &letter),
        }
    }
}
