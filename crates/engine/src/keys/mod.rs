//! Everything that depends on `NIXIE_SECRET_KEY`: sealing letters, and digests that nobody else can make.

mod store;

use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac,
};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use nixie_letters::Letter;

use crate::{Database, Error, Result};

const SALT_LEN: usize = 24;

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
    bytes
}

/// Keeps what a key derives for one job from standing in for another.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Fingerprint = 0,
    Sealing = 1,
    Content = 2,
    Payload = 3,
    Group = 4,
    Marker = 5,
    Failure = 6,
}

pub struct SecretKey(hmac::Key);

impl SecretKey {
    /// `variable` is where the text came from, for the error.
    pub fn parse(variable: &str, text: &str) -> Result<Self> {
        match BASE64_STANDARD.decode(text.trim()) {
            Ok(bytes) if bytes.len() == 32 => Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, &bytes))),
            _ => Err(Error::Setup(format!(
                "{variable} is not 32 bytes in base64; make a key with `openssl rand -base64 32`"
            ))),
        }
    }

    pub fn generate() -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, &random::<32>()))
    }

    pub(crate) fn digest(&self, purpose: Purpose, bytes: &[u8]) -> Vec<u8> {
        let mut digest = hmac::Context::with_key(&self.0);
        digest.update(&[purpose as u8]);
        digest.update(bytes);
        digest.sign().as_ref().to_vec()
    }

    /// Stands for a letter's body and attributes, which are all that a replay sends.
    pub(crate) fn content_digest(&self, letter: &Letter) -> Vec<u8> {
        let content =
            postcard::to_stdvec(&(&letter.body, &letter.attributes)).expect("a letter encodes");
        self.digest(Purpose::Content, &content)
    }

    /// Each record has its own cipher key, so no number of records wears the secret key out.
    fn cipher(&self, salt: &[u8]) -> (LessSafeKey, Nonce) {
        let key =
            UnboundKey::new(&AES_256_GCM, &self.digest(Purpose::Sealing, salt)).expect("32 bytes");
        (
            LessSafeKey::new(key),
            Nonce::assume_unique_for_key([0; NONCE_LEN]),
        )
    }
}

/// A letter, compressed and encrypted, and bound to its SQS id so that rows cannot be swapped.
#[derive(Clone)]
pub(crate) struct Sealed {
    pub key_id: i16,
    pub sqs_message_id: String,
    pub bytes: Vec<u8>,
}

/// The keys of one database by id. The first seals; all of them open.
pub struct Keyring(Vec<(i16, SecretKey)>);

impl Keyring {
    /// Refuses keys that could not open everything in the database.
    pub async fn unlock(db: &Database, current: SecretKey, old: Vec<SecretKey>) -> Result<Self> {
        let fingerprint = |key: &SecretKey| key.digest(Purpose::Fingerprint, b"");
        let mut tx = db.write().await?;
        let mut known = store::lock_all(&mut tx).await?;
        let mut take_id = |key: &SecretKey| known.remove(&fingerprint(key));
        let current_id = take_id(&current);
        let mut keys: Vec<_> = old
            .into_iter()
            .filter_map(|key| Some((take_id(&key)?, key)))
            .collect();
        if !known.is_empty() {
            return Err(Error::Setup(
                "NIXIE_SECRET_KEY does not match this database; set the key it was created with, \
                 or list every earlier key in NIXIE_OLD_SECRET_KEYS"
                    .into(),
            ));
        }
        let id = match current_id {
            Some(id) => id,
            None => store::add(&mut tx, &fingerprint(&current)).await?,
        };
        tx.commit().await?;
        keys.insert(0, (id, current));
        Ok(Self(keys))
    }

    pub(crate) fn current(&self) -> &SecretKey {
        &self.0[0].1
    }

    /// The key that the database was created with, for digests that must stay equal across keys.
    pub(crate) fn first(&self) -> &SecretKey {
        &self
            .0
            .iter()
            .min_by_key(|(id, _)| id)
            .expect("a keyring has a key")
            .1
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &SecretKey> {
        self.0.iter().map(|(_, key)| key)
    }

    pub(crate) fn seal(&self, sqs_message_id: &str, letter: &Letter) -> Sealed {
        let plain = postcard::to_stdvec(letter).expect("a letter encodes");
        let mut text = zstd::bulk::compress(&plain, 1).expect("compressing in memory works");
        let salt = random::<SALT_LEN>();
        let (cipher, nonce) = self.current().cipher(&salt);
        cipher
            .seal_in_place_append_tag(nonce, Aad::from(sqs_message_id), &mut text)
            .expect("a letter is short enough");
        Sealed {
            key_id: self.0[0].0,
            sqs_message_id: sqs_message_id.into(),
            bytes: [&salt[..], &text].concat(),
        }
    }

    pub(crate) fn open(&self, mut sealed: Sealed) -> Result<Letter> {
        let id = &sealed.sqs_message_id;
        let Some((_, key)) = self.0.iter().find(|(key_id, _)| *key_id == sealed.key_id) else {
            return Err(Error::Setup(format!(
                "message {id} is sealed under a newer key; restart this process with the current NIXIE_SECRET_KEY"
            )));
        };
        let mut open = || {
            let (salt, text) = sealed.bytes.split_at_mut_checked(SALT_LEN)?;
            let (cipher, nonce) = key.cipher(salt);
            let compressed = cipher.open_in_place(nonce, Aad::from(id), text).ok()?;
            postcard::from_bytes(&zstd::decode_all(&*compressed).ok()?).ok()
        };
        open().ok_or_else(|| {
            Error::Damaged(format!(
                "the stored bytes of message {id} have been changed"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_letter_opens_only_unchanged_and_in_its_own_row() {
        let keys = Keyring(vec![(1, SecretKey::generate())]);
        let letter = Letter {
            body: "order 48113".into(),
            ..Letter::default()
        };
        assert_eq!(keys.open(keys.seal("a", &letter)).unwrap(), letter);

        let moved = Sealed {
            sqs_message_id: "b".into(),
            ..keys.seal("a", &letter)
        };
        let mut changed = keys.seal("a", &letter);
        changed.bytes[SALT_LEN] ^= 1;
        let cut = Sealed {
            bytes: vec![0; 3],
            ..keys.seal("a", &letter)
        };
        for sealed in [moved, changed, cut] {
            assert!(matches!(keys.open(sealed), Err(Error::Damaged(_))));
        }
    }
}
