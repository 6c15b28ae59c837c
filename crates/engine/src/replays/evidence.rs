//! Looking at what shows that a consumer has finished with a stage, and that a return would have been seen.

use nixie_domain::{
    Destination, IntakeMode, IntakeState, Look, Progress, Wait, Watch, count, time_to_fail,
};
use time::{Duration, OffsetDateTime};

use super::store::{Run, watches};
use crate::{
    Engine, Result,
    aws::{Depth, VISIBILITY},
    intake, queues,
};

/// How long after the watch evidence is still waited for.
pub const GRACE: Duration = Duration::seconds(3);
const LONGEST_SWEEP: Duration = Duration::minutes(25);
/// How long a sweep may see fewer messages than SQS counts.
pub const LAG: Duration = Duration::seconds(75);

/// Why an arrival could go unnoticed.
pub struct Doubt {
    pub why: String,
    /// How long that is waited out.
    pub patience: Duration,
}

pub fn seconds(at: OffsetDateTime) -> f64 {
    (at - OffsetDateTime::UNIX_EPOCH).as_seconds_f64()
}

pub fn moment(seconds: f64) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + Duration::seconds_f64(seconds)
}

impl Engine {
    /// What the destination's part of the stage still waits for, if anything.
    pub(super) async fn look_at_destination(
        &self,
        run: &Run,
        destination: &Destination,
        watch: &Watch,
        progress: &mut Progress,
    ) -> Result<Option<Wait>> {
        let queue = match self.aws.facts(&destination.url).await {
            Ok(queue) => queue,
            Err(error) => {
                return Ok(Some(progress.unseen(watch, format!(
                    "Whether the consumer has finished with this stage was not checked. {error}."
                ))));
            }
        };
        let (name, sent_at) = (&destination.name, moment(watch.sent_at));
        let history = watches::history(&mut *self.db.read().await?, run.queue_id).await?;
        progress.forget_if_stale(seconds(history.now));
        let mut look = Look {
            at: seconds(history.now),
            visible: queue.depth.visible,
            in_flight: queue.depth.in_flight,
            delayed: queue.depth.delayed,
            delay_seconds: queue.delay_seconds as f64,
            max_receives: super::planning::max_receives(&queue),
            ..Look::default()
        };
        look.time_to_fail = time_to_fail(
            queue.visibility_seconds,
            look.max_receives,
            history.seconds_to_fail,
        );

        // CloudWatch only ever adds to what the counts show, so a replay does without it where it must.
        if look.visible > 0 {
            let points = self.aws.oldest_message(name, sent_at).await;
            look.oldest = Vec::from_iter(
                points
                    .into_iter()
                    .flatten()
                    .map(|(minute, age)| (seconds(minute), age.as_seconds_f64())),
            );
        }
        if progress.clone().observe(watch, &look).is_none() {
            look.deleted = self.aws.deleted_since(name, sent_at).await.ok().flatten();
        }
        Ok(progress.observe(watch, &look))
    }

    /// What each destination holds now, as far as that can be read.
    pub(super) async fn look_before_sending(&self, run: &Run) -> Result<Vec<Progress>> {
        let mut progress = vec![];
        for destination in run.plan.destinations_in(run.stage) {
            let queue = match destination.function {
                true => None,
                false => self.aws.facts(&destination.url).await.ok(),
            };
            let mut before = Progress::before_sending(queue.map_or(0, |queue| queue.depth.held()));
            before.dead_letters_before = self.unwatched_dead_letters(run, destination).await?;
            progress.push(before);
        }
        Ok(progress)
    }

    /// How far SQS's counts can lag behind. An emulator's do not.
    pub(crate) fn count_lag(&self) -> Duration {
        let usual = match self.aws.is_loopback() {
            true => Duration::ZERO,
            false => Duration::MINUTE,
        };
        self.count_lag
            .map_or(usual, |lag| Duration::seconds_f64(lag.as_secs_f64()))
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
            return Ok(Some(Doubt {
                why: "No sweep of the dead-letter queue has finished since, so an arrival could go unnoticed.".into(),
                patience: LONGEST_SWEEP,
            }));
        }
        Ok(match queues::health(&mut db, queue).await?.1.partial {
            false => None,
            true if url.ends_with(".fifo") => Some(blind(
                "A FIFO queue shows only the head of each group. Unless it empties, a person has to skip this watch",
                GRACE * 2_i32 + self.count_lag(),
            )),
            true => Some(blind("Its sweep saw fewer messages than it holds", LAG)),
        })
    }

    async fn look_at_dead_letters(&self, url: &str, elapsed: Duration) -> Option<Doubt> {
        match self.aws.facts(url).await {
            Ok(queue) => doubt_dead_letters(queue.depth, elapsed, self.count_lag()),
            Err(error) => Some(blind(&error.to_string(), GRACE + self.count_lag())),
        }
    }
}

/// A return could be waiting in the dead-letter queue, not be counted yet, or be hidden by a process that died with it.
fn doubt_dead_letters(depth: Depth, elapsed: Duration, lag: Duration) -> Option<Doubt> {
    let shown_again = lag + GRACE + VISIBILITY;
    // A count that has risen takes as long again to fall.
    let patience = shown_again + lag;
    if depth.visible > 0 {
        let behind = format!("It is {} behind", count(depth.visible, "message"));
        return Some(blind(&behind, patience));
    }
    (elapsed < lag || depth.in_flight > 0 && elapsed < shown_again).then(|| Doubt {
        why: "The dead-letter queue has yet to show that intake has caught up with it.".into(),
        patience,
    })
}

pub fn blind(cause: &str, patience: Duration) -> Doubt {
    Doubt {
        why: format!(
            "Intake cannot see all of the dead-letter queue, so an arrival could go unnoticed. {cause}."
        ),
        patience,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intake_has_caught_up_once_a_count_that_can_be_trusted_is_zero() {
        // Visible, in flight, seconds since the consumer finished, the lag, and how long a doubt is waited out.
        for (visible, in_flight, elapsed, lag, patience) in [
            (0, 0, 0, 0, None),
            (0, 0, 59, 60, Some(143)),
            (0, 0, 60, 60, None),
            (3, 0, 100, 60, Some(143)),
            (0, 1, 22, 0, Some(23)),
            (0, 1, 23, 0, None),
            (0, 1, 82, 60, Some(143)),
        ] {
            let depth = Depth {
                visible,
                in_flight,
                delayed: 0,
            };
            let doubt =
                doubt_dead_letters(depth, Duration::seconds(elapsed), Duration::seconds(lag));
            assert_eq!(
                doubt.map(|doubt| doubt.patience.whole_seconds()),
                patience,
                "{depth:?} after {elapsed} s"
            );
        }
    }
}
