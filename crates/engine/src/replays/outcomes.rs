//! What follows from the answers to a wave.

use std::time::Duration;

use nixie_domain::{REHEARSAL, SendState};
use tokio::time::Instant;

use super::store::{
    Lease, leases, runs,
    sends::{self, Outcome, Waiting},
};
use crate::{
    Engine, Result,
    aws::{Accepted, Delivery, Fault},
    backoff,
};

const DOUBTS_BEFORE_PAUSE: i32 = 3;

impl Engine {
    pub(super) async fn record_wave(
        &self,
        lease: Lease,
        deliveries: &[(&Waiting, Delivery)],
        rate: f64,
        paid_until: Instant,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        // Whoever took the lease over has put these sends in doubt, and a person may be acting on that.
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let outcomes: Vec<_> = deliveries
            .iter()
            .map(|(send, delivery)| outcome(send, delivery))
            .collect();
        sends::record(&mut tx, &run, SendState::Sending, &outcomes).await?;
        if run.stage != REHEARSAL {
            sends::count_returns(&mut tx, &outcomes).await?;
        }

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
                let shared = (rate < run.rate).then(|| format!("Another replay is sending to this destination, and they share its {rate} a second."));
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
        // After a stage's last wave, its watch starts at once. A long wait is cut up, since the rate can change.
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
        Ok(tx.commit().await?)
    }
}

fn outcome(send: &Waiting, delivery: &Delivery) -> Outcome {
    let error = match delivery {
        Ok(Accepted::Queued(id)) => return Outcome::sent(send, Some(id)),
        Ok(Accepted::Handled) => return Outcome::sent(send, None),
        Ok(Accepted::Failed(error)) => {
            return Outcome::unsent(send, SendState::Returned, &crate::text::excerpt(error));
        }
        Err(error) => error,
    };
    let why = format!("{error}.");
    match error.fault {
        Fault::Transient | Fault::Denied => Outcome::unsent(send, SendState::Waiting, &why),
        Fault::BadMessage => Outcome::unsent(send, SendState::Refused, &why),
        Fault::Unknown => Outcome::unknown(send, &why),
    }
}
