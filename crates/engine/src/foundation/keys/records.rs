//! Sealing and opening records, and how their bytes are laid out.

use nixie_domain::Problem;
use nixie_letters::{Fetched, Letter};

use super::{
    Keyring, SecretKey,
    compression::{compress, decompress},
};
use crate::{Error, Result};

/// The first byte of a record, which a salt and the encrypted Zstandard frame follow.
const VERSION: u8 = 1;
/// The first byte of an arrival that has its object from S3. The length of the letter's record follows in four bytes,
/// then that record and the object's. SQL joins them too, and `letter_of` takes the first out.
const WITH_OBJECT: u8 = 2;

/// A letter, compressed and encrypted, and bound to its name so that rows cannot be swapped.
#[derive(Clone)]
pub struct Sealed {
    pub key_id: i16,
    /// A message's SQS id, or a name such as `edit/7`.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Sealed {
    pub fn is_removed(&self) -> bool {
        self.key_id == 0
    }

    /// Cuts off the record of its object, if it has one.
    fn take_object(&mut self) -> Option<Self> {
        let (length, both) = self
            .bytes
            .strip_prefix(&[WITH_OBJECT])?
            .split_first_chunk()?;
        let letter = both.get(..u32::from_be_bytes(*length) as usize)?.to_vec();
        let before_object = self.bytes.len() - both.len() + letter.len();
        let mut bytes = std::mem::replace(&mut self.bytes, letter);
        bytes.drain(..before_object);
        Some(Self {
            key_id: self.key_id,
            name: name_of_object(&self.name),
            bytes,
        })
    }

    fn with_object(self, object: &Self) -> Self {
        let length = (self.bytes.len() as u32).to_be_bytes();
        let parts: [&[u8]; 4] = [&[WITH_OBJECT], &length, &self.bytes, &object.bytes];
        Self {
            bytes: parts.concat(),
            ..self
        }
    }
}

impl Keyring {
    pub(crate) fn seal(&self, name: &str, letter: &Letter) -> Sealed {
        let plain = postcard::to_stdvec(letter).expect("a letter encodes");
        self.seal_bytes(name, &plain)
    }

    pub(crate) fn open(&self, mut sealed: Sealed) -> Result<Letter> {
        let (name, object) = (sealed.name.clone(), sealed.take_object());
        let mut letter: Letter =
            postcard::from_bytes(&self.open_bytes(sealed)?).map_err(|_| damaged(&name))?;
        if let Some(object) = object {
            let mut bytes = self.open_bytes(object)?;
            letter.fetched = Some(match bytes.pop() {
                Some(_) => Fetched::Body(bytes),
                None => Fetched::TooLarge,
            });
        }
        Ok(letter)
    }

    /// The record that goes behind that of the arrival with this key and name, and so has the same key.
    pub(crate) fn seal_object(&self, key_id: i16, name: &str, fetched: Fetched) -> Result<Sealed> {
        // One more byte tells an empty body from none.
        let plain = match fetched {
            Fetched::Body(mut bytes) => {
                bytes.reserve_exact(1);
                bytes.push(0);
                bytes
            }
            Fetched::TooLarge => vec![],
        };
        let key = self.keys.iter().find(|(id, _)| *id == key_id);
        let key = key.ok_or_else(|| lacks_key(name))?;
        Ok(wrap(key, &name_of_object(name), compress(&plain)))
    }

    pub(super) fn seal_bytes(&self, name: &str, plain: &[u8]) -> Sealed {
        wrap(&self.keys[0], name, compress(plain))
    }

    pub(super) fn open_bytes(&self, mut sealed: Sealed) -> Result<Vec<u8>> {
        decompress(self.unwrap(&mut sealed)?).ok_or_else(|| damaged(&sealed.name))
    }

    /// Text is sealed as the body of a letter, so that all records have one format.
    pub(crate) fn seal_text(&self, name: &str, body: String) -> Sealed {
        self.seal(
            name,
            &Letter {
                body,
                ..Letter::default()
            },
        )
    }

    pub(crate) fn open_text(&self, sealed: Sealed) -> Result<String> {
        Ok(self.open(sealed)?.body)
    }

    /// The same bytes under the current key.
    pub(crate) fn rewrap(&self, mut sealed: Sealed) -> Result<Sealed> {
        let object = sealed.take_object();
        let letter = self.rewrap_one(sealed)?;
        Ok(match object {
            Some(object) => letter.with_object(&self.rewrap_one(object)?),
            None => letter,
        })
    }

    fn rewrap_one(&self, mut sealed: Sealed) -> Result<Sealed> {
        let compressed = self.unwrap(&mut sealed)?.to_vec();
        Ok(wrap(&self.keys[0], &sealed.name, compressed))
    }

    fn unwrap<'a>(&self, sealed: &'a mut Sealed) -> Result<&'a [u8]> {
        let id = &sealed.name;
        match self
            .keys
            .iter()
            .find(|(key_id, _)| *key_id == sealed.key_id)
        {
            Some((_, key)) => match &mut sealed.bytes[..] {
                [VERSION, encrypted @ ..] => key.decrypt(id, encrypted).ok_or_else(|| damaged(id)),
                _ => Err(damaged(id)),
            },
            None if sealed.is_removed() => {
                Err(Problem::Conflict("This message's payload is no longer stored.".into()).into())
            }
            None => Err(lacks_key(id)),
        }
    }
}

fn wrap((key_id, key): &(i16, SecretKey), name: &str, compressed: Vec<u8>) -> Sealed {
    Sealed {
        key_id: *key_id,
        name: name.into(),
        bytes: [&[VERSION], &key.encrypt(name, compressed)[..]].concat(),
    }
}

fn name_of_object(arrival: &str) -> String {
    format!("{arrival}/object")
}

fn lacks_key(id: &str) -> Error {
    Error::Setup(format!(
        "message {id} is sealed under a key that this process lacks; restart it with the keys that \
         the others have"
    ))
}

fn damaged(id: &str) -> Error {
    Error::Damaged(format!(
        "the stored bytes of message {id} have been changed"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_letter_opens_only_unchanged_and_in_its_own_row() {
        let keys = Keyring::new(vec![(1, SecretKey::generate())], SecretKey::generate());
        let letter = Letter {
            body: "order 48113".into(),
            ..Letter::default()
        };
        assert_eq!(keys.open(keys.seal("a", &letter)).unwrap(), letter);

        let moved = Sealed {
            name: "b".into(),
            ..keys.seal("a", &letter)
        };
        let mut changed = keys.seal("a", &letter);
        changed.bytes[super::super::SALT_LEN] ^= 1;
        let cut = Sealed {
            bytes: vec![0; 3],
            ..keys.seal("a", &letter)
        };
        for sealed in [moved, changed, cut] {
            assert!(matches!(keys.open(sealed), Err(Error::Damaged(_))));
        }
    }

    #[test]
    fn an_object_opens_and_changes_keys_with_its_own_letter_only() {
        let (old, new) = ((1, SecretKey::generate()), (2, SecretKey::generate()));
        let ring = |keys| Keyring::new(keys, SecretKey::generate());
        let both = ring(vec![new.clone(), old.clone()]);
        let (before, after) = (ring(vec![old]), ring(vec![new]));
        for fetched in [
            Fetched::Body(b"order 48113".to_vec()),
            Fetched::Body(vec![]),
            Fetched::TooLarge,
        ] {
            let object = both.seal_object(1, "a", fetched.clone()).unwrap();
            let joined = |name: &str| before.seal(name, &Letter::default()).with_object(&object);
            let rotated = both.rewrap(joined("a")).unwrap();
            assert_eq!(after.open(rotated).unwrap().fetched, Some(fetched));
            assert!(matches!(both.open(joined("b")), Err(Error::Damaged(_))));
        }
    }
}
