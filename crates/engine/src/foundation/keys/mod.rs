//! Everything that depends on `NIXIE_SECRET_KEY`: sealing letters, signing, and digests that nobody else can make.

mod compression;
mod maybe_sealed;
mod records;
mod ring;
mod store;
mod tables;
mod text;

use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac,
    signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey},
};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use nixie_letters::Letter;

pub use self::{
    maybe_sealed::MaybeSealed,
    records::Sealed,
    ring::Keyring,
    tables::SealedTable,
    text::{NO_KEY, SealedJson, SealedText, allow_unsealed_without_keys, unlocked},
};
use crate::{Error, Result};

const SALT_LEN: usize = 24;

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
    bytes
}

/// Keeps what a key derives for one job from standing in for another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Fingerprint = 0,
    Sealing = 1,
    SendableContent = 2,
    Payload = 3,
    Group = 4,
    Marker = 5,
    Failure = 6,
    Signing = 7,
    Endorsement = 8,
    BusinessKey = 9,
    Search = 10,
    Term = 11,
    Class = 12,
}

#[derive(Clone)]
pub struct SecretKey(hmac::Key);

impl SecretKey {
    /// `variable` is where the text came from, for the error.
    pub fn parse(variable: &str, text: &str) -> Result<Self> {
        match BASE64_STANDARD.decode(text.trim()) {
            Ok(bytes) if bytes.len() == 32 => Ok(Self::of(&bytes)),
            _ => Err(Error::Setup(format!(
                "{variable} is not 32 bytes in base64; make a key with `openssl rand -base64 32`"
            ))),
        }
    }

    pub fn generate() -> Self {
        Self::of(&random::<32>())
    }

    fn of(bytes: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, bytes))
    }

    pub(crate) fn digest(&self, purpose: Purpose, bytes: &[u8]) -> Vec<u8> {
        let mut digest = hmac::Context::with_key(&self.0);
        digest.update(&[purpose as u8]);
        digest.update(bytes);
        digest.sign().as_ref().to_vec()
    }

    /// A digest of the letter's body and attributes, which are all that a replay sends.
    pub(crate) fn content_digest(&self, letter: &Letter) -> Vec<u8> {
        let content =
            postcard::to_stdvec(&(&letter.body, &letter.attributes)).expect("a letter encodes");
        self.digest(Purpose::SendableContent, &content)
    }

    /// The public key that checks this key's signatures, in hex.
    pub fn public_key(&self) -> String {
        hex::encode(self.signer().public_key())
    }

    /// Gives the signature in hex.
    pub(crate) fn sign(&self, text: &str) -> String {
        hex::encode(self.signer().sign(text.as_bytes()))
    }

    fn signer(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&self.digest(Purpose::Signing, b"")).expect("32 bytes")
    }

    /// The result opens only under the same `name`.
    fn encrypt(&self, name: &str, mut text: Vec<u8>) -> Vec<u8> {
        let salt = random::<SALT_LEN>();
        let (cipher, nonce) = self.cipher(&salt);
        cipher
            .seal_in_place_append_tag(nonce, Aad::from(name), &mut text)
            .expect("a letter is short enough");
        [&salt[..], &text].concat()
    }

    fn decrypt<'a>(&self, name: &str, bytes: &'a mut [u8]) -> Option<&'a [u8]> {
        let (salt, text) = bytes.split_at_mut_checked(SALT_LEN)?;
        let (cipher, nonce) = self.cipher(salt);
        Some(cipher.open_in_place(nonce, Aad::from(name), text).ok()?)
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

/// The key and the signature are in hex.
pub fn is_signed(text: &str, public_key: &str, signature: &str) -> bool {
    let both = hex::decode(public_key)
        .ok()
        .zip(hex::decode(signature).ok());
    both.is_some_and(|(key, signature)| {
        UnparsedPublicKey::new(&ED25519, key)
            .verify(text.as_bytes(), &signature)
            .is_ok()
    })
}
