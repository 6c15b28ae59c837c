//! What shows that a consumer reached a stage, and that a return would have been seen.

use nixie_domain::{Destination, IntakeMode, IntakeState, count};
use time::{Duration, OffsetDateTime};

use super::store::{Run, runs::Watch};
use crate::{
    Engine, Result,
    aws::{Depth, VISIBILITY},
    intake, queues,
};

/// How long after the watch evidence is still waited for.
pub const GRACE: Duration = Duration::seconds(3);
const LONGEST_SWEEP: Duration = Duration::minutes(25);
/// How far SQS's counts can lag behind.
pub const LAG: Duration = Duration::seconds(75);

/// Why a stage cannot pass yet.
pub struct Doubt {
    pub why: String,
    /// How long after the watch this makes the verdict inconclusive.
    pub patience: Duration,
}

impl Engine {
    pub(super) async fn look_at_destinations(&self, run: &Run, watch: &mut Watch) -> Option<Doubt> {
        let mut why = None;
        for (index, destination) in (0..).zip(run.plan.destinations_in(run.stage)) {
            if destination.function || watch.worked_off.contains(&index) {
                continue;
            }
            match self.look_at_destination(run, watch, destination).await {
                Ok(()) => watch.worked_off.push(index),
                Err(doubt) => why = Some(doubt),
            }
        }
        let patience = (Duration::seconds(run.plan.observe_seconds_in(run.stage)) / 10_i32)
            .clamp(GRACE, Duration::MINUTE);
        why.map(|why| Doubt { why, patience })
    }

    /// A destination with nothing visible has handed every message of the stage to its consumer.
    /// One that dies holding them lets them show again, so until the watch has ended none may be in flight.
    async fn look_at_destination(
        &self,
        run: &Run,
        watch: &Watch,
        destination: &Destination,
    ) -> Result<(), String> {
        let (name, ended) = (&destination.name, run.now >= watch.until);
        let unchecked =
            |error| format!("Whether the consumer reached this stage was not checked. {error}.");
        let queue = self.aws.facts(&destination.url).await.map_err(unchecked)?;
        let Depth {
            visible,
            in_flight,
            delayed,
        } = queue.depth;
        let ours_may_be_delayed = queue.delay_seconds * 2 > run.plan.observe_seconds_in(run.stage);
        match visible + if ours_may_be_delayed { delayed } else { 0 } {
            0 if in_flight == 0 || ended => Ok(()),
            0 => Err(format!("The consumer of {name} is still at work.")),
            // A busy queue is never empty, but its oldest message can be younger than our last.
            _ if ended
                && !ours_may_be_delayed
                && self
                    .aws
                    .held_nothing_from_before(name, watch.sent_at)
                    .await
                    .unwrap_or(false) =>
            {
                Ok(())
            }
            held => Err(format!(
                "{name} still holds {}, so its consumer may not have reached this stage. Is it running?",
                count(held, "message")
            )),
        }
    }

    pub(super) async fn look_at_intake(&self, run: &Run, watch: &Watch) -> Result<Option<Doubt>> {
        if run
            .plan
            .destinations
            .iter()
            .all(|destination| destination.function)
        {
            return Ok(None);
        }
        self.doubt_intake(run.queue_id, watch.until, run.now).await
    }

    /// Why a message that was parked by `until` might not be in Postgres.
    pub(crate) async fn doubt_intake(
        &self,
        queue: i32,
        until: OffsetDateTime,
        now: OffsetDateTime,
    ) -> Result<Option<Doubt>> {
        let mut db = self.db.pool().acquire().await?;
        let (url, health) = queues::health(&mut db, queue).await?;
        if health.state != IntakeState::Watching {
            return Ok(Some(blind(
                health
                    .problem
                    .as_deref()
                    .unwrap_or("No Nixie process is polling it"),
                GRACE,
            )));
        }
        if health.mode == IntakeMode::Move {
            drop(db);
            return Ok(self.look_at_dead_letters(&url, now - until).await);
        }
        if !intake::swept_since(&mut db, queue, until).await? {
            return Ok(Some(blind(
                "No sweep has finished since the watch ended",
                LONGEST_SWEEP,
            )));
        }
        Ok(match queues::health(&mut db, queue).await?.1.partial {
            false => None,
            true if url.ends_with(".fifo") => Some(blind(
                "A FIFO queue shows only the head of each group. Unless it empties, a person has to skip this watch",
                GRACE * 2_i32,
            )),
            true => Some(blind("Its sweep saw fewer messages than it holds", LAG)),
        })
    }

    /// A return could be waiting in the dead-letter queue, or be hidden by a process that died with it.
    async fn look_at_dead_letters(&self, url: &str, overdue: Duration) -> Option<Doubt> {
        let patience = GRACE + VISIBILITY;
        match self.aws.facts(url).await.map(|queue| queue.depth) {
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

pub fn blind(cause: &str, patience: Duration) -> Doubt {
    Doubt {
        why: format!(
            "Intake cannot see all of the dead-letter queue, so an arrival could go unnoticed. {cause}."
        ),
        patience,
    }
}
