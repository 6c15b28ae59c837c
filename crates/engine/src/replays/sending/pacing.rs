//! How much may be sent now, so that a replay never buries live traffic.

use std::time::Duration;

use nixie_domain::{count, number};
use time::OffsetDateTime;

use super::Sender;
use crate::{
    Result,
    foundation::queues::LockedQueue,
    replays::store::{
        paces::{self, CompetingReplay},
        runs::{self, Run},
    },
};

/// A replay has this much sending at its rate in the air, which bounds what one crash leaves in doubt.
pub const WAVE_SECONDS: f64 = 0.2;
pub const MAX_SENDING: usize = 500;
/// A step holds half as much again for its next wave, and a process runs few steps, so this bounds their memory.
const MAX_SENDING_BYTES: usize = 2 << 20;
pub const LOOK_AGAIN: Duration = Duration::from_secs(1);
const GIVE_WAY: Duration = Duration::from_millis(25);
/// A turn that is not taken lapses, since its worker may have died.
const TURN_LASTS: Duration = Duration::from_secs(2);

/// The size and speed of the next wave.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub messages: usize,
    pub bytes: usize,
    pub rate: f64,
    /// How many such waves may be in the air at once.
    pub waves: usize,
}

impl Allowance {
    fn new(run: &Run, rate: f64, room: usize, is_alone: bool) -> Self {
        // After a failed wave only one message is sent, so that an outage puts little in doubt.
        let messages = if run.setbacks > 0 {
            1
        } else {
            ((rate * WAVE_SECONDS) as usize).clamp(1, room)
        };
        // A fast replay sends halves, so that Postgres works on one while SQS works on the other. FIFO order and the
        // backlog guard need each wave's outcome before the next.
        let overlaps = messages > MAX_SENDING / 2
            && is_alone
            && !is_ordered(run)
            && run.plan.max_backlog.is_none();
        let waves = if overlaps { 2 } else { 1 };
        Self {
            messages: messages / waves,
            bytes: MAX_SENDING_BYTES / waves,
            rate,
            waves,
        }
    }

    pub fn time_for(self, messages: usize) -> Duration {
        Duration::from_secs_f64(messages as f64 / self.rate)
    }
}

pub fn is_ordered(run: &Run) -> bool {
    let destinations = run.plan.destinations_in(run.stage);
    destinations.iter().any(|destination| destination.fifo)
}

pub enum Turn {
    Now(Allowance),
    /// When to ask again.
    After(Duration),
}

/// Locks the destinations' clocks. If it is not the replay's turn, it keeps a place in line.
pub async fn take_turn(
    tx: &mut LockedQueue,
    run: &Run,
    room: &Result<usize, String>,
) -> Result<Turn> {
    let room = match room {
        Ok(room) => *room,
        Err(why) => {
            runs::set_status(tx, run.id, Some(why.as_str())).await?;
            paces::expect_turn(tx, run, None).await?;
            return Ok(Turn::After(LOOK_AGAIN));
        }
    };
    // The replay itself is among them.
    let competitors = paces::competitors(tx, run).await?;
    let rate = competitors
        .iter()
        .fold(run.rate, |rate, other| rate.min(other.rate));
    let paid = paces::lock(tx, run, rate).await?.max(run.now);
    let ahead = turns_ahead(&competitors, run);
    let turn = ahead.iter().copied().fold(paid, Ord::max);
    if turn == run.now && ahead.is_empty() {
        paces::expect_turn(tx, run, None).await?;
        let is_alone = competitors.len() <= 1;
        return Ok(Turn::Now(Allowance::new(run, rate, room, is_alone)));
    }
    paces::expect_turn(tx, run, Some(turn)).await?;
    let until_turn = (turn - run.now).unsigned_abs();
    // Only the first two in line look when a turn comes, or the rest would crowd the queue's lock.
    let wait = match ahead.len() as u32 {
        0 => until_turn,
        ahead => until_turn + GIVE_WAY + Duration::from_secs_f64(WAVE_SECONDS) * (ahead - 1),
    };
    Ok(Turn::After(wait.min(LOOK_AGAIN)))
}

impl Sender {
    /// How many more messages the fullest destination may be given, or why none.
    pub(super) async fn room_below(&self, bound: i64, run: &Run) -> Result<usize, String> {
        let mut room = MAX_SENDING;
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
