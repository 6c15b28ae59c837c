//! Watching a stage that has been sent. Silence alone passes nothing: a stopped consumer is silent too.

use nixie_domain::{REHEARSAL, ReplayState, SendCounts, Verdict, number};
use time::Duration;

use super::{
    evidence::Doubt,
    store::{Lease, Run, leases, runs},
};
use crate::{Engine, Result, database::Tx};

const SOON: Duration = Duration::milliseconds(500);

impl Engine {
    pub(super) async fn watch(&self, mut tx: Tx, run: Run, lease: Lease) -> Result<()> {
        let mut watch = runs::start_watch(&mut tx, &run).await?;
        tx.commit().await?;

        // Only the second half counts, because SQS's numbers lag behind a send.
        let half = Duration::seconds(run.plan.observe_seconds_in(run.stage)) / 2_i32;
        let overdue = run.now - watch.until;
        let mut doubt = None;
        if overdue >= -half {
            doubt = self.look_at_destinations(&run, &mut watch).await;
        }
        if run.stage == REHEARSAL {
            doubt = doubt.or(self.collect_copies(&run).await?);
        } else if !overdue.is_negative() && doubt.is_none() {
            doubt = self.look_at_intake(&run, &watch).await?;
        }

        let mut tx = self.db.write().await?;
        let Some(mut latest) = runs::lock_leased(&mut tx, lease).await? else {
            return Ok(());
        };
        let stage = runs::stage(&mut tx, &latest).await?;
        let mut next = Duration::ZERO;
        if latest.state == ReplayState::Running
            && latest.stage == run.stage
            && stage.watch_until.map(|at| at.0) == Some(watch.until)
        {
            runs::set_worked_off(&mut tx, &latest, &watch.worked_off).await?;
            // Nothing but a look finds a rehearsal's returns.
            let keeps_looking = doubt.is_some() || run.stage == REHEARSAL;
            match doubt {
                _ if overdue.is_negative() && keeps_looking => {
                    next = (half / 10_i32)
                        .clamp(SOON, Duration::seconds(5))
                        .min(-overdue)
                }
                _ if overdue < -half => next = -overdue - half,
                _ if overdue.is_negative() => next = -overdue,
                Some(Doubt { patience, .. }) if overdue < patience => {
                    next = SOON.max(overdue / 10_i32)
                }
                Some(Doubt { why, .. }) => {
                    latest.judge(&mut tx, Verdict::Inconclusive, &why).await?
                }
                None if run.stage == REHEARSAL && stage.counts.sent == 0 => {
                    latest
                        .judge(
                            &mut tx,
                            Verdict::Inconclusive,
                            "No copy is known to have reached the staging queue.",
                        )
                        .await?;
                }
                None => {
                    latest
                        .judge(&mut tx, Verdict::Passed, &passed(stage.counts))
                        .await?
                }
            }
        }
        leases::release(&mut tx, lease, Some(next.unsigned_abs())).await?;
        Ok(tx.commit().await?)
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
