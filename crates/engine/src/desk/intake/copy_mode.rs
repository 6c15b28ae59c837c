//! `copy` intake: sweep, commit what is new, and delete only what has been replayed or discarded.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use nixie_aws::Sweep;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    Intake,
    arrival::Arrival,
    health::HealthReporter,
    store::{copies, new_arrivals},
};
use crate::{Error, Result, classes::grouping::store::rules, foundation::backoff};

/// How often the depth is read. Unlike a sweep, that raises no receive count.
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub async fn run(intake: Intake, stop: CancellationToken) {
    let mut health = HealthReporter::new(&intake);
    let mut failures = 0;
    while !stop.is_cancelled() {
        let problem = intake.sweep_if_due(&mut health, &stop).await.err();
        failures = if problem.is_some() { failures + 1 } else { 0 };
        health
            .report(problem.map(|error| error.to_string()), false)
            .await;
        stop.run_until_cancelled(sleep(LOOK_EVERY.max(backoff::after(failures))))
            .await;
    }
}

impl Intake {
    async fn sweep_if_due(
        &self,
        health: &mut HealthReporter,
        stop: &CancellationToken,
    ) -> Result<()> {
        let queue = &self.queue;
        let facts = queue.aws.facts(&queue.settings.url).await?;
        if facts.dead_letter_arn.is_some() {
            return Err(Error::Setup(
                "This queue has its own redrive policy, so each sweep would push its messages \
                 nearer to being moved out of it. Remove that policy, or use intake = \"move\""
                    .into(),
            ));
        }
        let depth = facts.depth.visible + facts.depth.in_flight;
        let Some(turn) =
            copies::take_turn(&mut *self.db.pool().acquire().await?, queue.id, depth).await?
        else {
            let problem =
                copies::last_problem(&mut *self.db.pool().acquire().await?, queue.id).await?;
            return problem.map_or(Ok(()), |problem| Err(Error::Setup(problem)));
        };

        let (started, mut sweep) = (
            Instant::now(),
            Sweep::new(&queue.aws, &queue.settings.url, depth),
        );
        let swept = async {
            let mut unstored = None;
            while !stop.is_cancelled() {
                if !self.copy_more(&mut sweep, &mut unstored).await? {
                    // After more arrivals than expected, the queue holds at least what was seen of it.
                    let remaining = sweep.left().len() + sweep.unseen();
                    let mut tx = self.db.write().await?;
                    copies::finish(
                        &mut tx,
                        &turn,
                        &sweep.left(),
                        remaining as i64,
                        sweep.unseen() > 0,
                    )
                    .await?;
                    copies::note_expiry(&mut tx, queue.id, facts.retention_seconds).await?;
                    tx.commit().await?;
                    if unstored.is_none() {
                        health.report(None, sweep.unseen() == 0).await;
                    }
                    return unstored.map_or(Ok(()), |why| Err(Error::Setup(why)));
                }
                health.report(None, false).await;
            }
            Ok(())
        };
        let swept: Result<()> = swept.await;
        sweep.release().await;
        // Resting as long as it took leaves the messages visible to others for half of the time.
        copies::end_turn(
            &mut *self.db.pool().acquire().await?,
            queue.id,
            started.elapsed(),
            swept.as_ref().err().map(Error::to_string),
        )
        .await?;
        swept
    }

    /// Stores the sweep's next messages, and gives false once there are no more.
    async fn copy_more(
        &self,
        sweep: &mut Sweep<'_>,
        unstored: &mut Option<String>,
    ) -> Result<bool> {
        let queue = &self.queue;
        let received = sweep.next().await?;
        if received.is_empty() {
            return Ok(false);
        }
        let ids: Vec<_> = received
            .iter()
            .map(|one| one.sqs_message_id.clone())
            .collect();
        let known: HashSet<_> = new_arrivals::known(&mut *self.db.read().await?, queue.id, &ids)
            .await?
            .into_iter()
            .collect();
        let classifier =
            Arc::new(rules::classifier_of(&mut *self.db.pool().acquire().await?, queue.id).await?);
        let fresh = received
            .into_iter()
            .filter(|one| !known.contains(&one.sqs_message_id));
        let mut arrivals = Arrival::read_all(self.keys.clone(), classifier, fresh.collect()).await;
        if !arrivals.is_empty() {
            let stuck = self.take_in(arrivals.iter_mut().collect()).await?;
            *unstored = stuck.why.or(unstored.take());
        }

        let spent =
            copies::note_seen(&mut *self.db.pool().acquire().await?, queue.id, &ids).await?;
        sweep.delete(&spent).await?;
        copies::forget(&mut *self.db.pool().acquire().await?, queue.id, &spent).await?;
        Ok(true)
    }
}
