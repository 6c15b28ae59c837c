//! One wave of sends: commit the intent, send, commit each entry's outcome.

use std::{collections::HashSet, time::Duration};

use futures::future::join_all;
use nixie_domain::{Deed, Plan, ReplayState, SendMode, SendState};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{
    marker,
    returns::payload_digest,
    store::{
        Lease, Run, leases, runs,
        sends::{self, Intent, Outcome, Waiting},
    },
};
use crate::{
    Engine, Error, Result,
    aws::{Delivery, Fault, Outgoing, batches},
    backoff,
    database::Tx,
};

/// A wave is this much sending at the plan's rate, which bounds what one crash leaves in doubt.
const WAVE_SECONDS: f64 = 0.2;
const MAX_WAVE: usize = 500;
const MAX_WAVE_BYTES: i64 = 16 << 20;
/// How many times its size a wave looks ahead for FIFO groups that it does not hold yet.
const LOOKAHEAD: usize = 20;
const DOUBTS_BEFORE_PAUSE: i32 = 3;
const MAX_STUMBLES: i32 = 10;

struct Send {
    waiting: Waiting,
    outgoing: Outgoing,
}

impl Engine {
    pub(super) async fn send_wave(
        &self,
        mut tx: Tx,
        run: Run,
        lease: Lease,
        stop: &CancellationToken,
    ) -> Result<()> {
        let wave = self.intend(&mut tx, &run).await?;
        leases::renew(&mut tx, lease).await?;
        tx.commit().await?;

        let started = Instant::now();
        let deliveries = self.send_paced(&run.plan, &wave, started).await;
        let paid_until = started + pace(&run.plan, wave.len());

        // Only this process knows these outcomes, so it does not give them up for a short outage.
        let mut failures = 0;
        loop {
            match self.record_wave(lease, &deliveries, paid_until).await {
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
    async fn intend(&self, tx: &mut Tx, run: &Run) -> Result<Vec<Send>> {
        // After a setback one message tests the way, so that an outage puts little in doubt.
        let size = if run.setbacks > 0 {
            1
        } else {
            ((run.plan.rate_per_second * WAVE_SECONDS) as usize).clamp(1, MAX_WAVE)
        };
        let ordered = run
            .plan
            .destinations
            .iter()
            .any(|destination| destination.fifo);
        let waiting =
            sends::waiting(tx, run, if ordered { size * LOOKAHEAD } else { size }).await?;
        let (stopped, ready): (Vec<_>, Vec<_>) =
            waiting.into_iter().partition(|send| send.group_failed);
        let why = "An earlier message of its FIFO group failed.";
        let mut unsent: Vec<_> = stopped
            .iter()
            .map(|send| Outcome::unsent(send, SendState::Released, why))
            .collect();

        let chosen = choose(ready, size);
        let sealed = sends::sealed(tx, &chosen).await?;
        let (mut wave, mut intents) = (vec![], vec![]);
        for (waiting, sealed) in chosen.into_iter().zip(sealed) {
            let letter = match self.keys.open(sealed) {
                Ok(letter) if run.plan.send == SendMode::Verbatim => Some(letter),
                Ok(letter) => nixie_letters::original(&letter),
                Err(Error::Damaged(_)) => None,
                Err(error) => return Err(error),
            };
            let approved = letter.filter(|letter| {
                self.keys.first().content_digest(letter) == waiting.content_digest
            });
            let Some(mut letter) = approved else {
                let why = "Its stored bytes are not the ones that were approved.";
                unsent.push(Outcome::unsent(&waiting, SendState::Refused, why));
                continue;
            };
            let destination = &run.plan.destinations[waiting.destination as usize];
            let [marker, deduplication_id] = [self.keys.current(), self.keys.first()]
                .map(|key| marker::text(key, run.id, waiting.message_id));
            intents.push(Intent {
                message: waiting.message_id,
                marked: marker::add(&mut letter, marker, destination.max_message_size as usize),
                payload_digest: payload_digest(&self.keys, &letter.body),
            });
            let deduplication_id = destination.fifo.then_some(deduplication_id);
            wave.push(Send {
                waiting,
                outgoing: Outgoing {
                    letter,
                    deduplication_id,
                },
            });
        }
        sends::record(tx, run.id, SendState::Waiting, &unsent).await?;
        sends::intend(tx, run.id, &intents).await?;
        wave.sort_by_key(|send| send.waiting.destination);
        Ok(wave)
    }

    /// Batches overlap, but each starts only when the rate has paid for those before it.
    async fn send_paced<'a>(
        &self,
        plan: &Plan,
        wave: &'a [Send],
        started: Instant,
    ) -> Vec<(&'a Waiting, Delivery)> {
        let by_destination = wave.chunk_by(|a, b| a.waiting.destination == b.waiting.destination);
        let mut before = 0;
        let mut sending = vec![];
        for batch in
            by_destination.flat_map(|sends| batches(sends, |send| send.outgoing.letter.size()))
        {
            let start = started + pace(plan, before);
            before += batch.len();
            sending.push(async move {
                sleep_until(start).await;
                let url = &plan.destinations[batch[0].waiting.destination as usize].url;
                let outgoing: Vec<_> = batch.iter().map(|send| &send.outgoing).collect();
                let deliveries = self.sqs.send(url, &outgoing).await;
                batch
                    .iter()
                    .map(|send| &send.waiting)
                    .zip(deliveries)
                    .collect::<Vec<_>>()
            });
        }
        join_all(sending).await.into_iter().flatten().collect()
    }

    async fn record_wave(
        &self,
        lease: Lease,
        deliveries: &[(&Waiting, Delivery)],
        paid_until: Instant,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        // Whoever took the lease over has put these sends in doubt, and a person may be acting on that.
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let outcomes: Vec<_> = deliveries
            .iter()
            .map(|(send, delivery)| outcome(send, delivery, run.setbacks))
            .collect();
        sends::record(&mut tx, run.id, SendState::Sending, &outcomes).await?;

        let errors = || {
            deliveries
                .iter()
                .filter_map(|(_, delivery)| delivery.as_ref().err())
        };
        let failed = outcomes
            .iter()
            .filter(|outcome| outcome.state != SendState::Sent);
        let setback = errors()
            .zip(failed)
            .find(|(_, outcome)| outcome.state != SendState::Refused)
            .map(|(error, _)| error);
        let left_doubt = outcomes
            .iter()
            .any(|outcome| outcome.state == SendState::InDoubt);
        (run.setbacks, run.doubts) = match setback {
            Some(_) => (run.setbacks + 1, run.doubts + i32::from(left_doubt)),
            None => (0, 0),
        };
        let wait = paid_until.saturating_duration_since(Instant::now());
        let wait = if setback.is_some() {
            wait.max(backoff::after(run.setbacks as u32))
        } else {
            wait
        };
        let status =
            setback.map(|error| format!("{error}. Nixie is backing off before its next send."));
        runs::note_wave(&mut tx, &run, wait, status.as_deref()).await?;

        let pause = match errors().find(|error| error.fault == Fault::Denied) {
            Some(denial) => Some(format!("{denial}. Mend that, then resume.")),
            None => setback
                .filter(|_| run.doubts >= DOUBTS_BEFORE_PAUSE)
                .map(|error| {
                    format!("Sends keep ending in doubt: {error}. Resume when SQS answers again.")
                }),
        };
        if pause.is_some() && run.state == ReplayState::Running {
            run.conclude(
                &mut tx,
                ReplayState::Paused,
                Deed::Pause {},
                pause.as_deref(),
            )
            .await?;
        }
        // After a stage's last wave, its watch starts at once.
        let more = runs::stage(&mut tx, &run).await?.counts.waiting() > 0;
        leases::release(
            &mut tx,
            lease,
            Some(if more { wait } else { Duration::ZERO }),
        )
        .await?;
        Ok(tx.commit().await?)
    }
}

fn pace(plan: &Plan, messages: usize) -> Duration {
    Duration::from_secs_f64(messages as f64 / plan.rate_per_second)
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

fn outcome(send: &Waiting, delivery: &Delivery, setbacks: i32) -> Outcome {
    let error = match delivery {
        Ok(id) => return Outcome::sent(send, id),
        Err(error) => error,
    };
    let why = format!("{error}.");
    match error.fault {
        Fault::Stumbled if setbacks < MAX_STUMBLES => {
            Outcome::unsent(send, SendState::Waiting, &why)
        }
        Fault::Transient | Fault::Denied => Outcome::unsent(send, SendState::Waiting, &why),
        Fault::BadMessage | Fault::Stumbled => Outcome::unsent(send, SendState::Refused, &why),
        Fault::Unknown => Outcome::unknown(send, &why),
    }
}
