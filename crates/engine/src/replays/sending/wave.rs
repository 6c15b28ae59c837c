//! What a wave holds: the next messages, as the bytes that were approved.

use std::{collections::HashSet, sync::Arc};

use nixie_aws::Outgoing;
use nixie_domain::{Destination, ReplayId, SendMode};
use time::OffsetDateTime;
use tokio::task::spawn_blocking;

use super::Sender;
use crate::{
    Error, Result,
    foundation::{database::column, keys::Keyring, queues::LockedQueue},
    replays::{
        contents::content,
        marker,
        returns::payload_digest,
        sends::{self, SendEvent, SendRow, WaitingSend},
        store::{
            edits::{self, SealedContent},
            runs::Run,
        },
    },
};

const MAX_WAVE_BYTES: i64 = 16 << 20;
/// How many times its size a wave looks ahead for FIFO groups that it does not hold yet.
const LOOKAHEAD: usize = 20;
const LETTERS_PER_THREAD: usize = 125;

/// A send whose intent is recorded, with the bytes that go out.
pub struct PreparedSend {
    pub row: SendRow,
    pub destination: Arc<Destination>,
    pub outgoing: Outgoing,
}

#[derive(Clone)]
struct Packer {
    keys: Arc<Keyring>,
    now: OffsetDateTime,
    mode: SendMode,
    destinations: Vec<Arc<Destination>>,
}

/// What happens to a send, with its letter if that is a try.
type Packed = (SendRow, SendEvent, Option<Outgoing>);

impl Sender {
    /// Chooses the next messages, and marks them as being sent.
    pub(super) async fn prepare_wave(
        &self,
        tx: &mut LockedQueue,
        run: &Run,
        size: usize,
    ) -> Result<Vec<PreparedSend>> {
        let destinations = run.plan.destinations_in(run.stage);
        let ordered = destinations.iter().any(|destination| destination.fifo);
        let waiting =
            sends::waiting(tx, run, if ordered { size * LOOKAHEAD } else { size }).await?;
        let (stopped, mut ready): (Vec<_>, Vec<_>) = waiting
            .into_iter()
            .partition(|send| send.group_failed || send.overtakes || send.vanished);
        let release = |send: &WaitingSend| {
            let why = if send.vanished {
                "Its SQS copy has gone since the plan was made, so someone else may have sent it."
            } else if send.group_failed {
                "An earlier message of its FIFO group failed."
            } else {
                "An earlier message of its FIFO group has been parked since the plan was made."
            };
            (send.row.clone(), SendEvent::Released(Some(why.into())))
        };
        let mut unsent: Vec<_> = stopped.iter().map(release).collect();
        if ordered && stopped.iter().any(|send| !send.group_failed) {
            // The next wave will see which groups that has stopped.
            ready.clear();
        }

        let chosen = choose(ready, size);
        let stored =
            edits::stored(tx, &column(&chosen, |send| (send.message_id, send.edit_id))).await?;
        let packer = Packer {
            keys: self.keys.clone(),
            now: run.now,
            mode: run.plan.send,
            destinations: destinations.iter().cloned().map(Arc::new).collect(),
        };
        let (mut tries, mut letters) = (vec![], vec![]);
        for (send, event, outgoing) in packer.pack_all(chosen.into_iter().zip(stored)).await? {
            if outgoing.is_some() {
                &mut tries
            } else {
                &mut unsent
            }
            .push((send, event));
            letters.extend(outgoing);
        }
        sends::transition(tx, unsent).await?;
        let sending = sends::transition(tx, tries).await?;
        assert_eq!(sending.len(), letters.len(), "each of them was waiting");
        let prepared = |(row, outgoing): (SendRow, _)| PreparedSend {
            destination: packer.destinations[row.destination as usize].clone(),
            row,
            outgoing,
        };
        let mut wave = Vec::from_iter(sending.into_iter().zip(letters).map(prepared));
        wave.sort_by_key(|send| send.row.destination);
        Ok(wave)
    }
}

impl Packer {
    /// Uses several cores, because the queue stays locked meanwhile.
    async fn pack_all(
        &self,
        mut rest: impl ExactSizeIterator<Item = (SendRow, SealedContent)>,
    ) -> Result<Vec<Packed>> {
        let mut threads = vec![];
        while rest.len() > 0 {
            let (packer, part) = (
                self.clone(),
                Vec::from_iter(rest.by_ref().take(LETTERS_PER_THREAD)),
            );
            let pack = move |(waiting, stored)| packer.pack(waiting, stored);
            threads.push(spawn_blocking(|| {
                Vec::from_iter(part.into_iter().map(pack))
            }));
        }
        let mut packed = vec![];
        for thread in threads {
            packed.extend(thread.await.expect("packing does not panic"));
        }
        packed.into_iter().collect()
    }

    fn pack(&self, waiting: SendRow, stored: SealedContent) -> Result<Packed> {
        let keys = &*self.keys;
        let letter = match content(keys, stored, self.mode) {
            Err(Error::Damaged(_)) => None,
            letter => letter?,
        };
        let approved = letter
            .filter(|letter| keys.digest_key().content_digest(letter) == waiting.content_digest);
        let Some(mut letter) = approved else {
            let why = "Its stored bytes are not the ones that were approved.";
            return Ok((waiting, SendEvent::Refused(why.into()), None));
        };
        let destination = &self.destinations[waiting.destination as usize];
        let marker = marker::text(keys, ReplayId(waiting.replay_id), waiting.message_id);
        let deduplication_id = destination.fifo.then(|| marker.clone());
        // A function's failure comes in its answer, never through a queue.
        let queued = !destination.function;
        let tried = SendEvent::Tried {
            at: self.now,
            marked: queued
                && marker::add(&mut letter, marker, destination.max_message_size as usize),
            payload_digest: queued.then(|| payload_digest(keys, &letter.body)),
        };
        let outgoing = Outgoing {
            letter,
            deduplication_id,
        };
        Ok((waiting, tried, Some(outgoing)))
    }
}

/// A batch can partly fail and batches overlap, so a wave holds only the head of each FIFO group.
fn choose(waiting: Vec<WaitingSend>, size: usize) -> Vec<SendRow> {
    let mut groups = HashSet::new();
    let mut room = MAX_WAVE_BYTES;
    let heads = waiting.into_iter().map(|send| send.row).filter(|send| {
        send.group_digest
            .clone()
            .is_none_or(|group| groups.insert((send.destination, group)))
    });
    let fitting = heads.take(size).take_while(|send| {
        room -= i64::from(send.size);
        room >= 0
    });
    fitting.collect()
}
