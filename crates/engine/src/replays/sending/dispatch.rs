//! A wave in the air, from the commit of its intent to each entry's outcome.

use std::{sync::Arc, time::Duration};

use nixie_aws::{Aws, AwsError, SendOutcome, batches};
use nixie_letters::Pointers;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::{pacing::Allowance, wave::PreparedSend};
use crate::{
    foundation::database::column,
    replays::{sends::SendRow, store::leases::LEASE},
};

/// A process that has stood still for longer may have lost its lease, and its sends may be someone else's by now.
const MAX_DELAY: Duration = Duration::from_secs(LEASE.as_secs() / 2);

pub type Delivery = (SendRow, SendOutcome);
pub type Flight = AbortOnDropHandle<Vec<Delivery>>;

/// Batches overlap, but each starts only when the rate allows for all of those before it.
pub fn launch(
    aws: Aws,
    wave: Vec<PreparedSend>,
    pointers: Arc<Pointers>,
    allowance: Allowance,
    started: Instant,
) -> Flight {
    let sizes: Vec<usize> = wave
        .chunk_by(|a, b| !a.destination.function && a.row.destination == b.row.destination)
        .flat_map(|sends| batches(sends, |send| send.outgoing.letter.size()))
        .map(|batch| batch.len())
        .collect();
    let (mut rest, mut before, mut sending) = (wave.into_iter(), 0, vec![]);
    for size in sizes {
        let batch = Vec::from_iter(rest.by_ref().take(size));
        let (aws, pointers) = (aws.clone(), pointers.clone());
        let start = started + allowance.time_for(before);
        before += size;
        sending.push(AbortOnDropHandle::new(tokio::spawn(async move {
            let outcomes = send_at(start, &aws, &batch, &pointers).await;
            Vec::from_iter(batch.into_iter().map(|send| send.row).zip(outcomes))
        })));
    }
    AbortOnDropHandle::new(tokio::spawn(async move {
        let mut deliveries: Vec<Delivery> = vec![];
        for batch in sending {
            deliveries.extend(batch.await.expect("sending does not panic"));
        }
        deliveries
    }))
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
