//! Failures that would never count as returns, and so must keep a stage from passing.

use nixie_aws::Arn;
use nixie_domain::{Destination, Progress, count};
use time::{Duration, OffsetDateTime};

use super::{
    Watcher,
    blind_spots::{BlindSpot, GRACE, intake_blind_spot},
};
use crate::{
    Result,
    foundation::queues::{self, QueueHandle},
    replays::store::{runs::Run, watches},
};

/// Where a destination's redrive policy sends what fails, if that is not the replay's own dead-letter queue.
enum OtherDeadLetterQueue<'a> {
    TakenIn(&'a QueueHandle),
    Unwatched(&'a str),
}

impl Watcher {
    async fn other_dead_letter_queue<'a>(
        &'a self,
        run: &Run,
        destination: &'a Destination,
    ) -> Result<Option<OtherDeadLetterQueue<'a>>> {
        let Some(arn) = destination.dead_letter_arn.as_deref() else {
            return Ok(None);
        };
        let Arn { account, name, .. } = Arn::of_queue(arn).unwrap_or_default();
        let known = queues::ids_by_sqs_name(&mut *self.db.read().await?, account, name).await?;
        Ok(
            match known
                .iter()
                .find_map(|&queue| self.queues.find_configured(queue))
            {
                _ if known.contains(&run.queue_id) => None,
                Some(queue) => Some(OtherDeadLetterQueue::TakenIn(queue)),
                None => Some(OtherDeadLetterQueue::Unwatched(arn)),
            },
        )
    }

    async fn depth_of(&self, arn: &str) -> Result<i64, String> {
        let queue = self
            .queue
            .aws
            .facts_by_arn(arn)
            .await
            .map_err(|error| error.to_string())?;
        Ok(queue
            .ok_or("It does not exist, or Nixie may not see it")?
            .depth
            .held())
    }

    /// What a dead-letter queue that Nixie does not take in holds, if the destination has one and it can be read.
    pub(super) async fn unwatched_dead_letters(
        &self,
        run: &Run,
        destination: &Destination,
    ) -> Result<Option<i64>> {
        Ok(
            match self.other_dead_letter_queue(run, destination).await? {
                Some(OtherDeadLetterQueue::Unwatched(arn)) => self.depth_of(arn).await.ok(),
                _ => None,
            },
        )
    }

    /// Why a message that failed by `until` might be in another dead-letter queue, unnoticed.
    pub(super) async fn blind_spot_elsewhere(
        &self,
        run: &Run,
        destination: &Destination,
        progress: &Progress,
        until: OffsetDateTime,
    ) -> Result<Option<BlindSpot>> {
        let now = run.now.max(until);
        let arn = match self.other_dead_letter_queue(run, destination).await? {
            None => return Ok(None),
            Some(OtherDeadLetterQueue::TakenIn(queue)) => {
                return intake_blind_spot(&self.db, queue, self.count_lag, until, now).await;
            }
            Some(OtherDeadLetterQueue::Unwatched(arn)) => arn,
        };
        let finding = match (self.depth_of(arn).await, progress.dead_letters_before) {
            (Err(error), _) => format!("Its depth cannot be read. {error}"),
            (Ok(held), before) if held > before.unwrap_or(0) => {
                format!(
                    "It has grown by {}, which may be this stage's",
                    count(held - before.unwrap_or(0), "message")
                )
            }
            _ if now - until < self.count_lag => "Its count may not show a failure yet".into(),
            _ => return Ok(None),
        };
        let (source, name) = (
            &destination.name,
            Arn::of_queue(arn).unwrap_or_default().name,
        );
        Ok(Some(BlindSpot {
            why: format!(
                "{source} parks its failures in {name}, which Nixie does not take in. {finding}."
            ),
            patience: self.count_lag + GRACE,
        }))
    }

    /// A consumer that changes a payload and parks it anew leaves only its business keys to know it by.
    pub(super) async fn lookalike_blind_spot(&self, run: &Run) -> Result<Option<BlindSpot>> {
        let lookalike = watches::lookalike(&mut *self.db.read().await?, run).await?;
        Ok(lookalike.map(|(new, sent)| BlindSpot {
            why: format!(
                "Message {new} has been parked with the same business keys as message {sent} of \
                 this stage, so it may be that one, changed by its consumer."
            ),
            patience: Duration::ZERO,
        }))
    }
}
