//! Random requests, approvals, faults, crashes, returns and cancels, against a model of what may be sent.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use nixie_sandbox::Fault;
use serde_json::{Value, json};

use crate::world::*;

const MESSAGES: u32 = 30;
const STEPS: usize = 70;

struct Model {
    world: World,
    consumer: Consumer,
    rng: Rng,
    /// Each replay, with the messages that it was asked for.
    replays: Vec<(Value, BTreeSet<u64>)>,
    approved: BTreeSet<u64>,
    /// The sends that the consumer has failed, as replay and message.
    failed: BTreeSet<(u64, u64)>,
}

fn number(id: &Value) -> u64 {
    text(id).parse().unwrap()
}

/// The replay and message of a delivery, by its marker.
fn send_of(letter: &Letter) -> (u64, u64) {
    let mut parts = letter.attributes["nixie.replay"]
        .string_value()
        .unwrap()
        .split('.')
        .map(|part| part.parse().unwrap());
    (parts.next().unwrap(), parts.next().unwrap())
}

impl Model {
    async fn step(&mut self) {
        let (world, rng) = (&mut self.world, &mut self.rng);
        let recent = rng
            .choice(&self.replays[self.replays.len().saturating_sub(3)..])
            .map(|(replay, _)| replay.clone());
        let reply = match (rng.u8(..12), recent) {
            (0..3, _) | (_, None) => {
                let parked = world.list("/messages?state=parked").await;
                let ids: Vec<_> = parked
                    .iter()
                    .filter(|_| rng.u8(..4) == 0)
                    .map(|message| message["id"].clone())
                    .collect();
                let settings = json!({ "selection": { "messages": ids }, "stages": [1], "tolerance": rng.u8(..2), "rate_per_second": 20 });
                let reply = world.request(settings).await;
                if reply.status == 201 {
                    self.replays.push((
                        serde_json::from_str(&reply.text).unwrap(),
                        ids.iter().map(number).collect(),
                    ));
                }
                reply
            }
            (3..6, Some(replay)) => {
                let reply = world.approve(&replay).await;
                self.approved
                    .extend((reply.status == 200).then(|| number(&replay["id"])));
                reply
            }
            (6..8, Some(replay)) => {
                world
                    .control(
                        &replay,
                        rng.choice(["pause", "resume", "promote", "cancel", "reject"])
                            .unwrap(),
                    )
                    .await
            }
            (8, _) => {
                let faults = [
                    Fault::LoseReply,
                    Fault::ServerError,
                    Fault::Throttle,
                    Fault::FailFirstEntry {
                        sender_fault: rng.bool(),
                    },
                ];
                return world
                    .proxy
                    .inject("SendMessageBatch", rng.choice(faults).unwrap(), 1);
            }
            (9, _) => {
                world.kill().await;
                world.end_leases().await;
                return world.serve().await;
            }
            _ => {
                let delivery = rng
                    .choice(self.consumer.received())
                    .filter(|letter| self.failed.insert(send_of(letter)));
                world.dlq.send(delivery.as_slice()).await;
                return;
            }
        };
        assert!([200, 201, 409, 422].contains(&reply.status), "{reply:?}");
    }

    async fn check(&self) {
        let mut seen = BTreeSet::new();
        for letter in self.consumer.received() {
            let (replay, message) = send_of(&letter);
            assert!(
                self.approved.contains(&replay),
                "replay {replay} sent without approval"
            );
            assert!(
                self.replays
                    .iter()
                    .any(|(it, asked)| number(&it["id"]) == replay && asked.contains(&message)),
                "{message} is not in plan {replay}"
            );
            assert!(
                seen.insert((replay, message)),
                "replay {replay} sent {message} twice"
            );
            assert_eq!(letter.unmarked(), orders(0..MESSAGES)[message as usize - 1]);
        }
        let counts = &self.world.get("/queues").await["items"][0]["counts"];
        assert_eq!(
            counts
                .as_object()
                .unwrap()
                .values()
                .map(|count| count.as_u64().unwrap())
                .sum::<u64>(),
            u64::from(MESSAGES)
        );
    }

    /// Once all is quiet, Nixie's record of each send must agree with the destination's.
    async fn check_at_rest(&self) {
        let world = &self.world;
        for (replay, _) in &self.replays {
            world.control(replay, "cancel").await;
        }
        until(
            async || world.counts().await,
            |counts| !counts.contains("reserved"),
        )
        .await;
        world.source.until_depth(0).await;
        world.dlq.until_depth(0).await;
        self.check().await;

        let delivered: BTreeSet<_> = self.consumer.received().iter().map(send_of).collect();
        assert!(delivered.len() > 3, "this seed tests too little");
        let mut states: BTreeMap<_, _> = (1..=u64::from(MESSAGES))
            .map(|message| (message, "parked"))
            .collect();
        for (replay, _) in &self.replays {
            for send in world.list(&format!("{}/messages", path_of(replay))).await {
                let id = (number(&replay["id"]), number(&send["message"]));
                let state = match (
                    text(&send["outcome"]),
                    delivered.contains(&id),
                    self.failed.contains(&id),
                ) {
                    ("sent", true, false) => "replayed",
                    ("in_doubt", _, false) => "in_doubt",
                    ("returned", true, true) | ("refused" | "released", false, false) => "parked",
                    disagreement => panic!("{id:?}: {disagreement:?}"),
                };
                assert_eq!(
                    states.insert(id.1, state),
                    Some("parked"),
                    "{id:?} was planned while it was not parked"
                );
            }
        }
        let messages = world.list("/messages").await;
        assert_eq!(
            messages
                .iter()
                .map(|message| (number(&message["id"]), text(&message["state"])))
                .collect::<BTreeMap<_, _>>(),
            states
        );
        assert_eq!(
            world.acting("auditor").get("/audit/verify").await.ok()["flaw"],
            Value::Null
        );
    }
}

async fn run(seed: u64) {
    let world = World::start().await;
    // One at a time, so that message N is order N - 1.
    for order in orders(0..MESSAGES) {
        world.park(&[order]).await;
    }
    let consumer = world.source.accept_all();
    let mut model = Model {
        world,
        consumer,
        rng: Rng::with_seed(seed),
        replays: vec![],
        approved: BTreeSet::new(),
        failed: BTreeSet::new(),
    };
    for _ in 0..STEPS {
        model.step().await;
        tokio::time::sleep(std::time::Duration::from_millis(model.rng.u64(..200))).await;
        model.check().await;
        model.world.check_records().await;
    }
    model.check_at_rest().await;
}

#[tokio::test]
async fn counts_add_up_and_nothing_unapproved_is_sent() {
    tokio::join!(run(1), run(2), run(3));
}
