//! How much may be sent now, so that a replay never buries live traffic.

use std::time::Duration;

use nixie_domain::{ReplayState, count, number};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

use super::Sender;
use crate::{
    Result,
    foundation::queues::LockedQueue,
    replays::store::{
        leases::{self, Lease},
        paces::{self, CompetingReplay},
        runs::{self, Run},
    },
};

/// A wave is this much sending at the rate, which bounds what one crash leaves in doubt.
const WAVE_SECONDS: f64 = 0.2;
const MAX_WAVE: usize = 500;
const LOOK_AGAIN: Duration = Duration::from_secs(1);
const GIVE_WAY: Duration = Duration::from_millis(25);
/// A turn that is not taken lapses, since its worker may have died.
const TURN_LASTS: Duration = Duration::from_secs(2);

/// The size and speed of the next wave.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub messages: usize,
    pub rate: f64,
}

impl Allowance {
    pub fn time_for(self, messages: usize) -> Duration {
        Duration::from_secs_f64(messages as f64 / self.rate)
    }
}

impl Sender {
    pub async fn send_when_allowed(
        &self,
        mut tx: LockedQueue,
        mut run: Run,
        lease: Lease,
        stop: &CancellationToken,
    ) -> Result<()> {
        let mut room = Ok(MAX_WAVE);
        if let Some(bound) = run.plan.max_backlog {
            tx.commit().await?;
            room = self.room_below(bound, &run).await;
            let Some(latest) = runs::lock_leased(&self.db, lease).await? else {
                return Ok(());
            };
            (tx, run) = latest;
        }
        let wait = match room {
            _ if run.state != ReplayState::Running => Duration::ZERO,
            Err(why) => {
                runs::set_status(&mut tx, run.id, Some(&why)).await?;
                paces::expect_turn(&mut tx, &run, None).await?;
                LOOK_AGAIN
            }
            Ok(room) => {
                let competitors = paces::competitors(&mut tx, &run).await?;
                let rate = competitors
                    .iter()
                    .fold(run.rate, |rate, other| rate.min(other.rate));
                let paid = paces::lock(&mut tx, &run, rate).await?.max(run.now);
                let ahead = turns_ahead(&competitors, &run);
                let turn = ahead.iter().copied().fold(paid, Ord::max);
                if turn == run.now && ahead.is_empty() {
                    paces::expect_turn(&mut tx, &run, None).await?;
                    // After a failed wave only one message is sent, so that an outage puts little in doubt.
                    let messages = if run.setbacks > 0 {
                        1
                    } else {
                        ((rate * WAVE_SECONDS) as usize).clamp(1, room)
                    };
                    return self
                        .send_wave(tx, run, lease, Allowance { messages, rate }, stop)
                        .await;
                }
                paces::expect_turn(&mut tx, &run, Some(turn)).await?;
                let until_turn = (turn - run.now).unsigned_abs();
                // Only the first two in line look when a turn comes, or the rest would crowd the queue's lock.
                let wait = match ahead.len() as u32 {
                    0 => until_turn,
                    ahead => {
                        until_turn + GIVE_WAY + Duration::from_secs_f64(WAVE_SECONDS) * (ahead - 1)
                    }
                };
                wait.min(LOOK_AGAIN)
            }
        };
        leases::release(&mut tx, lease, Some(wait)).await?;
        tx.commit().await
    }

    /// How many more messages the fullest destination may be given, or why none.
    async fn room_below(&self, bound: i64, run: &Run) -> Result<usize, String> {
        let mut room = MAX_WAVE;
        for destination in run
            .plan
            .destinations_in(run.stage)
            .iter()
            .filter(|destination| !destination.function)
        {
            let unknown = |error| {
                format!("The backlog guard is waiting, because it cannot see the backlog. {error}.")
            };
            let depth = self
                .queue
                .aws
                .facts(&destination.url)
                .await
                .map_err(unknown)?
                .depth;
            let backlog = depth.visible + depth.delayed;
            if backlog >= bound {
                let (name, backlog) = (&destination.name, count(backlog, "message"));
                return Err(format!(
                    "The backlog guard is waiting: {name} holds {backlog}, and the bound is {}.",
                    number(bound)
                ));
            }
            room = room.min((bound - backlog) as usize);
        }
        Ok(room)
    }
}

/// The turns of the replays that have waited longer. Those go first even while they wait for another destination, or
/// they might never find all of their destinations free at once.
fn turns_ahead(competitors: &[CompetingReplay], run: &Run) -> Vec<OffsetDateTime> {
    let older = competitors
        .iter()
        .filter(|other| other.next_send_at < run.next_send_at);
    let turns = older.filter_map(|other| other.turn_at);
    turns.filter(|&turn| run.now < turn + TURN_LASTS).collect()
}
