//! One wave of sends: commit the intent, send, commit each entry's outcome.

use std::{sync::Arc, time::Duration};

use nixie_aws::{Aws, AwsError, SendOutcome, batches};
use nixie_letters::Pointers;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{Sender, pacing::Allowance, wave::PreparedSend};
use crate::{
    Result,
    foundation::{
        backoff,
        database::column,
        queues::{self, LockedQueue},
    },
    replays::store::{
        leases::{LEASE, Lease},
        paces,
        runs::Run,
    },
};

/// A process that has stood still for longer may have lost its lease, and its sends may be someone else's by now.
const MAX_DELAY: Duration = Duration::from_secs(LEASE.as_secs() / 2);

impl Sender {
    pub(super) async fn send_wave(
        &self,
        mut tx: LockedQueue,
        run: Run,
        lease: Lease,
        allowance: Allowance,
        stop: &CancellationToken,
    ) -> Result<()> {
        let wave: Arc<[_]> = self
            .prepare_wave(&mut tx, &run, allowance.messages)
            .await?
            .into();
        let pointers = queues::pointers_of(&mut tx, run.queue_id).await?;
        paces::charge(&mut tx, &run, wave.len(), allowance.rate).await?;
        let started = Instant::now();
        tx.commit().await?;

        let deliveries = self
            .send_paced(&wave, pointers.into(), allowance, started)
            .await;
        let deliveries = Vec::from_iter(wave.iter().map(|send| &send.row).zip(deliveries));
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

    /// Batches overlap, but each starts only when the rate allows for all of those before it.
    async fn send_paced(
        &self,
        wave: &Arc<[PreparedSend]>,
        pointers: Arc<Pointers>,
        allowance: Allowance,
        started: Instant,
    ) -> Vec<SendOutcome> {
        let by_destination =
            wave.chunk_by(|a, b| !a.destination.function && a.row.destination == b.row.destination);
        let (mut before, mut sending) = (0, vec![]);
        for batch in
            by_destination.flat_map(|sends| batches(sends, |send| send.outgoing.letter.size()))
        {
            let (aws, wave, pointers) = (self.queue.aws.clone(), wave.clone(), pointers.clone());
            let (start, range) = (
                started + allowance.time_for(before),
                before..before + batch.len(),
            );
            before = range.end;
            sending.push(AbortOnDropHandle::new(tokio::spawn(async move {
                send_at(start, &aws, &wave[range], &pointers).await
            })));
        }
        let mut deliveries = vec![];
        for batch in sending {
            deliveries.extend(batch.await.expect("sending does not panic"));
        }
        deliveries
    }
}

async fn send_at(
    start: Instant,
    aws: &Aws,
    batch: &[PreparedSend],
    pointers: &Pointers,
) -> Vec<SendOutcome> {
    sleep_until(start).await;
    let (to, outgoing) = (&batch[0].destination, column(batch, |send| &send.outgoing));
    if start.elapsed() > MAX_DELAY {
        vec![Err(AwsError::held_up()); batch.len()]
    } else if to.function {
        let event = &outgoing[0].letter;
        let mask = || nixie_letters::mask_for(event, pointers);
        vec![aws.invoke(&to.url, &event.body, mask).await]
    } else {
        aws.send(&to.url, &outgoing).await
    }
}
