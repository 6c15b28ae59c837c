//! Loading, opening and checking the letters of a wave. It changes nothing, so it needs no lock.

use std::{mem::take, sync::Arc};

use futures::TryStreamExt;
use nixie_aws::Outgoing;
use nixie_domain::{Destination, ReplayId, SendMode};
use nixie_letters::Letter;
use sqlx::PgConnection;
use tokio::task::spawn_blocking;

use crate::{
    Error, Result,
    foundation::{database::column, keys::Keyring},
    replays::{
        marker,
        returns::payload_digest,
        sends::SendRow,
        store::edits::{self, SealedContent},
    },
};

/// A wave's size counts what goes out. The envelopes that it is taken from can be far larger.
const SEALED_BYTES_AT_ONCE: usize = 256 << 10;

#[derive(Clone)]
pub struct Packer {
    pub keys: Arc<Keyring>,
    pub mode: SendMode,
    pub destinations: Vec<Arc<Destination>>,
}

pub struct Packed {
    pub row: SendRow,
    /// None if the stored bytes are not the ones that were approved.
    pub parcel: Option<Parcel>,
}

/// The bytes that go out, and what it takes to know them if they come back.
pub struct Parcel {
    pub outgoing: Outgoing,
    pub marked: bool,
    pub payload_digest: Option<Vec<u8>>,
}

impl Packer {
    pub async fn load(&self, db: &mut PgConnection, rows: Vec<SendRow>) -> Result<Vec<Packed>> {
        let (mut packed, mut part, mut bytes) = (vec![], vec![], 0);
        if rows.is_empty() {
            return Ok(packed);
        }
        let wanted = column(&rows, |send| (send.message_id, send.edit_id));
        let mut contents = edits::each_stored(db, &wanted);
        let mut rows = rows.into_iter();
        while let Some(stored) = contents.try_next().await? {
            bytes += stored.sealed.bytes.len();
            part.push((rows.next().expect("a send has one content"), stored));
            if bytes >= SEALED_BYTES_AT_ONCE {
                packed.extend(self.pack_all(take(&mut part)).await?);
                bytes = 0;
            }
        }
        packed.extend(self.pack_all(part).await?);
        Ok(packed)
    }

    async fn pack_all(&self, part: Vec<(SendRow, SealedContent)>) -> Result<Vec<Packed>> {
        let packer = self.clone();
        let packing = spawn_blocking(move || {
            part.into_iter()
                .map(|(row, stored)| packer.pack(row, stored))
                .collect::<Result<Vec<Packed>>>()
        });
        packing.await.expect("packing does not panic")
    }

    /// The letter that has the send's digest. One that was its own original when the plan was made may be read as an
    /// envelope now, and still goes whole.
    fn approved(&self, row: &SendRow, stored: SealedContent) -> Result<Option<Letter>> {
        let keys = &*self.keys;
        let goes_whole = stored.goes_whole(self.mode);
        let whole = match keys.open(stored.sealed) {
            Err(Error::Damaged(_)) => return Ok(None),
            letter => letter?,
        };
        let inner = match goes_whole {
            true => None,
            false => nixie_letters::original(&whole),
        };
        let mut forms = inner.into_iter().chain([whole]);
        Ok(forms.find(|form| keys.digest_key().content_digest(form) == row.content_digest))
    }

    fn pack(&self, row: SendRow, stored: SealedContent) -> Result<Packed> {
        let keys = &*self.keys;
        let Some(mut letter) = self.approved(&row, stored)? else {
            return Ok(Packed { row, parcel: None });
        };
        let destination = &self.destinations[row.destination as usize];
        let marker = marker::text(keys, ReplayId(row.replay_id), row.message_id);
        let deduplication_id = destination.fifo.then(|| marker.clone());
        // A function's failure comes in its answer, never through a queue.
        let queued = !destination.function;
        let parcel = Some(Parcel {
            marked: queued
                && marker::add(&mut letter, marker, destination.max_message_size as usize),
            payload_digest: queued.then(|| payload_digest(keys, &letter.body)),
            outgoing: Outgoing {
                letter,
                deduplication_id,
            },
        });
        Ok(Packed { row, parcel })
    }
}
