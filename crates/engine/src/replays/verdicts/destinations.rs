//! Looking at a destination, for what shows that its consumer has finished with a stage.

use nixie_domain::{Destination, Look, Progress, Wait, Watch, time_to_fail};
use time::{Duration, OffsetDateTime};

use super::Watcher;
use crate::{
    Result,
    replays::{
        planning,
        store::{runs::Run, watches},
    },
};

pub fn seconds(at: OffsetDateTime) -> f64 {
    (at - OffsetDateTime::UNIX_EPOCH).as_seconds_f64()
}

pub fn moment(seconds: f64) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + Duration::seconds_f64(seconds)
}

impl Watcher {
    /// What the destination's part of the stage still waits for, if anything.
    pub(super) async fn look_at_destination(
        &self,
        run: &Run,
        destination: &Destination,
        watch: &Watch,
        progress: &mut Progress,
    ) -> Result<Option<Wait>> {
        let queue = match self.queue.aws.facts(&destination.url).await {
            Ok(queue) => queue,
            Err(error) => {
                return Ok(Some(progress.unseen(watch, format!(
                    "Whether the consumer has finished with this stage was not checked. {error}."
                ))));
            }
        };
        let (name, sent_at) = (&destination.name, moment(watch.sent_at));
        let history = watches::failure_history(&mut *self.db.read().await?, run.queue_id).await?;
        progress.forget_if_stale(seconds(history.now));
        let mut look = Look {
            at: seconds(history.now),
            visible: queue.depth.visible,
            in_flight: queue.depth.in_flight,
            delayed: queue.depth.delayed,
            delay_seconds: queue.delay_seconds as f64,
            max_receives: planning::max_receives(&queue),
            ..Look::default()
        };
        look.time_to_fail = time_to_fail(
            queue.visibility_seconds,
            look.max_receives,
            history.seconds_to_fail,
        );

        // CloudWatch only ever adds to what the counts show, so a replay does without it where it must.
        if look.visible > 0 {
            let points = self.queue.aws.oldest_message(name, sent_at).await;
            look.oldest = Vec::from_iter(
                points
                    .into_iter()
                    .flatten()
                    .map(|(minute, age)| (seconds(minute), age.as_seconds_f64())),
            );
        }
        if progress.clone().observe(watch, &look).is_none() {
            look.deleted = self
                .queue
                .aws
                .deleted_since(name, sent_at)
                .await
                .ok()
                .flatten();
        }
        Ok(progress.observe(watch, &look))
    }

    /// What each destination holds now, as far as that can be read.
    pub(super) async fn read_baseline(&self, run: &Run) -> Result<Vec<Progress>> {
        let mut progress = vec![];
        for destination in run.plan.destinations_in(run.stage) {
            let queue = match destination.function {
                true => None,
                false => self.queue.aws.facts(&destination.url).await.ok(),
            };
            let mut before = Progress::before_sending(queue.map_or(0, |queue| queue.depth.held()));
            before.dead_letters_before = self.unwatched_dead_letters(run, destination).await?;
            progress.push(before);
        }
        Ok(progress)
    }
}
