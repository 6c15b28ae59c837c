//! AWS's native redrive: start a move task, follow it, then see from a sweep what it moved.

use std::time::Duration;

use nixie_aws::{AwsError, Fault, MoveTask};
use nixie_domain::{Actor, AuditAction, ReplayId, ReplayState, SendState, Subject, count, number};

use super::Sender;
use crate::{
    Result,
    foundation::{
        audit,
        queues::{self, LockedQueue},
        text,
    },
    replays::{
        sends::{self, SendEvent},
        store::{
            leases::{self, Lease},
            redrives,
            runs::{self, Run},
        },
        verdicts::LAG,
    },
};

const SOON: Duration = Duration::from_secs(1);
/// How long a task whose start was never confirmed may take to show.
const TASK_SHOWS_WITHIN: Duration = Duration::from_secs(15);

impl Sender {
    pub async fn start_redrive(&self, tx: LockedQueue, lease: Lease) -> Result<()> {
        tx.commit().await?;
        // Without the right to list tasks, one could be started and never followed.
        let ready = self.latest_move().await;

        let Some((mut tx, mut run)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        let unplanned = redrives::unplanned_sources(&mut tx, &run).await?;
        let chosen = run.plan.redirected || unplanned.sourceless;
        let source = match (
            ready,
            redrives::obstacle(&mut tx, run.queue_id, Some(run.id)).await?,
        ) {
            _ if run.state != ReplayState::Running => return next_look(tx, lease).await,
            (Err(error), _) => Err(format!("{error}.")),
            (Ok((_, Some(task))), _) if task.active => {
                Err("Another move task is running on this queue.".into())
            }
            (_, Some(obstacle)) => Err(obstacle),
            _ if unplanned.foreign && !run.plan.redirected || chosen && run.plan.destinations.len() > 1 => {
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
        let messages = begin_move_task(&mut tx, &run).await?;
        audit::record(
            &mut tx,
            &Actor::worker(),
            AuditAction::Redrive { messages },
            &Subject::Replay(run.id),
            None,
        )
        .await?;
        tx.commit().await?;

        // AWS chooses the destination wherever it can, so that a message which Nixie has not seen goes to its source.
        let destination = chosen.then(|| run.plan.destinations[0].arn.as_str());
        let started = self
            .queue
            .aws
            .start_move(&source, destination, run.rate as i32)
            .await;

        let Some((mut tx, mut run)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        match started {
            Ok(()) => redrives::set_moved(&mut tx, run.id, 0).await?,
            // It may have started. The list of tasks will tell, and a second start could move a return again.
            Err(error) if error.fault == Fault::Unknown => {}
            Err(error) => {
                end_move_task(&mut tx, run.id, None).await?;
                redrives::allow_sweeps(&mut tx, run.queue_id).await?;
                run.pause(&mut tx, &format!("{error}.")).await?;
            }
        }
        next_look(tx, lease).await
    }

    pub async fn follow_redrive(&self, mut tx: LockedQueue, run: Run, lease: Lease) -> Result<()> {
        if let Some(ended) = redrives::sweeps_allowed_at(&mut tx, run.queue_id).await? {
            return conclude_after_sweep(tx, run, lease, ended).await;
        }
        tx.commit().await?;
        let followed = async {
            let (_, task) = self.latest_move().await?;
            // A task cannot be paused, so anything but running cancels it. Resuming starts another.
            if let Some(handle) = task
                .as_ref()
                .and_then(|task| task.handle.as_ref())
                .filter(|_| run.state != ReplayState::Running)
            {
                self.queue.aws.cancel_move(handle).await?;
            }
            Ok::<_, AwsError>(task)
        };
        let followed = followed.await;

        let Some((mut tx, mut run)) = runs::lock_leased(&self.db, lease).await? else {
            return Ok(());
        };
        let may_yet_show = run.redrive_moved.is_none()
            && run
                .redrive_since
                .is_some_and(|since| run.now < since + TASK_SHOWS_WITHIN);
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
                        &text::excerpt(&format!("AWS's move task failed: {failure}.")),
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
    async fn latest_move(&self) -> Result<(String, Option<MoveTask>), AwsError> {
        let arn = self.queue.aws.facts(&self.queue.settings.url).await?.arn;
        let task = self.queue.aws.latest_move(&arn).await?;
        Ok((arn, task))
    }
}

async fn conclude_after_sweep(
    mut tx: LockedQueue,
    mut run: Run,
    lease: Lease,
    ended: time::OffsetDateTime,
) -> Result<()> {
    let swept = queues::swept_since(&mut tx, run.queue_id, ended).await?;
    // While SQS's counts lag, an emptied queue looks like one that hides its messages.
    if swept && (!queues::health(&mut tx, run.queue_id).await?.1.partial || run.now > ended + LAG) {
        end_move_task(&mut tx, run.id, run.redrive_moved).await?;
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

async fn next_look(mut tx: LockedQueue, lease: Lease) -> Result<()> {
    leases::release(&mut tx, lease, Some(SOON)).await?;
    tx.commit().await
}

/// Records that AWS is about to send every message of the replay that is still in SQS, and says how many that is.
async fn begin_move_task(tx: &mut LockedQueue, run: &Run) -> Result<i64> {
    redrives::reserve_later_arrivals(tx, run).await?;
    let sending = sends::transition_redriven(tx, run.id, SendState::Waiting, |send| {
        match send.copy_digest.clone() {
            None => SendEvent::Released(Some("It left SQS before the redrive began.".into())),
            payload_digest => SendEvent::Tried {
                at: run.now,
                marked: false,
                payload_digest,
            },
        }
    })
    .await?;
    redrives::set_under_way(tx, run.id, true).await?;
    Ok(sending)
}

/// What is still in SQS waits again, as everything does if no task started. What has left SQS was sent, unless
/// that is far more than AWS's approximate count of what it `moved`, since someone else has then taken some.
async fn end_move_task(tx: &mut LockedQueue, id: ReplayId, moved: Option<i64>) -> Result<()> {
    let vanished = sends::count_vanished(tx, id).await?;
    let is_accounted_for =
        moved.is_some_and(|moved| moved > 0 && vanished <= moved + (moved / 10).max(2));
    sends::transition_redriven(tx, id, SendState::Sending, |send| {
        if send.is_present || moved.is_none() {
            SendEvent::Deferred(None)
        } else if send.has_vanished && is_accounted_for {
            SendEvent::Accepted(None)
        } else {
            SendEvent::Unaccounted
        }
    })
    .await?;
    redrives::set_under_way(tx, id, false).await
}
