//! Claims replays that are due, and takes each one step further.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use nixie_domain::{AuditAction, ReplayState};
use tokio::{sync::Mutex, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    foundation::{backoff, database::Database, keys::Keyring, progress, queues::Queues},
    replays::{
        aftermath::{self, BETWEEN_CHUNKS},
        planning::preparing,
        restore::RestoreDetector,
        sending::Sender,
        sends,
        store::{
            approvals,
            leases::{self, Lease},
            runs,
        },
        verdicts::Watcher,
    },
};

/// It also bounds the letters that a process holds, since each step holds few.
const MAX_STEPS: usize = 8;
const IDLE: Duration = Duration::from_millis(250);
/// How often a replay that is not running is checked for FIFO sends that can no longer be retried.
const UNSURE_CHECK: Duration = Duration::from_secs(15);

/// Carries out replays. Leases let several processes run one of these each.
#[derive(Clone)]
pub struct ReplayWorker {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
    pub(crate) count_lag: time::Duration,
}

impl ReplayWorker {
    /// A step asks the detector too, between its waves.
    pub async fn run(self, detector: Arc<Mutex<RestoreDetector>>, stop: CancellationToken) {
        let mut steps = JoinSet::new();
        let mut failures = 0;
        while !stop.is_cancelled() {
            let wait = match self.claim_due(&detector, &mut steps, &stop).await {
                Ok(wait) => {
                    failures = 0;
                    wait
                }
                Err(error) => {
                    failures += 1;
                    tracing::warn!(%error, "cannot look for replays");
                    backoff::after(failures)
                }
            };
            tokio::select! {
                Some(_) = steps.join_next() => {}
                () = sleep(wait) => {}
                () = stop.cancelled() => {}
            }
        }
        progress::wait_for(steps.join_all()).await;
        let detector = detector.lock().await;
        let stopped = async { detector.stop(&mut *self.db.pool().acquire().await?).await };
        if let Err(error) = stopped.await {
            tracing::warn!(%error, "cannot record a clean stop");
        }
    }

    /// Starts a step for each replay that is due, and says how long until the next one is.
    async fn claim_due(
        &self,
        detector: &Arc<Mutex<RestoreDetector>>,
        steps: &mut JoinSet<()>,
        stop: &CancellationToken,
    ) -> Result<Duration> {
        // The detector comes before the connection, so that those who wait for it hold none.
        let mut checking = progress::wait_for(detector.lock()).await;
        let mut db = self.db.pool().acquire().await?;
        if !checking.check(&self.db, &mut db).await? {
            return Ok(IDLE);
        }
        drop(checking);
        while steps.len() < MAX_STEPS {
            let Some(lease) = leases::claim(&mut db).await? else {
                let next = leases::until_next(&mut db).await?;
                // A replay that is due but was skipped is locked by someone, so it is not worth spinning on.
                return Ok(next.map_or(IDLE, |next| next.clamp(Duration::from_millis(5), IDLE)));
            };
            let (worker, detector, stop) = (self.clone(), detector.clone(), stop.clone());
            steps.spawn(progress::inherit(worker.hold(lease, detector, stop)));
        }
        Ok(IDLE)
    }

    /// Keeps the lease for one step. Renewing it is no progress.
    async fn hold(
        self,
        lease: Lease,
        detector: Arc<Mutex<RestoreDetector>>,
        stop: CancellationToken,
    ) {
        let step = Box::pin(self.step(lease, detector, &stop));
        // Restarting the worker for one step's panic would put the waves of the others in doubt.
        let step = AssertUnwindSafe(step).catch_unwind();
        let stepped = tokio::select! {
            stepped = progress::track(step) => stepped,
            never = leases::keep(&self.db, lease) => match never {},
        };
        match stepped {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                tracing::warn!(replay = %lease.replay, %error, "a step failed, and is tried again when its lease ends");
            }
            Err(_) => {
                tracing::error!(replay = %lease.replay, "a step panicked, and is tried again when its lease ends");
            }
        }
    }

    async fn step(
        &self,
        lease: Lease,
        detector: Arc<Mutex<RestoreDetector>>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let Some((mut tx, mut run)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        let queue = self.queues.handle(&mut tx, run.queue_id).await?;
        let sender = Sender {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queue: queue.clone(),
            detector,
        };
        let watcher = Watcher {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
            queue,
            count_lag: self.count_lag,
        };
        if run.redrive_since.is_some() {
            return sender.follow_redrive(tx, run, lease).await;
        }
        sends::give_up_on_unanswered(&mut tx, &run).await?;
        run.halt_past_tolerance(&mut tx).await?;
        if run.has_unrecorded_stage {
            return aftermath::record_large_stage(&self.db, tx, lease).await;
        }

        if run.state == ReplayState::Running
            && !run.started
            && !approvals::use_up(&mut tx, &run).await?
        {
            run.conclude(
                &mut tx,
                ReplayState::Pending,
                AuditAction::RequestAgain {},
                Some("An approver lost that role before it started, so it needs approval again."),
            )
            .await?;
        }

        let next = match run.state {
            ReplayState::Running if !run.has_more_to_send(&mut tx).await? => {
                return watcher.watch(tx, run, lease).await;
            }
            ReplayState::Running if !run.has_baseline => {
                return watcher.record_baseline(tx, run, lease).await;
            }
            ReplayState::Running if run.now < run.next_send_at => {
                Some((run.next_send_at - run.now).unsigned_abs())
            }
            ReplayState::Running if run.plan.native => {
                return sender.start_redrive(tx, lease).await;
            }
            ReplayState::Running => return sender.send_when_allowed(tx, run, lease, stop).await,
            ReplayState::Pending if run.now < run.expires_at => {
                Some((run.expires_at - run.now).unsigned_abs())
            }
            ReplayState::Pending => {
                run.conclude(
                    &mut tx,
                    ReplayState::Expired,
                    AuditAction::Expire {},
                    Some("Nobody approved it in time."),
                )
                .await?;
                Some(BETWEEN_CHUNKS)
            }
            ReplayState::Preparing => return preparing::resume(&self.db, tx, run, lease).await,
            state if state.is_live() => sends::any_unsure(&mut tx, run.id)
                .await?
                .then_some(UNSURE_CHECK),
            _ => {
                // A large replay ends with sends still waiting, and so may one that had a wave under way.
                run.release_chunk(&mut tx).await?.then_some(BETWEEN_CHUNKS)
            }
        };
        leases::release(&mut tx, lease, next).await?;
        tx.commit().await
    }
}
