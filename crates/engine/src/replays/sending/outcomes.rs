//! What follows from the answers to a wave.

use std::time::Duration;

use nixie_aws::{Accepted, Fault, SendOutcome};
use nixie_domain::SendState;

use super::dispatch::Delivery;
use crate::{
    Result,
    foundation::{backoff, database::column, queues::LockedQueue, text},
    replays::{
        sends::{self, SendEvent},
        store::runs::{self, Run},
    },
};

const DOUBTS_BEFORE_PAUSE: i32 = 3;

/// Only such outcomes can be recorded twice, as after a commit that was not confirmed. Any other must be committed
/// with the end of its lease.
pub fn went_well((_, outcome): &Delivery) -> bool {
    matches!(outcome, Ok(Accepted::Queued(_) | Accepted::Handled))
}

pub async fn record(
    tx: &mut LockedQueue,
    run: &mut Run,
    deliveries: &[Delivery],
    rate: f64,
) -> Result<()> {
    let events = column(deliveries, |(send, outcome)| {
        (send.clone(), event_of(outcome))
    });
    let outcomes = sends::transition(tx, events).await?;
    sends::count_returns(tx, &outcomes).await?;

    let failures = deliveries
        .iter()
        .zip(&outcomes)
        .filter(|(_, outcome)| outcome.state != SendState::Refused);
    let setbacks: Vec<_> = failures
        .filter_map(|((_, delivery), _)| delivery.as_ref().err())
        .collect();
    let left_doubt = outcomes
        .iter()
        .any(|outcome| outcome.state == SendState::InDoubt);
    let (status, rest) = match setbacks.first() {
        Some(error) => {
            (run.setbacks, run.doubts) = (run.setbacks + 1, run.doubts + i32::from(left_doubt));
            (
                Some(format!(
                    "{error}. Nixie is backing off before its next send."
                )),
                backoff::after(run.setbacks as u32),
            )
        }
        None => {
            (run.setbacks, run.doubts) = (0, 0);
            let shared = (rate < run.rate).then(|| {
                format!(
                    "Another replay is sending to this destination, and they share its \
                         {rate} a second."
                )
            });
            (shared, Duration::ZERO)
        }
    };
    runs::note_wave(tx, run, rest).await?;
    run.next_send_at = run.now + rest;
    runs::set_status(tx, run.id, status.as_deref()).await?;

    run.halt_past_tolerance(tx).await?;
    if let Some(denial) = setbacks.iter().find(|error| error.fault == Fault::Denied) {
        run.pause(tx, &format!("{denial}. Mend that, then resume."))
            .await?;
    } else if let Some(error) = setbacks
        .first()
        .filter(|_| run.doubts >= DOUBTS_BEFORE_PAUSE)
    {
        run.pause(
            tx,
            &format!("Sends keep ending in doubt: {error}. Resume when AWS answers again."),
        )
        .await?;
    }
    Ok(())
}

fn event_of(delivery: &SendOutcome) -> SendEvent {
    let error = match delivery {
        Ok(Accepted::Queued(id)) => return SendEvent::Accepted(Some(id.clone())),
        Ok(Accepted::Handled) => return SendEvent::Accepted(None),
        Ok(Accepted::Failed(error)) => return SendEvent::FunctionFailed(text::excerpt(error)),
        Err(error) => error,
    };
    let why = format!("{error}.");
    match error.fault {
        Fault::Transient | Fault::Denied => SendEvent::Deferred(Some(why)),
        Fault::BadMessage => SendEvent::Refused(why),
        Fault::Unknown => SendEvent::Unanswered(why),
    }
}
