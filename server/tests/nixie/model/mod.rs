//! Random decisions, faults, crashes, returns and restores, against a model of what may be sent.

mod checks;
mod consumer;
mod episodes;
mod steps;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use fastrand::Rng;
use nixie_testkit::*;
use serde_json::Value;

use self::{consumer::Consumer, episodes::Episode};

const MESSAGES: u32 = 120;
const ERRORS: [&str; 3] = ["red", "green", "blue"];
/// A message whose id is a multiple of this is stale, which gives a revision something to leave out.
const STALE: u64 = 4;
/// Before each episode, and after the last.
const STEPS: usize = 6;

struct Model {
    world: World,
    consumer: Consumer,
    rng: Rng,
    /// Each message's `orderId`.
    orders: BTreeMap<u64, u32>,
    replays: Vec<Asked>,
    triage: Triage,
    restore: Restore,
    /// How sends in doubt have been settled: as sent, or as not sent.
    settled: BTreeSet<bool>,
}

struct Asked {
    replay: Value,
    /// The most that it may send.
    messages: BTreeSet<u64>,
    approved: bool,
    /// It was requested after a backup that has been restored.
    forgotten: bool,
}

/// What a restore takes back.
#[derive(Clone, Default)]
struct Triage {
    /// The class that is on hold.
    held: Option<Value>,
    discarded: BTreeSet<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Restore {
    None,
    /// Nothing comes back meanwhile: under `move`, a restore truly loses what arrived after its backup.
    Ahead,
    Done,
}

fn number(id: &Value) -> u64 {
    text(id).parse().unwrap()
}

fn order(id: u32) -> Letter {
    orders(id..id + 1).remove(0)
}

impl Model {
    async fn start(seed: u64) -> Self {
        let world = World::with("stale_after = '7 days'").await;
        // Nixie goes by this to tell how long failing takes, when other replays keep the queue busy.
        let visibility = consumer::BACKOFF_SECONDS.to_string();
        world.source.set("VisibilityTimeout", &visibility).await;
        let failed = (0..MESSAGES).zip(ERRORS.iter().cycle());
        let failed = Vec::from_iter(failed.map(|(id, error)| order(id).failed_with(error)));
        let sqs_ids = world.dlq.flood(&failed).await;
        world.dlq.until_depth(0).await;
        world
            .sql(&format!(
                "UPDATE messages SET sent_at = now() - interval '8 days' WHERE id % {STALE} = 0"
            ))
            .await;
        let identify = |message: Value| {
            let place = sqs_ids
                .iter()
                .position(|id| message["sqs_message_id"] == *id);
            (number(&message["id"]), place.unwrap() as u32)
        };
        let messages = world.list("/messages?limit=1000").await;
        Self {
            consumer: Consumer::new(world.source.clone()),
            rng: Rng::with_seed(seed),
            orders: messages.into_iter().map(identify).collect(),
            replays: vec![],
            triage: Triage::default(),
            restore: Restore::None,
            settled: BTreeSet::new(),
            world,
        }
    }

    async fn wander(&mut self, steps: usize) {
        for _ in 0..steps {
            self.step().await;
            tokio::time::sleep(Duration::from_millis(self.rng.u64(..150))).await;
            self.check().await;
        }
    }

    /// The consumer works meanwhile. The deadline only ends a test that has hung.
    async fn until(&mut self, what: &str, holds: impl AsyncFn(&mut Self) -> bool) {
        let waiting = async {
            loop {
                self.consumer.catch_up().await;
                if holds(self).await {
                    break;
                }
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        let waited = tokio::time::timeout(Duration::from_secs(90), waiting).await;
        assert!(waited.is_ok(), "gave up waiting until {what}");
    }

    fn asked(&self, replay: u64) -> &Asked {
        let is_it = |asked: &&Asked| number(&asked.replay["id"]) == replay;
        self.replays.iter().find(is_it).expect("it was requested")
    }

    fn remembered(&self) -> impl DoubleEndedIterator<Item = &Value> {
        let remembered = self.replays.iter().filter(|asked| !asked.forgotten);
        remembered.map(|asked| &asked.replay)
    }

    fn is_applied_by_a_forgotten_replay(&self, message: u64) -> bool {
        self.consumer
            .applied()
            .any(|send| send.message == message && self.asked(send.replay).forgotten)
    }
}

async fn run(seed: u64, restore: Episode) {
    let mut model = Model::start(seed).await;
    let mut episodes = [
        Episode::Doubt { arrives: true },
        Episode::Doubt { arrives: false },
        Episode::Revision,
        Episode::Hold,
        Episode::Backoff { succeeds: true },
        Episode::Backoff { succeeds: false },
        restore,
    ];
    model.rng.shuffle(&mut episodes);
    for episode in episodes {
        model.wander(STEPS).await;
        println!("Seed {seed}: {episode:?}");
        model.play(episode).await;
        model.check().await;
    }
    model.wander(STEPS).await;
    model.check_at_rest().await;
}

#[tokio::test]
async fn counts_add_up_and_nothing_is_sent_unapproved_or_twice() {
    tokio::join!(
        run(1, Episode::Restore),
        run(2, Episode::MoveHosts),
        run(3, Episode::Restore),
    );
}
