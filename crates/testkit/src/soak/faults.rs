//! The processes, and the schedule of what is done to them.

use std::{
    cell::{Cell, RefCell},
    iter::repeat_n,
    time::Duration,
};

use futures::future::join_all;
use nix::sys::signal::Signal;
use nixie_sandbox::Fault;
use tokio::time::{Instant, sleep, sleep_until};

use super::Scale;
use crate::*;

pub const MEAN_GAP: Duration = Duration::from_secs(2);
const PROCESSES: usize = 3;
/// Longer than a lease, and than SQS hides a received message.
const FREEZE: Duration = Duration::from_secs(25);
/// How long requests may fail after the connections to Postgres went silent.
const SILENCE: Duration = Duration::from_secs(10);

/// Longer than a step of a replay takes.
const STEP: Duration = Duration::from_millis(700);
const FREEZE_TRIES: usize = 12;

const SPOILT_CALLS: [(&str, Fault); 9] = [
    ("ReceiveMessage", Fault::Throttle),
    ("ReceiveMessage", Fault::LoseReply),
    ("DeleteMessageBatch", Fault::Throttle),
    ("DeleteMessageBatch", Fault::LoseReply),
    ("DeleteMessageBatch", Fault::PretendSuccess),
    ("SendMessageBatch", Fault::Throttle),
    ("SendMessageBatch", Fault::LoseReply),
    ("SendMessageBatch", Fault::ServerError),
    (
        "SendMessageBatch",
        Fault::FailFirstEntry {
            sender_fault: false,
        },
    ),
];

#[derive(Clone, Copy)]
enum Blow {
    Kill,
    Freeze,
    RestartPostgres,
    SilencePostgres,
    SilenceSqs,
}

pub struct Fleet<'a> {
    awake: Vec<Nixie>,
    /// With the time to wake it.
    frozen: Option<(Nixie, Instant)>,
    /// Of those that are awake.
    urls: &'a RefCell<Vec<String>>,
}

impl<'a> Fleet<'a> {
    pub async fn start(world: &World, urls: &'a RefCell<Vec<String>>) -> Self {
        let mut fleet = Self {
            awake: vec![],
            frozen: None,
            urls,
        };
        fleet.start_all(world).await;
        fleet
    }

    async fn start_all(&mut self, world: &World) {
        let start = async |_| Nixie::start(&mut world.command("serve")).await;
        for nixie in join_all((0..PROCESSES).map(start)).await {
            self.add(nixie);
        }
    }

    /// Kills every process, and starts them together on the restored dump.
    pub async fn restore(&mut self, world: &World) {
        self.urls.borrow_mut().clear();
        join_all(self.awake.drain(..).map(Nixie::kill)).await;
        backups::restore_in_place(world).await;
        world.end_leases().await;
        self.start_all(world).await;
    }

    /// Says how many freezes caught a replay in the middle of a step. `reached` is 1 only after the last blow.
    pub async fn suffer(&mut self, world: &mut World, scale: &Scale, reached: &Cell<f64>) -> usize {
        let mut random = fastrand::Rng::with_seed(scale.seed);
        let mut blows = Vec::from_iter(
            repeat_n(Blow::Kill, scale.kills)
                .chain(repeat_n(Blow::Freeze, scale.freezes))
                .chain(repeat_n(Blow::RestartPostgres, scale.restarts))
                .chain(repeat_n(Blow::SilencePostgres, scale.silences))
                .chain(repeat_n(Blow::SilenceSqs, scale.silences)),
        );
        // The rarer blows wait until there are replays to hit.
        random.shuffle(&mut blows[scale.kills / 3..]);
        let (mut caught, mut due) = (0, Instant::now());
        let mut recovered = due;
        let share = 1.0 / (blows.len() + 1) as f64;
        for (blow, (action, fault)) in blows.into_iter().zip(SPOILT_CALLS.into_iter().cycle()) {
            reached.set(reached.get() + share);
            world.proxy.inject(action, fault, random.usize(1..=2));
            // By the clock, so that slow blows do not hold the producer up.
            due += MEAN_GAP.mul_f64(2.0 * random.f64());
            sleep_until(due).await;
            let is_due = |(_, until): &(_, Instant)| *until < Instant::now();
            if matches!(blow, Blow::Freeze) || self.frozen.as_ref().is_some_and(is_due) {
                self.thaw().await;
            }
            match blow {
                Blow::Kill => {
                    self.remove(&mut random).kill().await;
                    self.add(Nixie::start(&mut world.command("serve")).await);
                }
                Blow::Freeze => {
                    let nixie = self.remove(&mut random);
                    caught += usize::from(freeze_at_work(&nixie, world).await);
                    self.frozen = Some((nixie, Instant::now() + FREEZE));
                }
                Blow::RestartPostgres => world.postgres.server().restart().await.unwrap(),
                Blow::SilencePostgres => {
                    world.relays().postgres.silence_open_connections();
                    recovered = Instant::now() + SILENCE;
                }
                Blow::SilenceSqs => world.relays().aws.silence_open_connections(),
            }
        }
        reached.set(1.0);
        self.thaw().await;
        sleep_until(recovered).await;
        caught
    }

    async fn thaw(&mut self) {
        if let Some((nixie, until)) = self.frozen.take() {
            sleep_until(until).await;
            nixie.signal(Signal::SIGCONT);
            self.add(nixie);
        }
    }

    fn add(&mut self, nixie: Nixie) {
        self.urls.borrow_mut().push(nixie.url.clone());
        self.awake.push(nixie);
    }

    fn remove(&mut self, random: &mut fastrand::Rng) -> Nixie {
        let index = random.usize(..self.awake.len());
        self.urls.borrow_mut().remove(index);
        self.awake.remove(index)
    }
}

/// A process holds a lease only during a step, so it is woken and frozen again until a step stands still with it.
async fn freeze_at_work(nixie: &Nixie, world: &World) -> bool {
    let leases = async |query: &'static str| {
        let leases = sqlx::query_scalar::<_, i64>(query).fetch_all(world.db.pool());
        leases.await.unwrap_or_default()
    };
    for _ in 0..FREEZE_TRIES {
        nixie.signal(Signal::SIGCONT);
        sleep(STEP).await;
        nixie.signal(Signal::SIGSTOP);
        // Older ones were left by the killed.
        let fresh = leases("SELECT lease FROM replays WHERE lease IS NOT NULL AND due_at > now() + interval '19.5 seconds'").await;
        sleep(STEP).await;
        let held = leases("SELECT lease FROM replays WHERE lease IS NOT NULL").await;
        if fresh.iter().any(|lease| held.contains(lease)) {
            return true;
        }
    }
    false
}
