//! One wave of sends: commit the intent, send, commit each entry's outcome.

use std::{collections::HashSet, time::Duration};

use futures::future::join_all;
use nixie_domain::{Destination, SendState};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{
    marker,
    pacing::Allowance,
    planning::content,
    returns::payload_digest,
    store::{
        Lease, Run, edits, paces,
        sends::{self, Intent, Outcome, Waiting},
    },
};
use crate::{
    Engine, Error, Result,
    aws::{AwsError, Delivery, Outgoing, batches},
    backoff,
    database::Tx,
    grouping,
};

const MAX_WAVE_BYTES: i64 = 16 << 20;
/// How many times its size a wave looks ahead for FIFO groups that it does not hold yet.
const LOOKAHEAD: usize = 20;
/// A process that has stood still for longer may have lost its lease, and its sends may be someone else's by now.
const MAX_DELAY: Duration = Duration::from_secs(10);

struct Send<'a> {
    waiting: Waiting,
    destination: &'a Destination,
    outgoing: Outgoing,
}

impl Engine {
    pub(super) async fn send_wave(
        &self,
        mut tx: Tx,
        run: Run,
        lease: Lease,
        allowance: Allowance,
        stop: &CancellationToken,
    ) -> Result<()> {
        let wave = self.intend(&mut tx, &run, allowance.messages).await?;
        let masked = grouping::pointers_of(&mut tx, run.queue_id).await?.masked;
        paces::charge(&mut tx, &run, wave.len(), allowance.rate).await?;
        let started = Instant::now();
        tx.commit().await?;

        let deliveries = self.send_paced(&wave, &masked, allowance, started).await;
        let paid_until = started + allowance.time_for(wave.len());

        // Only this process knows these outcomes, so it does not give them up for a short outage.
        let mut failures = 0;
        loop {
            match self
                .record_wave(lease, &deliveries, allowance.rate, paid_until)
                .await
            {
                Err(error) if failures < 5 || !stop.is_cancelled() => {
                    tracing::warn!(%error, "cannot record a wave yet")
                }
                done => return done,
            }
            failures += 1;
            sleep(backoff::after(failures.min(3))).await;
        }
    }

    /// Chooses the next messages, and marks them as being sent.
    async fn intend<'a>(&self, tx: &mut Tx, run: &'a Run, size: usize) -> Result<Vec<Send<'a>>> {
        let destinations = run.plan.destinations_in(run.stage);
        let ordered = destinations.iter().any(|destination| destination.fifo);
        let waiting =
            sends::waiting(tx, run, if ordered { size * LOOKAHEAD } else { size }).await?;
        let (stopped, mut ready): (Vec<_>, Vec<_>) = waiting
            .into_iter()
            .partition(|send| send.group_failed || send.vanished);
        let release = |send: &Waiting| {
            let why = match send.vanished {
                true => {
                    "Its SQS copy has gone since the plan was made, so someone else may have sent it."
                }
                false => "An earlier message of its FIFO group failed.",
            };
            Outcome::unsent(send, SendState::Released, why)
        };
        let mut unsent: Vec<_> = stopped.iter().map(release).collect();
        if ordered && stopped.iter().any(|send| send.vanished) {
            // The next wave will see which groups that has stopped.
            ready.clear();
        }

        let chosen = choose(ready, size);
        let stored = edits::stored(
            tx,
            &chosen
                .iter()
                .map(|send| (send.message_id, send.edit_id))
                .collect::<Vec<_>>(),
        )
        .await?;
        let (mut wave, mut intents) = (vec![], vec![]);
        for (waiting, stored) in chosen.into_iter().zip(stored) {
            let letter = match content(&self.keys, stored, run.plan.send) {
                Err(Error::Damaged(_)) => None,
                letter => letter?,
            };
            let approved = letter.filter(|letter| {
                self.keys.lasting().content_digest(letter) == waiting.content_digest
            });
            let Some(mut letter) = approved else {
                let why = "Its stored bytes are not the ones that were approved.";
                unsent.push(Outcome::unsent(&waiting, SendState::Refused, why));
                continue;
            };
            let destination = &destinations[waiting.destination as usize];
            let marker = marker::text(&self.keys, run.id, waiting.message_id);
            let deduplication_id = destination.fifo.then(|| marker.clone());
            // A function's failure comes in its answer, never through a queue.
            let queued = !destination.function;
            intents.push(Intent {
                message: waiting.message_id,
                marked: queued
                    && marker::add(&mut letter, marker, destination.max_message_size as usize),
                payload_digest: queued.then(|| payload_digest(&self.keys, &letter.body)),
            });

            wave.push(Send {
                waiting,
                destination,
                outgoing: Outgoing {
                    letter,
                    deduplication_id,
                },
            });
        }
        sends::record(tx, run, SendState::Waiting, &unsent).await?;
        sends::intend(tx, run, &intents).await?;
        wave.sort_by_key(|send| send.waiting.destination);
        Ok(wave)
    }

    /// Batches overlap, but each starts only when the rate has paid for those before it.
    async fn send_paced<'a>(
        &self,
        wave: &'a [Send<'a>],
        masked: &[String],
        allowance: Allowance,
        started: Instant,
    ) -> Vec<(&'a Waiting, Delivery)> {
        let by_destination = wave.chunk_by(|a, b| {
            !a.destination.function && a.waiting.destination == b.waiting.destination
        });
        let mut before = 0;
        let mut sending = vec![];
        for batch in
            by_destination.flat_map(|sends| batches(sends, |send| send.outgoing.letter.size()))
        {
            let start = started + allowance.time_for(before);
            before += batch.len();
            sending.push(async move {
                sleep_until(start).await;
                let (to, outgoing): (_, Vec<_>) = (
                    batch[0].destination,
                    batch.iter().map(|send| &send.outgoing).collect(),
                );
                let deliveries = match to.function {
                    _ if start.elapsed() > MAX_DELAY => vec![Err(AwsError::held_up()); batch.len()],
                    true => {
                        let event = &outgoing[0].letter;
                        vec![
                            self.aws
                                .invoke(&to.url, &event.body, || {
                                    nixie_letters::mask_for(event, masked)
                                })
                                .await,
                        ]
                    }
                    false => self.aws.send(&to.url, &outgoing).await,
                };
                batch
                    .iter()
                    .map(|send| &send.waiting)
                    .zip(deliveries)
                    .collect::<Vec<_>>()
            });
        }
        join_all(sending).await.into_iter().flatten().collect()
    }
}

/// A batch can partly fail and batches overlap, so a wave holds only the head of each FIFO group.
fn choose(waiting: Vec<Waiting>, size: usize) -> Vec<Waiting> {
    let mut groups = HashSet::new();
    let mut room = MAX_WAVE_BYTES;
    let heads = waiting.into_iter().filter(|send| {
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
