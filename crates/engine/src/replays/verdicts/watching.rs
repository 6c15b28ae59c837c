//! One look at a stage. Silence alone passes nothing, because a stopped consumer is silent too.

use nixie_domain::{Progress, REHEARSAL, ReplayState, SendCounts, Verdict, Wait, Watch, number};
use time::{Duration, OffsetDateTime};

use super::{
    Watcher,
    blind_spots::{BlindSpot, GRACE, intake_blind_spot},
    destinations::{moment, seconds},
};
use crate::{
    Result,
    foundation::queues::LockedQueue,
    replays::store::{
        leases::{self, Lease},
        runs::{self, Run},
        watches::{self, StageWatch},
    },
};

const SOON: Duration = Duration::milliseconds(250);
const AT_LEAST_EVERY: Duration = Duration::seconds(5);

impl Watcher {
    /// Runs before a stage's first send, so that other traffic can later be told from the stage's own messages.
    pub async fn record_baseline(&self, tx: LockedQueue, run: Run, lease: Lease) -> Result<()> {
        tx.commit().await?;
        let progress = self.read_baseline(&run).await?;
        let Some((mut tx, _)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        watches::set_progress(&mut tx, &run, &progress).await?;
        leases::release(&mut tx, lease, Some(std::time::Duration::ZERO)).await?;
        tx.commit().await
    }

    pub async fn watch(&self, mut tx: LockedQueue, run: Run, lease: Lease) -> Result<()> {
        let mut stage_watch = watches::start(&mut tx, &run).await?;
        tx.commit().await?;
        let failures = watches::failures(&mut *self.db.read().await?, &run).await?;
        let wait = self
            .gather(&run, &mut stage_watch, failures.latest.map(seconds))
            .await?;

        let Some((mut tx, mut latest)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        let stage = runs::stage(&mut tx, &latest).await?;
        let mut next = Duration::ZERO;
        if latest.state == ReplayState::Running
            && latest.stage == run.stage
            && stage.watch_until.map(|at| at.0) == Some(stage_watch.until)
        {
            watches::set_progress(&mut tx, &run, &stage_watch.progress).await?;
            let why = wait.as_ref().map(|wait| wait.why.as_str());
            watches::describe(&mut tx, &run, why, failures.in_stage).await?;
            match wait {
                Some(wait) if seconds(run.now) < wait.until => {
                    let watched_for = run.now - stage_watch.began(&run);
                    next = (watched_for / 10_i32).clamp(SOON, AT_LEAST_EVERY);
                }
                Some(wait) => {
                    latest
                        .judge(&mut tx, Verdict::Inconclusive, &wait.why)
                        .await?
                }
                None if run.stage == REHEARSAL && stage.counts.sent == 0 => {
                    let why = "No copy is known to have reached the staging queue.";
                    latest.judge(&mut tx, Verdict::Inconclusive, why).await?;
                }
                None => {
                    latest
                        .judge(&mut tx, Verdict::Passed, &passed(stage.counts))
                        .await?
                }
            }
        }
        leases::release(&mut tx, lease, Some(next.unsigned_abs())).await?;
        tx.commit().await
    }

    /// What the stage still waits for. Destinations are read before intake is checked, so that a message which has left
    /// its destination either counts as a return or falls into a known blind spot.
    async fn gather(
        &self,
        run: &Run,
        stage_watch: &mut StageWatch,
        failed_at: Option<f64>,
    ) -> Result<Option<Wait>> {
        let destinations = run.plan.destinations_in(run.stage);
        stage_watch
            .progress
            .resize_with(destinations.len(), Progress::default);
        let outstanding = watches::outstanding(&mut *self.db.read().await?, run).await?;
        let observe = Duration::seconds(run.plan.observe_seconds_in(run.stage));
        let least_until =
            stage_watch.began(run) + Duration::seconds(run.plan.least_seconds_in(run.stage));

        let (mut waits, mut finished_at) = (vec![], least_until);
        for ((destination, progress), outstanding) in destinations
            .iter()
            .zip(&mut stage_watch.progress)
            .zip(outstanding)
        {
            let watch = Watch {
                destination: destination.name.clone(),
                sent_at: seconds(stage_watch.sent_at),
                until: seconds(stage_watch.until),
                grace: (observe / 10_i32)
                    .clamp(GRACE, Duration::MINUTE)
                    .as_seconds_f64(),
                count_lag: self.count_lag.as_seconds_f64(),
                // A function's answer says that it has finished.
                outstanding: if destination.function { 0 } else { outstanding },
                failed_at,
            };
            if progress.finished_at(&watch).is_none() {
                waits.extend(
                    self.look_at_destination(run, destination, &watch, progress)
                        .await?,
                );
            }
            finished_at = progress
                .finished_at(&watch)
                .map(moment)
                .into_iter()
                .fold(finished_at, Ord::max);
        }

        // Intake does not read the staging dead-letter queue, so a rehearsal's returns are collected here.
        let staging_blind_spot = match run.stage {
            REHEARSAL => self.collect_rehearsal_returns(run).await?,
            _ => None,
        };
        if !waits.is_empty() {
            return Ok(waits.into_iter().min_by(|a, b| a.until.total_cmp(&b.until)));
        }
        if run.now < least_until {
            return Ok(Some(Wait {
                why: "The consumer has finished with this stage. The plan asks for a longer watch."
                    .into(),
                until: f64::INFINITY,
            }));
        }
        let blind_spot = match run.stage {
            REHEARSAL => staging_blind_spot,
            _ if destinations.iter().all(|destination| destination.function) => None,
            _ => {
                self.blind_spot_for_returns(run, &stage_watch.progress, finished_at)
                    .await?
            }
        };
        Ok(blind_spot.map(|BlindSpot { why, patience }| Wait {
            why,
            until: seconds((finished_at + patience).max(stage_watch.until + GRACE)),
        }))
    }

    /// Why a message that failed by `until` might not have been counted as a return.
    async fn blind_spot_for_returns(
        &self,
        run: &Run,
        progress: &[Progress],
        until: OffsetDateTime,
    ) -> Result<Option<BlindSpot>> {
        if let Some(blind_spot) = intake_blind_spot(
            &self.db,
            &self.queue,
            self.count_lag,
            until,
            run.now.max(until),
        )
        .await?
        {
            return Ok(Some(blind_spot));
        }
        for (destination, progress) in run.plan.destinations.iter().zip(progress) {
            if let Some(blind_spot) = self
                .blind_spot_elsewhere(run, destination, progress, until)
                .await?
            {
                return Ok(Some(blind_spot));
            }
        }
        self.lookalike_blind_spot(run).await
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
