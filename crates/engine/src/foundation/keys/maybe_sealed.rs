//! A `sealed_text` for work that must go on even if the text cannot be opened.

use sqlx::{
    Decode, Encode, Postgres, Type,
    encode::IsNull,
    error::BoxDynError,
    postgres::{PgArgumentBuffer, PgTypeInfo, PgValueRef},
};

use super::{SealedText, text};
use crate::Error;

/// Unlike [`SealedText`], it can be a field of a table's whole row.
#[derive(Clone, Debug, PartialEq)]
pub enum MaybeSealed {
    Open(String),
    /// It is damaged, or this process has no keys. It is written back as it was read.
    Closed(Vec<u8>),
}

impl MaybeSealed {
    pub fn followed_by(self, more: &str) -> Self {
        Self::Open(String::from(self) + more)
    }
}

impl From<MaybeSealed> for String {
    fn from(text: MaybeSealed) -> Self {
        match text {
            MaybeSealed::Open(text) => text,
            MaybeSealed::Closed(_) => "[This stored text cannot be opened.]".into(),
        }
    }
}

impl Type<Postgres> for MaybeSealed {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_name("sealed_text")
    }

    fn compatible(given: &PgTypeInfo) -> bool {
        *given == Self::type_info() || *given == SealedText::type_info()
    }
}

impl Encode<'_, Postgres> for MaybeSealed {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        match self {
            Self::Open(text) => Encode::<Postgres>::encode(SealedText::seal(text)?, buffer),
            Self::Closed(stored) => Encode::<Postgres>::encode(stored.as_slice(), buffer),
        }
    }
}

impl Decode<'_, Postgres> for MaybeSealed {
    fn decode(value: PgValueRef) -> Result<Self, BoxDynError> {
        let stored = <&[u8] as Decode<Postgres>>::decode(value)?;
        match SealedText::open(stored) {
            Ok(text) => Ok(Self::Open(text)),
            Err(error) if matches!(error, Error::Damaged(_)) || !text::has_keys() => {
                Ok(Self::Closed(stored.into()))
            }
            Err(error) => Err(error.into()),
        }
    }
}
