//! What follows from the answers to a wave.

use std::time::Duration;

use nixie_aws::{Accepted, Fault, SendOutcome};
use nixie_domain::SendState;
use tokio::time::Instant;

use super::Sender;
use crate::{
    Result,
    foundation::{backoff, text},
    replays::{
        sends::{self, SendEvent, SendRow},
        store::{
            leases::{self, Lease},
            runs,
        },
    },
};

const DOUBTS_BEFORE_PAUSE: i32 = 3;

impl Sender {
    pub(super) async fn record_wave(
        &self,
        lease: Lease,
        deliveries: &[(&SendRow, SendOutcome)],
        rate: f64,
        paid_until: Instant,
    ) -> Result<()> {
        // Whoever took the lease over has put these sends in doubt, and a person may be acting on that.
        let Some((mut tx, mut run)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        let events = deliveries
            .iter()
            .map(|&(send, ref delivery)| (send.clone(), event_of(delivery)));
        let outcomes = sends::transition(&mut tx, Vec::from_iter(events)).await?;
        sends::count_returns(&mut tx, &outcomes).await?;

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
        runs::note_wave(&mut tx, &run, rest).await?;
        runs::set_status(&mut tx, run.id, status.as_deref()).await?;

        run.halt_past_tolerance(&mut tx).await?;
        if let Some(denial) = setbacks.iter().find(|error| error.fault == Fault::Denied) {
            run.pause(&mut tx, &format!("{denial}. Mend that, then resume."))
                .await?;
        } else if let Some(error) = setbacks
            .first()
            .filter(|_| run.doubts >= DOUBTS_BEFORE_PAUSE)
        {
            run.pause(
                &mut tx,
                &format!("Sends keep ending in doubt: {error}. Resume when AWS answers again."),
            )
            .await?;
        }
        // After a stage's last wave, its watch starts at once. A wait is at most a second, since the rate can change.
        let more = runs::stage(&mut tx, &run).await?.counts.waiting() > 0;
        let wait = paid_until
            .saturating_duration_since(Instant::now())
            .min(Duration::from_secs(1));
        leases::release(
            &mut tx,
            lease,
            Some(if more { wait } else { Duration::ZERO }),
        )
        .await?;
        tx.commit().await
    }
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
