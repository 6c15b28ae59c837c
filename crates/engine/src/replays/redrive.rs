//! AWS's native redrive: start a move task, follow it, then see from a sweep what it moved.

use std::time::Duration;

use nixie_domain::{Actor, Deed, ReplayState, count, number};

use super::{
    evidence::LAG,
    store::{Lease, Run, leases, redrives, runs},
    subject,
};
use crate::{
    Engine, Result, audit,
    aws::{AwsError, Fault, MoveTask},
    database::Tx,
    intake, queues,
};

const SOON: Duration = Duration::from_secs(1);
/// How long a task whose start was never confirmed may take to show.
const PATIENCE: Duration = Duration::from_secs(15);

impl Engine {
    pub(super) async fn start_redrive(&self, mut tx: Tx, run: Run, lease: Lease) -> Result<()> {
        let (url, _) = queues::health(&mut tx, run.queue_id).await?;
        tx.commit().await?;
        // Without the right to list tasks, one could be started and never followed.
        let ready = self.latest_move(&url).await;

        let mut tx = self.db.write().await?;
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let strays = redrives::strays(&mut tx, &run).await?;
        let chosen = run.plan.redirected || strays.sourceless;
        let source = match (
            ready,
            redrives::obstacle(&mut tx, run.queue_id, run.id).await?,
        ) {
            _ if run.state != ReplayState::Running => return next_look(tx, lease).await,
            (Err(error), _) => Err(format!("{error}.")),
            (Ok((_, Some(task))), _) if task.active => {
                Err("Another move task is running on this queue.".into())
            }
            (_, Some(obstacle)) => Err(obstacle),
            _ if strays.foreign && !run.plan.redirected || chosen && run.plan.destinations.len() > 1 => {
                Err("Messages have arrived from a queue that is not in the plan. Cancel, and ask again.".into())
            }
            (Ok((source, _)), None) => Ok(source),
        };
        let source = match source {
            Ok(source) if redrives::stop_sweeps(&mut tx, run.queue_id).await? => source,
            Ok(_) => return next_look(tx, lease).await,
            Err(why) => {
                run.pause(&mut tx, &why).await?;
                return next_look(tx, lease).await;
            }
        };
        let messages = redrives::intend(&mut tx, &run).await?;
        audit::record(
            &mut tx,
            &Actor::worker(),
            Deed::Redrive { messages },
            &subject(run.id),
            None,
        )
        .await?;
        tx.commit().await?;

        // Left to AWS wherever it can be, so that a message which Nixie has not seen goes to its own source.
        let destination = chosen.then(|| run.plan.destinations[0].arn.as_str());
        let started = self
            .aws
            .start_move(&source, destination, run.rate as i32)
            .await;

        let mut tx = self.db.write().await?;
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        match started {
            Ok(()) => redrives::set_moved(&mut tx, run.id, 0).await?,
            // It may have started. The list of tasks will tell, and a second start could move a return again.
            Err(error) if error.fault == Fault::Unknown => {}
            Err(error) => {
                redrives::conclude(&mut tx, run.id, None).await?;
                redrives::allow_sweeps(&mut tx, run.queue_id).await?;
                run.pause(&mut tx, &format!("{error}.")).await?;
            }
        }
        next_look(tx, lease).await
    }

    pub(super) async fn follow_redrive(&self, mut tx: Tx, run: Run, lease: Lease) -> Result<()> {
        if let Some(ended) = redrives::sweeps_allowed_at(&mut tx, run.queue_id).await? {
            return conclude_after_sweep(tx, run, lease, ended).await;
        }
        let (url, _) = queues::health(&mut tx, run.queue_id).await?;
        tx.commit().await?;
        let followed = async {
            let (_, task) = self.latest_move(&url).await?;
            // A task cannot be paused, so anything but running cancels it. Resuming starts another.
            if let Some(handle) = task
                .as_ref()
                .and_then(|task| task.handle.as_ref())
                .filter(|_| run.state != ReplayState::Running)
            {
                self.aws.cancel_move(handle).await?;
            }
            Ok::<_, AwsError>(task)
        };
        let followed = followed.await;

        let mut tx = self.db.write().await?;
        let Some(mut run) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let may_yet_show = run.redrive_moved.is_none()
            && run
                .redrive_since
                .is_some_and(|since| run.now < since + PATIENCE);
        let status = match followed {
            Err(error) => format!("The move task cannot be followed. {error}."),
            Ok(Some(task)) if task.active => {
                redrives::set_moved(&mut tx, run.id, task.moved).await?;
                format!("AWS has moved about {}.", count(task.moved, "message"))
            }
            Ok(_) if may_yet_show => "Waiting for AWS to show the move task.".into(),
            Ok(task) => {
                redrives::set_moved(&mut tx, run.id, task.as_ref().map_or(0, |task| task.moved))
                    .await?;
                redrives::allow_sweeps(&mut tx, run.queue_id).await?;
                if let Some(failure) = task.and_then(|task| task.failure) {
                    run.pause(
                        &mut tx,
                        &crate::text::excerpt(&format!("AWS's move task failed: {failure}.")),
                    )
                    .await?;
                }
                "The move task has ended. Nixie is sweeping the queue to see what has left it."
                    .into()
            }
        };
        runs::set_status(&mut tx, run.id, Some(&status)).await?;
        next_look(tx, lease).await
    }

    /// The queue's ARN, and its latest move task.
    async fn latest_move(&self, url: &str) -> Result<(String, Option<MoveTask>), AwsError> {
        let arn = self.aws.facts(url).await?.arn;
        let task = self.aws.latest_move(&arn).await?;
        Ok((arn, task))
    }
}

async fn conclude_after_sweep(
    mut tx: Tx,
    mut run: Run,
    lease: Lease,
    ended: time::OffsetDateTime,
) -> Result<()> {
    let swept = intake::swept_since(&mut tx, run.queue_id, ended).await?;
    // While SQS's counts lag, an emptied queue looks like one that hides its messages.
    if swept && (!queues::health(&mut tx, run.queue_id).await?.1.partial || run.now > ended + LAG) {
        redrives::conclude(&mut tx, run.id, run.redrive_moved).await?;
        runs::set_status(&mut tx, run.id, None).await?;
        if let left @ 1.. = runs::stage(&mut tx, &run).await?.counts.waiting() {
            let why = format!(
                "The move task ended with {} of its messages still in the queue. Resume to start another.",
                number(left)
            );
            run.pause(&mut tx, &why).await?;
        }
    }
    next_look(tx, lease).await
}

async fn next_look(mut tx: Tx, lease: Lease) -> Result<()> {
    leases::release(&mut tx, lease, Some(SOON)).await?;
    Ok(tx.commit().await?)
}
