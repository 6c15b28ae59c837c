//! What a wave holds: the next messages, as the bytes that were approved.

use std::{
    collections::{HashMap, HashSet},
    iter::Peekable,
    mem::take,
    sync::Arc,
};

use nixie_aws::Outgoing;
use nixie_domain::Destination;
use tokio::{sync::oneshot, task::JoinHandle};

use super::{
    Sender,
    object_guard::ObjectGuard,
    pacing::{Allowance, is_ordered},
    packing::{Packed, Packer},
};
use crate::{
    Result,
    foundation::{database::Database, queues::LockedQueue},
    replays::{
        sends::{self, SendEvent, SendRow, WaitingSend},
        store::runs::Run,
    },
};

/// How many times its size a wave looks ahead for FIFO groups that it does not hold yet.
pub const LOOKAHEAD: usize = 20;

/// A send whose intent is recorded, with the bytes that go out.
pub struct PreparedSend {
    pub row: SendRow,
    pub destination: Arc<Destination>,
    pub outgoing: Outgoing,
}

/// The waves of one step. Each is chosen under the queue's lock: packing ahead only guesses what it will hold.
pub struct Waves {
    db: Database,
    packer: Packer,
    objects: ObjectGuard,
    /// No message up to this one is looked at again, since its dead index entries would slow each wave more.
    after: i64,
    packing: Option<JoinHandle<Result<Vec<Packed>>>>,
    /// Ends once `packing` has its connection, or has failed to get one.
    connecting: Option<oneshot::Receiver<()>>,
    packed: HashMap<i64, Packed>,
}

impl Waves {
    pub fn new(sender: &Sender, run: &Run, objects: ObjectGuard) -> Self {
        let destinations = run.plan.destinations_in(run.stage);
        Self {
            db: sender.db.clone(),
            packer: Packer {
                keys: sender.keys.clone(),
                mode: run.plan.send,
                destinations: destinations.iter().cloned().map(Arc::new).collect(),
            },
            objects,
            after: 0,
            packing: None,
            connecting: None,
            packed: HashMap::new(),
        }
    }

    /// Packing ahead needs a connection of its own, which nothing may wait for under a lock.
    pub async fn until_packing_is_under_way(&mut self) {
        if let Some(connecting) = self.connecting.take() {
            connecting.await.unwrap_or(());
        }
    }

    pub async fn finish_packing(&mut self) -> Result<()> {
        if let Some(packing) = self.packing.take() {
            for packed in packing.await.expect("packing does not panic")? {
                self.packed.insert(packed.row.message_id, packed);
            }
        }
        Ok(())
    }

    pub fn has_packed(&self) -> bool {
        !self.packed.is_empty()
    }

    /// Chooses the next messages, and marks them as being sent.
    pub async fn next(
        &mut self,
        tx: &mut LockedQueue,
        run: &Run,
        allowance: Allowance,
        packs_ahead: bool,
    ) -> Result<Vec<PreparedSend>> {
        let ordered = is_ordered(run);
        let waves_seen = if ordered {
            LOOKAHEAD
        } else {
            1 + usize::from(packs_ahead)
        };
        let waiting = sends::waiting(tx, run, self.after, allowance.messages * waves_seen).await?;
        let (stopped, mut ready): (Vec<_>, Vec<_>) = waiting
            .into_iter()
            .partition(|send| send.group_failed || send.overtakes || send.vanished);
        if ordered && stopped.iter().any(|send| !send.group_failed) {
            // The next wave will see which groups that has stopped.
            ready.clear();
        }
        let mut unsent = Vec::from_iter(stopped.into_iter().map(release));

        let heads = self.objects.sift(heads_of_groups(ready), &mut unsent);
        let mut heads = heads.into_iter().peekable();
        let chosen = fill_wave(&mut heads, allowance);
        if !ordered {
            self.after = chosen.last().map_or(self.after, |send| send.message_id);
        }
        if packs_ahead {
            self.pack_ahead(fill_wave(&mut heads, allowance));
        }

        let (mut tries, mut letters) = (vec![], vec![]);
        for Packed { row, parcel } in self.pack(tx, chosen).await? {
            let Some(parcel) = parcel else {
                let why = "Its stored bytes are not the ones that were approved, or are now read \
                    another way. Look at it, then request it again.";
                unsent.push((row, SendEvent::Refused(why.into())));
                continue;
            };
            let tried = SendEvent::Tried {
                at: run.now,
                marked: parcel.marked,
                payload_digest: parcel.payload_digest,
            };
            tries.push((row, tried));
            letters.push(parcel.outgoing);
        }
        sends::transition(tx, unsent).await?;
        let sending = sends::transition(tx, tries).await?;
        assert_eq!(sending.len(), letters.len(), "each of them was waiting");
        let prepared = |(row, outgoing): (SendRow, _)| PreparedSend {
            destination: self.packer.destinations[row.destination as usize].clone(),
            row,
            outgoing,
        };
        let mut wave = Vec::from_iter(sending.into_iter().zip(letters).map(prepared));
        wave.sort_by_key(|send| (send.row.destination, send.row.message_id));
        Ok(wave)
    }

    fn pack_ahead(&mut self, rows: Vec<SendRow>) {
        let (db, packer) = (self.db.clone(), self.packer.clone());
        let (connected, connecting) = oneshot::channel();
        self.connecting = Some(connecting);
        self.packing = Some(tokio::spawn(async move {
            let mut tx = db.read().await?;
            drop(connected);
            packer.load(&mut tx, rows).await
        }));
    }

    /// Takes what was packed ahead for exactly these sends, and packs the rest.
    async fn pack(&mut self, db: &mut LockedQueue, chosen: Vec<SendRow>) -> Result<Vec<Packed>> {
        let mut ahead = take(&mut self.packed);
        let (mut packed, mut rest) = (vec![], vec![]);
        for row in chosen {
            match ahead.remove(&row.message_id) {
                Some(early) if early.row == row => packed.push(early),
                _ => rest.push(row),
            }
        }
        drop(ahead);
        packed.extend(self.packer.load(db, rest).await?);
        Ok(packed)
    }
}

fn release(send: WaitingSend) -> (SendRow, SendEvent) {
    let why = if send.vanished {
        "Its SQS copy has gone since the plan was made, so someone else may have sent it."
    } else if send.group_failed {
        "An earlier message of its FIFO group failed."
    } else {
        "An earlier message of its FIFO group has been parked since the plan was made."
    };
    (send.row, SendEvent::Released(Some(why.into())))
}

/// A batch can partly fail and batches overlap, so a wave holds only the head of each FIFO group.
pub fn heads_of_groups(waiting: Vec<WaitingSend>) -> Vec<SendRow> {
    let mut groups = HashSet::new();
    let heads = waiting.into_iter().map(|send| send.row).filter(|send| {
        send.group_digest
            .clone()
            .is_none_or(|group| groups.insert((send.destination, group)))
    });
    heads.collect()
}

/// Takes as many as the allowance has room for, and the first whatever its size.
fn fill_wave(
    sends: &mut Peekable<impl Iterator<Item = SendRow>>,
    allowance: Allowance,
) -> Vec<SendRow> {
    let (mut wave, mut bytes) = (Vec::new(), 0);
    while wave.len() < allowance.messages {
        let fits = |send: &SendRow| bytes == 0 || bytes + send.size as usize <= allowance.bytes;
        let Some(send) = sends.next_if(fits) else {
            break;
        };
        bytes += send.size as usize;
        wave.push(send);
    }
    wave
}
