//! Watching a stage that has been sent. Silence alone passes nothing: a stopped consumer is silent too.

use nixie_domain::{IntakeState, ReplayState, SendCounts, Verdict, count, number};
use time::Duration;

use super::store::{Lease, Run, leases, runs};
use crate::{
    Engine, Result,
    aws::{Depth, VISIBILITY},
    database::Tx,
    queues,
};

/// How long after the watch evidence is still waited for.
const GRACE: Duration = Duration::seconds(3);
const SOON: Duration = Duration::milliseconds(500);

/// Why a stage cannot pass yet.
struct Doubt {
    why: String,
    /// How long after the watch this makes the verdict inconclusive.
    patience: Duration,
}

impl Engine {
    pub(super) async fn watch(&self, mut tx: Tx, run: Run, lease: Lease) -> Result<()> {
        let (until, mut worked_off) = runs::start_watch(&mut tx, &run).await?;
        let (dead_letter_url, intake) = queues::health(&mut tx, run.queue_id).await?;
        tx.commit().await?;

        // Only the second half counts, because SQS's numbers lag behind a send.
        let half = Duration::seconds(run.plan.observe_seconds) / 2_i32;
        let overdue = run.now - until;
        let mut doubt = None;
        if overdue >= -half {
            doubt = self
                .look_at_destinations(&run, &mut worked_off, !overdue.is_negative())
                .await;
        }
        if overdue >= Duration::ZERO && doubt.is_none() {
            doubt = match (intake.state, intake.problem) {
                (IntakeState::Watching, _) => {
                    self.look_at_dead_letters(&dead_letter_url, overdue).await
                }
                (_, problem) => Some(blind(
                    &problem.unwrap_or_else(|| "No Nixie process is polling it".into()),
                    GRACE,
                )),
            };
        }

        let mut tx = self.db.write().await?;
        let Some(mut latest) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let stage = runs::stage(&mut tx, &latest).await?;
        let mut next = Duration::ZERO;
        if latest.state == ReplayState::Running
            && latest.stage == run.stage
            && stage.watch_until.map(|at| at.0) == Some(until)
        {
            runs::set_worked_off(&mut tx, &latest, &worked_off).await?;
            match doubt {
                _ if overdue < -half => next = -overdue - half,
                Some(_) if overdue.is_negative() => {
                    next = (half / 10_i32)
                        .clamp(SOON, Duration::seconds(5))
                        .min(-overdue)
                }
                None if overdue.is_negative() => next = -overdue,
                Some(doubt) if overdue < doubt.patience => next = SOON,
                Some(doubt) => {
                    latest
                        .judge(&mut tx, Verdict::Inconclusive, &doubt.why)
                        .await?
                }
                None => {
                    latest
                        .judge(&mut tx, Verdict::Passed, &passed(stage.counts))
                        .await?
                }
            }
        }
        leases::release(&mut tx, lease, Some(next.unsigned_abs())).await?;
        Ok(tx.commit().await?)
    }

    /// A destination with nothing visible has handed every message of the stage to its consumer.
    /// One that dies holding them lets them show again, so until the watch has ended none may be in flight.
    async fn look_at_destinations(
        &self,
        run: &Run,
        worked_off: &mut Vec<i32>,
        ended: bool,
    ) -> Option<Doubt> {
        let mut why = None;
        for (index, destination) in (0..).zip(&run.plan.destinations) {
            if worked_off.contains(&index) {
                continue;
            }
            match self.sqs.facts(&destination.url).await {
                Ok(queue) => {
                    let Depth {
                        visible,
                        in_flight,
                        delayed,
                    } = queue.depth;
                    let ours_may_be_delayed = queue.delay_seconds * 2 > run.plan.observe_seconds;
                    match visible + if ours_may_be_delayed { delayed } else { 0 } {
                        0 if in_flight == 0 || ended => worked_off.push(index),
                        0 => {
                            why = Some(format!(
                                "The consumer of {} is still at work.",
                                destination.name
                            ))
                        }
                        held => {
                            why = Some(format!(
                                "{} still holds {}, so its consumer may not have reached this stage. Is it running?",
                                destination.name,
                                count(held, "message"),
                            ));
                        }
                    }
                }
                Err(error) => {
                    why = Some(format!(
                        "Whether the consumer reached this stage was not checked. {error}."
                    ))
                }
            }
        }
        why.map(|why| Doubt {
            why,
            patience: GRACE,
        })
    }

    /// A return could be waiting in the dead-letter queue, or be hidden by a process that died with it.
    async fn look_at_dead_letters(&self, url: &str, overdue: Duration) -> Option<Doubt> {
        let patience = GRACE + VISIBILITY;
        match self.sqs.facts(url).await.map(|queue| queue.depth) {
            Ok(Depth {
                visible: 0,
                in_flight,
                ..
            }) if in_flight == 0 || overdue >= patience => None,
            Ok(depth) => Some(blind(
                &format!("It is {} behind", count(depth.visible, "message")),
                patience,
            )),
            Err(error) => Some(blind(&error.to_string(), GRACE)),
        }
    }
}

fn blind(cause: &str, patience: Duration) -> Doubt {
    Doubt {
        why: format!(
            "Intake cannot see all of the dead-letter queue, so a return could go unnoticed. {cause}."
        ),
        patience,
    }
}

fn passed(counts: SendCounts) -> String {
    match counts {
        SendCounts { sent: 0, .. } => "No send was confirmed, so this stage tested nothing.".into(),
        SendCounts { returned: 0, .. } => {
            "Nothing came back, and the destination worked the stage off.".into()
        }
        SendCounts { returned, .. } => format!(
            "{} came back, which is within the tolerance.",
            number(returned)
        ),
    }
}
