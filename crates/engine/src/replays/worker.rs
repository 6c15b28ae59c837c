//! Claims replays that are due, and takes each one step further.

use std::{convert::Infallible, time::Duration};

use nixie_domain::{Deed, ReplayState};
use tokio::{task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use super::store::{Lease, approvals, leases, runs, sends};
use crate::{Engine, Result, backoff};

const MAX_STEPS: usize = 8;
const RENEW_EVERY: Duration = Duration::from_secs(4);
const IDLE: Duration = Duration::from_millis(250);
/// How often a replay that is not running is checked for FIFO sends that can no longer be retried.
const UNSURE_CHECK: Duration = Duration::from_secs(15);

pub async fn run(engine: Engine, stop: CancellationToken) {
    let mut steps = JoinSet::new();
    let mut failures = 0;
    while !stop.is_cancelled() {
        let wait = match claim_due(&engine, &mut steps, &stop).await {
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
            Some(step) = steps.join_next() => step.expect("a step does not panic"),
            () = sleep(wait) => {}
            () = stop.cancelled() => {}
        }
    }
    steps.join_all().await;
    let stopped = async {
        engine
            .witness
            .lock()
            .await
            .stop(&mut *engine.db.pool().acquire().await?)
            .await
    };
    if let Err(error) = stopped.await {
        tracing::warn!(%error, "cannot record a clean stop");
    }
}

/// Starts a step for each replay that is due, and says how long until the next one is.
async fn claim_due(
    engine: &Engine,
    steps: &mut JoinSet<()>,
    stop: &CancellationToken,
) -> Result<Duration> {
    let mut db = engine.db.pool().acquire().await?;
    engine.witness.lock().await.check(&mut db).await?;
    while steps.len() < MAX_STEPS {
        let Some(lease) = leases::claim(&mut db).await? else {
            let next = leases::until_next(&mut db).await?;
            // A replay that is due but was skipped is locked by someone, so it is not worth spinning on.
            return Ok(next.map_or(IDLE, |next| next.clamp(Duration::from_millis(5), IDLE)));
        };
        let (engine, stop) = (engine.clone(), stop.clone());
        steps.spawn(async move {
            let stepped = tokio::select! {
                stepped = engine.step(lease, &stop) => stepped,
                never = engine.keep(lease) => match never {},
            };
            if let Err(error) = stepped {
                tracing::warn!(replay = %lease.replay, %error, "a step failed, and is tried again when its lease ends");
            }
        });
    }
    Ok(IDLE)
}

impl Engine {
    /// A step can take long, as an invoked function does. Only a dead or frozen process loses its lease.
    async fn keep(&self, lease: Lease) -> Infallible {
        loop {
            sleep(RENEW_EVERY).await;
            let renewed =
                async { leases::renew(&mut *self.db.pool().acquire().await?, lease).await };
            if let Err(error) = renewed.await {
                tracing::warn!(replay = %lease.replay, %error, "cannot renew a lease");
            }
        }
    }

    async fn step(&self, lease: Lease, stop: &CancellationToken) -> Result<()> {
        let mut tx = self.db.write().await?;
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let engine = self.for_queue(&mut tx, run.queue_id).await?;
        if run.redrive_since.is_some() {
            return engine.follow_redrive(tx, run, lease).await;
        }
        sends::give_up_on_unknown(&mut tx, run.id).await?;
        run.halt_past_tolerance(&mut tx).await?;

        if run.state == ReplayState::Running
            && !run.started
            && !approvals::use_up(&mut tx, &run).await?
        {
            run.enter(
                &mut tx,
                ReplayState::Pending,
                Some("An approver lost that role before it started, so it needs approval again."),
            )
            .await?;
        }

        let next = match run.state {
            ReplayState::Running if !run.has_more_to_send(&mut tx).await? => {
                return engine.watch(tx, run, lease).await;
            }
            ReplayState::Running if !run.has_looked => {
                return engine.note_what_is_there(tx, run, lease).await;
            }
            ReplayState::Running if run.now < run.next_send_at => {
                Some((run.next_send_at - run.now).unsigned_abs())
            }
            ReplayState::Running if run.plan.native => {
                return engine.start_redrive(tx, run, lease).await;
            }
            ReplayState::Running => return engine.send_when_allowed(tx, run, lease, stop).await,
            ReplayState::Pending if run.now < run.expires_at => {
                Some((run.expires_at - run.now).unsigned_abs())
            }
            ReplayState::Pending => {
                run.conclude(
                    &mut tx,
                    ReplayState::Expired,
                    Deed::Expire {},
                    Some("Nobody approved it in time."),
                )
                .await?;
                None
            }
            state if state.is_live() => sends::any_unsure(&mut tx, run.id)
                .await?
                .then_some(UNSURE_CHECK),
            _ => {
                // A wave that was under way when the replay ended may have left some waiting.
                sends::release_waiting(&mut tx, run.id).await?;
                None
            }
        };
        leases::release(&mut tx, lease, next).await?;
        Ok(tx.commit().await?)
    }
}
