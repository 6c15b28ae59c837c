//! Nixie's word, against the model's and the consumer's.

use std::collections::BTreeMap;

use nixie_testkit::*;
use serde_json::Value;

use super::{MESSAGES, Model, consumer::SendId, number, order};

impl Model {
    pub async fn check(&mut self) {
        self.consumer.catch_up().await;
        for (send, letter) in &self.consumer.received {
            let asked = self.asked(send.replay);
            assert!(asked.approved, "{send:?} was not approved");
            assert!(
                asked.messages.contains(&send.message),
                "{send:?} is not in its plan"
            );
            assert_eq!(letter.clone().unmarked(), order(self.orders[&send.message]));
        }

        let counts = &self.world.get("/queues").await["items"][0]["counts"];
        let each = counts.as_object().unwrap().values();
        let total: u64 = each.map(|count| count.as_u64().unwrap()).sum();
        assert_eq!(total, u64::from(MESSAGES));
        assert_eq!(counts["discarded"], self.triage.discarded.len());

        if let Some(held) = &self.triage.held {
            for replay in self.world.list("/replays?state=running").await {
                let mut classes = replay["classes"].as_array().unwrap().iter();
                assert!(
                    classes.all(|class| class["class"] != *held),
                    "class {held} is on hold: {replay}"
                );
            }
        }
        self.world.check_records().await;
    }

    /// For sends that the consumer is retrying or gave up on. A plan may tolerate the latter.
    pub async fn check_that_none_passed(&self, sends: &[SendId]) {
        for send in sends {
            let path = format!("/replays/{}", send.replay);
            let replay = self.world.get(&path).await;
            if self.consumer.failed.contains(send) && replay["plan"]["tolerance"] != 0.0 {
                continue;
            }
            let listed = self.world.list(&format!("{path}/messages")).await;
            let is_it = |each: &&Value| number(&each["message"]) == send.message;
            let stage = listed.iter().find(is_it).unwrap()["stage"].as_u64();
            let verdict = &replay["stages"][stage.unwrap() as usize - 1]["verdict"];
            assert_ne!(verdict, "passed", "{send:?}: {replay}");
        }
    }

    /// Once all is quiet and settled, Nixie's record of each send must agree with the destination's.
    pub async fn check_at_rest(&mut self) {
        for replay in self.remembered() {
            self.world.control(replay, "cancel").await;
        }
        self.until("all is quiet", async |model| {
            let world = &model.world;
            !world.counts().await.contains("reserved")
                && world.source.depth().await + world.dlq.depth().await == 0
        })
        .await;
        self.settle().await;
        self.check().await;

        let mut states = BTreeMap::from_iter(self.orders.keys().map(|&id| (id, "parked")));
        let mut leave_parked = |message, state| {
            let before = states.insert(message, state);
            assert_eq!(before, Some("parked"), "{message} was taken twice");
        };
        for replay in self.remembered() {
            let sends = format!("{}/messages", path_of(replay));
            for listed in self.world.list(&sends).await {
                let (replay, message) = (number(&replay["id"]), number(&listed["message"]));
                let send = SendId { replay, message };
                let state = match (
                    text(&listed["outcome"]),
                    self.consumer.has(send),
                    self.consumer.failed.contains(&send),
                ) {
                    ("sent", true, false) => "replayed",
                    ("sent", false, _) if self.is_applied_by_a_forgotten_replay(message) => {
                        "replayed"
                    }
                    ("returned", true, true) | ("refused" | "released", false, false) => "parked",
                    disagreement => panic!("{send:?}: {disagreement:?}"),
                };
                leave_parked(message, state);
            }
        }
        for &message in &self.triage.discarded {
            leave_parked(message, "discarded");
        }
        let messages = self.world.list("/messages?limit=1000").await;
        let shown = messages
            .iter()
            .map(|message| (number(&message["id"]), text(&message["state"])));
        assert_eq!(BTreeMap::from_iter(shown), states);
    }
}
