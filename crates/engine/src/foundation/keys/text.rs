//! Columns of the type `sealed_text`. A value is sealed as it is bound to a query, and opened as it is read from a row.

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, Ordering},
};

use serde::{Serialize, de::DeserializeOwned};
use sqlx::{
    Decode, Encode, Postgres, Type,
    encode::IsNull,
    error::BoxDynError,
    postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef},
};

use super::{Keyring, Sealed};
use crate::{Error, Result};

/// The key that an unsealed text names.
pub const NO_KEY: i16 = 0;
const UNSEALED: u8 = 0;
const NAME: &str = "text";

/// A process has one database, and sqlx gives an encoder no way to be handed its keys.
static KEYS: OnceLock<Keyring> = OnceLock::new();
static ALLOWS_UNSEALED: AtomicBool = AtomicBool::new(false);

pub(super) fn seal_with(keys: &Keyring) {
    KEYS.get_or_init(|| keys.clone());
}

/// For a command that needs no key, because it writes only Nixie's own words.
pub fn allow_unsealed_without_keys() {
    ALLOWS_UNSEALED.store(true, Ordering::Relaxed);
}

pub(super) fn has_keys() -> bool {
    KEYS.get().is_some()
}

/// The keys of this process, unless it runs without any.
pub fn unlocked() -> Result<&'static Keyring> {
    KEYS.get()
        .ok_or_else(|| Error::Setup("this needs NIXIE_SECRET_KEY, which is not set".into()))
}

/// Bind it as `SealedText::from(text) as _`, and read it as `AS "name: SealedText"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SealedText(pub String);

/// As [`SealedText`], for a value that is stored as JSON.
#[derive(Clone, Debug)]
pub struct SealedJson<T>(pub T);

impl SealedText {
    pub fn seal(text: &str) -> Result<Vec<u8>> {
        if !has_keys() && ALLOWS_UNSEALED.load(Ordering::Relaxed) {
            return Ok([&[UNSEALED][..], &NO_KEY.to_be_bytes(), text.as_bytes()].concat());
        }
        let Sealed { key_id, bytes, .. } = unlocked()?.seal_bytes(NAME, text.as_bytes());
        let (version, rest) = bytes.split_at(1);
        Ok([version, &key_id.to_be_bytes(), rest].concat())
    }

    pub fn open(stored: &[u8]) -> Result<String> {
        let damaged = || Error::Damaged("a stored text has been changed".into());
        let (&[version, high, low], rest) = stored.split_first_chunk().ok_or_else(damaged)?;
        let bytes = match version {
            UNSEALED => rest.to_vec(),
            _ => unlocked()?.open_bytes(Sealed {
                key_id: i16::from_be_bytes([high, low]),
                name: NAME.into(),
                bytes: [&[version], rest].concat(),
            })?,
        };
        String::from_utf8(bytes).map_err(|_| damaged())
    }
}

impl<T: Serialize> SealedJson<T> {
    pub fn seal(&self) -> Result<Vec<u8>> {
        SealedText::seal(&serde_json::to_string(&self.0).expect("the value encodes"))
    }
}

impl<T: DeserializeOwned> SealedJson<T> {
    pub fn open(stored: &[u8]) -> Result<T> {
        serde_json::from_str(&SealedText::open(stored)?)
            .map_err(|error| Error::Damaged(format!("a stored value cannot be read: {error}")))
    }
}

impl From<&str> for SealedText {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<SealedText> for String {
    fn from(text: SealedText) -> Self {
        text.0
    }
}

impl Type<Postgres> for SealedText {
    fn type_info() -> PgTypeInfo {
        <Vec<u8> as Type<Postgres>>::type_info()
    }
}

impl PgHasArrayType for SealedText {
    fn array_type_info() -> PgTypeInfo {
        <Vec<u8> as PgHasArrayType>::array_type_info()
    }
}

impl Encode<'_, Postgres> for SealedText {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Encode::<Postgres>::encode(Self::seal(&self.0)?, buffer)
    }
}

impl Decode<'_, Postgres> for SealedText {
    fn decode(value: PgValueRef) -> Result<Self, BoxDynError> {
        let stored = <&[u8] as Decode<Postgres>>::decode(value)?;
        Ok(Self(Self::open(stored)?))
    }
}

impl<T> Type<Postgres> for SealedJson<T> {
    fn type_info() -> PgTypeInfo {
        SealedText::type_info()
    }
}

impl<T: Serialize> Encode<'_, Postgres> for SealedJson<T> {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Encode::<Postgres>::encode(self.seal()?, buffer)
    }
}

impl<T: DeserializeOwned> Decode<'_, Postgres> for SealedJson<T> {
    fn decode(value: PgValueRef) -> Result<Self, BoxDynError> {
        let stored = <&[u8] as Decode<Postgres>>::decode(value)?;
        Ok(Self(Self::open(stored)?))
    }
}
