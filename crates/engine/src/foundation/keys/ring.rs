//! The current and earlier secret keys, and the lasting key that they open.

use std::hash::Hasher;

use siphasher::sip::SipHasher24;
use sqlx::PgConnection;

use super::{Purpose, SecretKey, random, store, text};
use crate::{Error, Result, foundation::database::Database};

const LASTING: &str = "the lasting key";

#[derive(Clone)]
pub struct Keyring {
    /// Each key with its id in the database. The first seals new records, and any of them opens its own.
    pub(super) keys: Vec<(i16, SecretKey)>,
    lasting: SecretKey,
    /// A message has hundreds of search terms, for which HMAC is too slow.
    term_hasher: SipHasher24,
}

impl Keyring {
    /// Refuses keys that could not open everything in the database. Every key gets an id, so that a process can
    /// open what others will seal with a key that it holds but does not use yet.
    pub async fn unlock(db: &Database, current: SecretKey, old: Vec<SecretKey>) -> Result<Self> {
        let fingerprint = |key: &SecretKey| key.digest(Purpose::Fingerprint, b"");
        let given = Vec::from_iter([current].into_iter().chain(old));
        let mut tx = db.write().await?;
        let mut known = store::lock_all(&mut tx).await?;
        let key_of =
            |row: &store::StoredKey| given.iter().find(|key| fingerprint(key) == row.fingerprint);
        let unwrap = |row: &store::StoredKey| {
            Some(
                key_of(row)?
                    .decrypt(LASTING, &mut row.lasting_key.clone())?
                    .to_vec(),
            )
        };
        let lasting = if known.is_empty() {
            Some(random::<32>().to_vec())
        } else {
            known.iter().find_map(unwrap)
        };
        let absent = Vec::from_iter(known.iter().filter(|row| key_of(row).is_none()));
        let opens_everything = store::retire(&mut tx, &absent).await?;
        let Some(lasting) = lasting.filter(|_| opens_everything) else {
            return Err(Error::Setup(
                "NIXIE_SECRET_KEY does not match this database; set its current key, and list in NIXIE_OLD_SECRET_KEYS \
                 every earlier one that still seals anything"
                    .into(),
            ));
        };

        let mut ring = Self::new(vec![], SecretKey::of(&lasting));
        for key in given {
            let id = match known
                .iter()
                .find(|row| row.fingerprint == fingerprint(&key))
            {
                Some(row) => row.id,
                None => {
                    let (wrapped, public_key) =
                        (key.encrypt(LASTING, lasting.clone()), key.public_key());
                    store::add(
                        &mut tx,
                        &fingerprint(&key),
                        &wrapped,
                        &public_key,
                        &ring.endorsement(&public_key),
                    )
                    .await?;
                    known = store::lock_all(&mut tx).await?;
                    known.last().expect("it was just added").id
                }
            };
            ring.keys.push((id, key));
        }
        tx.commit().await?;
        text::seal_with(&ring);
        Ok(ring)
    }

    pub(super) fn new(keys: Vec<(i16, SecretKey)>, lasting: SecretKey) -> Self {
        let term_key = lasting.digest(Purpose::Term, b"");
        Self {
            keys,
            lasting,
            term_hasher: SipHasher24::new_with_key(term_key.first_chunk().expect("32 bytes")),
        }
    }

    pub(crate) fn term_hasher(&self) -> SipHasher24 {
        self.term_hasher
    }

    /// Stands for an SQS id, an id in an envelope or the id that a failure names, so that these can be joined.
    pub(crate) fn id_digest(&self, id: &str) -> i64 {
        let mut hasher = self.term_hasher;
        hasher.write(b"id\0");
        hasher.write(id.as_bytes());
        hasher.finish() as i64
    }

    pub(crate) fn id_digests(&self, ids: &[String]) -> Vec<i64> {
        ids.iter().map(|id| self.id_digest(id)).collect()
    }

    pub fn current(&self) -> &SecretKey {
        &self.keys[0].1
    }

    pub(crate) fn current_id(&self) -> i16 {
        self.keys[0].0
    }

    pub(crate) fn other_ids(&self) -> Vec<i16> {
        let ids = self.keys.iter().map(|(id, _)| *id);
        ids.filter(|&id| id != self.current_id()).collect()
    }

    /// The key for digests, which must stay equal when the secret key is rotated.
    pub(crate) fn digest_key(&self) -> &SecretKey {
        &self.lasting
    }

    fn endorsement(&self, public_key: &str) -> Vec<u8> {
        self.lasting
            .digest(Purpose::Endorsement, public_key.as_bytes())
    }

    /// The public key of every secret key that this database has had.
    pub(crate) async fn public_keys(&self, db: &mut PgConnection) -> Result<Vec<String>> {
        let keys = store::public_keys(db).await?.into_iter();
        Ok(keys
            .filter(|(key, endorsement)| self.endorsement(key) == *endorsement)
            .map(|(key, _)| key)
            .collect())
    }
}
