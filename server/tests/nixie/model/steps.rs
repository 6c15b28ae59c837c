//! What people, the consumer and bad luck can do at any time. Nixie may refuse, and the model notes what it accepts.

use std::collections::BTreeSet;

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};

use super::{Asked, Model, Restore, STALE, consumer::SendId, number};
use crate::planning::key_list;

pub const SEND: &str = "SendMessageBatch";

/// Gives the answer, unless it is a refusal that the state of things can explain.
fn accepted(reply: Reply) -> Option<Value> {
    (![409, 422].contains(&reply.status)).then(|| reply.ok())
}

fn ids(messages: &[Value]) -> Value {
    messages
        .iter()
        .map(|message| message["id"].clone())
        .collect()
}

impl Model {
    pub async fn step(&mut self) {
        let recent = Vec::from_iter(self.remembered().rev().take(3).cloned());
        match (self.rng.u8(..18), self.rng.choice(recent)) {
            (0..3, _) | (_, None) => {
                let messages = self.some_parked(4).await;
                let mut settings = json!({ "tolerance": self.rng.u8(..2) });
                if self.rng.u8(..4) > 0 {
                    settings = self.including_restored(settings).await;
                }
                self.request(&messages, settings).await;
            }
            (3..7, Some(replay)) => drop(self.approve(&replay).await),
            (7..9, Some(replay)) => {
                let controls = ["pause", "resume", "promote", "cancel", "reject"];
                let control = self.rng.choice(controls).unwrap();
                accepted(self.world.control(&replay, control).await);
            }
            (9, Some(replay)) => drop(self.revise(&replay).await),
            (10, _) => self.settle().await,
            (11, _) if self.triage.held.is_some() => self.release().await,
            (11, _) => {
                let messages = self.some_parked(1).await;
                self.hold(&messages[0]["class"]).await;
            }
            (12, _) => {
                let messages = self.some_parked(2).await;
                self.discard(&messages).await;
            }
            (13, _) => {
                let sender_fault = self.rng.bool();
                let faults = [
                    Fault::LoseReply,
                    Fault::ServerError,
                    Fault::Throttle,
                    Fault::FailFirstEntry { sender_fault },
                ];
                let fault = self.rng.choice(faults).unwrap();
                self.world.proxy.inject(SEND, fault, 1);
            }
            (14, _) => {
                self.world.kill().await;
                self.world.end_leases().await;
                self.world.serve().await;
            }
            _ => self.fail_one().await,
        }
    }

    /// In a random order.
    pub async fn parked(&mut self) -> Vec<Value> {
        let mut parked = self.world.list("/messages?state=parked&limit=1000").await;
        self.rng.shuffle(&mut parked);
        parked
    }

    async fn some_parked(&mut self, most: usize) -> Vec<Value> {
        let mut parked = self.parked().await;
        parked.truncate(self.rng.usize(1..=most));
        parked
    }

    pub fn is_held(&self, message: &Value) -> bool {
        self.triage.held.as_ref() == Some(&message["class"])
    }

    /// As a careful person does: only with a list of what the consumer has applied.
    pub async fn including_restored(&self, mut settings: Value) -> Value {
        if self.restore == Restore::Done {
            let applied = self.consumer.applied();
            let keys = Vec::from_iter(applied.map(|send| self.orders[&send.message]));
            settings["already_applied"] = key_list(&self.world, &keys).await["id"].take();
            settings["include"] = json!(["restored"]);
        }
        settings
    }

    pub async fn request(&mut self, messages: &[Value], mut settings: Value) -> Option<Value> {
        settings["selection"] = json!({ "messages": ids(messages) });
        settings["stages"] = json!([1]);
        settings["rate_per_second"] = json!(20);
        let replay = accepted(self.world.request(settings).await)?;
        let free = messages.iter().filter(|message| !self.is_held(message));
        let free = free.map(|message| number(&message["id"])).collect();
        Some(self.note_request(replay, free))
    }

    fn note_request(&mut self, replay: Value, messages: BTreeSet<u64>) -> Value {
        let total = replay["counts"]["total"].as_u64().unwrap();
        assert!(total <= messages.len() as u64, "{messages:?}: {replay}");
        self.replays.push(Asked {
            replay: replay.clone(),
            messages,
            approved: false,
            forgotten: false,
        });
        replay
    }

    pub async fn approve(&mut self, replay: &Value) -> Option<Value> {
        let approved = accepted(self.world.approve(replay).await)?;
        let is_it = |asked: &&mut Asked| asked.replay["id"] == replay["id"];
        self.replays.iter_mut().find(is_it).unwrap().approved = true;
        Some(approved)
    }

    pub async fn revise(&mut self, old: &Value) -> Option<Value> {
        let (both, path) = (self.world.acting("both"), path_of(old));
        let revision = json!({ "leave_out": "stale" });
        let new = accepted(both.post(&format!("{path}/revise"), revision).await)?;
        let consent = json!({ "digest": new["digest"] });
        both.post(&format!("{}/approve", path_of(&new)), consent)
            .await
            .refused(403, "");
        self.world.approve(old).await.refused(409, "cancelled");
        let mut messages = self.asked(number(&old["id"])).messages.clone();
        messages.retain(|message| !message.is_multiple_of(STALE));
        Some(self.note_request(new, messages))
    }

    /// By the consumer's record, read after the doubts. After a restore, that may show another replay's send.
    pub async fn settle(&mut self) {
        for replay in self.world.list("/replays").await {
            if replay["counts"]["in_doubt"] == 0 {
                continue;
            }
            let path = path_of(&replay);
            let doubts = format!("{path}/messages?outcome=in_doubt");
            let doubts = self.world.list(&doubts).await;
            self.consumer.catch_up().await;
            for doubt in doubts {
                let (replay, message) = (number(&replay["id"]), number(&doubt["message"]));
                let sent = self.consumer.has(SendId { replay, message })
                    || self.is_applied_by_a_forgotten_replay(message);
                let settlement = json!({ "messages": [doubt["message"]], "sent": sent, "reason": "By the consumer's log" });
                let approver = self.world.acting("approver");
                let reply = approver.post(&format!("{path}/settle"), settlement).await;
                self.settled.extend(accepted(reply).map(|_| sent));
            }
        }
    }

    async fn act_on_class(&self, name: &str, class: &Value, action: &str) -> Reply {
        let path = format!("/classes/{}/{action}", text(class));
        let reason = json!({ "reason": "Legal is looking" });
        self.world.acting(name).post(&path, reason).await
    }

    pub async fn hold(&mut self, class: &Value) {
        self.act_on_class("both", class, "hold").await.ok();
        self.triage.held = Some(class.clone());
    }

    pub async fn release(&mut self) {
        if let Some(class) = self.triage.held.take() {
            let by_another = self.act_on_class("triager", &class, "release").await;
            by_another.refused(403, "");
            let name = self.rng.choice(["both", "approver"]).unwrap();
            self.act_on_class(name, &class, "release").await.ok();
        }
    }

    /// Says whether they were discarded.
    pub async fn discard(&mut self, messages: &[Value]) -> bool {
        let request = json!({ "selection": { "messages": ids(messages) }, "reason": "Tidying" });
        let triager = self.world.acting("triager");
        let reply = triager.post("/messages/discard", request).await;
        if messages.iter().any(|message| self.is_held(message)) {
            reply.refused(409, "hold");
            return false;
        }
        assert_eq!(reply.ok()["count"], messages.len());
        let ids = messages.iter().map(|message| number(&message["id"]));
        self.triage.discarded.extend(ids);
        true
    }

    /// The consumer parks something that it had taken. A forgotten replay's would come back as a new message.
    async fn fail_one(&mut self) {
        let retrying = self.consumer.retrying();
        let candidates = Vec::from_iter(self.consumer.received.iter().filter(|(send, _)| {
            self.restore != Restore::Ahead
                && !self.consumer.failed.contains(send)
                && !retrying.contains(send)
                && !self.asked(send.replay).forgotten
        }));
        if let Some((send, letter)) = self.rng.choice(candidates).cloned() {
            self.consumer.failed.insert(send);
            self.world.dlq.send(&[letter]).await;
        }
    }
}
