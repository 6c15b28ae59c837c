//! What chance would reach too seldom. Each begins in whatever state the steps have left, and fails unless it happens.

use nixie_sandbox::Fault;
use nixie_testkit::{backups::*, *};
use serde_json::{Value, json};

use super::{Model, Restore, STALE, number, steps::SEND};

/// Random steps in the middle of an episode.
const MEANWHILE: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Episode {
    Doubt {
        arrives: bool,
    },
    Revision,
    Hold,
    Backoff {
        succeeds: bool,
    },
    /// Of a backup that messages were sent after.
    Restore,
    /// A restore that nothing was sent after, which is lifted.
    MoveHosts,
}

impl Model {
    pub async fn play(&mut self, episode: Episode) {
        self.world.proxy.clear();
        match episode {
            Episode::Doubt { arrives } => self.doubt(arrives).await,
            Episode::Revision => self.revision().await,
            Episode::Hold => self.hold_and_release().await,
            Episode::Backoff { succeeds } => self.backoff(succeeds).await,
            Episode::Restore => self.restore_a_backup().await,
            Episode::MoveHosts => self.move_hosts().await,
        }
    }

    async fn doubt(&mut self, arrives: bool) {
        let fault = match arrives {
            true => Fault::LoseReply,
            false => Fault::ServerError,
        };
        self.settled.remove(&arrives);
        self.world.proxy.inject(SEND, fault, 1);
        let messages = self.sendable().await;
        self.start_replay(&messages[..2], json!({})).await;
        self.until("a doubt is settled", async |model| {
            model.settle().await;
            model.settled.contains(&arrives)
        })
        .await;
    }

    async fn revision(&mut self) {
        let is_stale = |message: &Value| number(&message["id"]).is_multiple_of(STALE);
        let (stale, fresh): (Vec<_>, Vec<_>) =
            self.sendable().await.into_iter().partition(is_stale);
        let messages = [&stale[..1], &fresh[..2]].concat();
        let old = self.request_carefully(&messages, json!({})).await;
        let new = self.revise(&old).await.expect("it can be revised");
        assert_eq!(new["counts"]["total"], 2);
        self.approve(&new).await.expect("it can be approved");
        self.until_delivered(&new).await;
    }

    async fn hold_and_release(&mut self) {
        self.release().await;
        let mut messages = self.sendable().await;
        let class = self.world.class("red").await;
        let class = json!(class.trim_start_matches("/classes/"));
        messages.retain(|message| message["class"] == class);
        let (sending, parked) = (&messages[..1], &messages[1..2]);
        let watched = json!({ "observe_seconds": 600 });
        let replay = self.start_replay(sending, watched).await;

        self.hold(&class).await;
        assert_eq!(self.world.get(&path_of(&replay)).await["state"], "paused");
        let resumed = self.world.control(&replay, "resume").await;
        resumed.refused(409, "hold");
        let settings = self.including_restored(json!({})).await;
        assert_eq!(self.request(parked, settings).await, None);
        assert!(!self.discard(parked).await);

        self.release().await;
        assert!(self.discard(parked).await);
        self.world.control(&replay, "resume").await.ok();
        self.until_delivered(&replay).await;
    }

    async fn backoff(&mut self, succeeds: bool) {
        self.consumer.start_backing_off();
        let messages = self.sendable().await;
        let replay = self.start_replay(&messages[..3], json!({})).await;
        self.until_delivered(&replay).await;
        self.until("Nixie has seen the canary in flight", async |model| {
            model
                .check_that_none_passed(&model.consumer.retrying())
                .await;
            let latest = model.world.get(&path_of(&replay)).await;
            // On a busy machine the consumer can be taken for stopped.
            if latest["state"] == "paused" {
                model.world.control(&replay, "resume").await.ok();
            }
            let waiting_for = latest["stages"][0]["waiting_for"].as_str();
            waiting_for.is_some_and(|why| !why.contains("Is it running?"))
        })
        .await;
        self.wander(MEANWHILE).await;

        let retried = self.consumer.retrying();
        self.check_that_none_passed(&retried).await;
        self.consumer.stop_backing_off(succeeds).await;
        if !succeeds {
            self.until("the canary is back", async |model| {
                model.world.get(&path_of(&replay)).await["counts"]["returned"] != 0
            })
            .await;
            self.check_that_none_passed(&retried).await;
        }
    }

    async fn restore_a_backup(&mut self) {
        self.until("every return is stored", async |model| {
            model.world.source.depth().await + model.world.dlq.depth().await == 0
        })
        .await;
        let messages = self.sendable().await;
        let (waiting, parked) = (&messages[..2], &messages[2..3]);
        let pending = self.request_carefully(waiting, json!({})).await;
        dump(&self.world).await;
        let (remembered, triage) = (self.replays.len(), self.triage.clone());

        self.restore = Restore::Ahead;
        self.approve(&pending).await.expect("it can be approved");
        let forgotten = self.start_replay(parked, json!({})).await;
        self.until_delivered(&pending).await;
        self.until_delivered(&forgotten).await;
        self.wander(MEANWHILE).await;

        self.world.kill().await;
        self.restore_and_serve().await;
        (self.restore, self.triage) = (Restore::Done, triage);
        for asked in &mut self.replays[remembered..] {
            asked.forgotten = true;
        }
        self.consumer.catch_up().await;
        assert_eq!(self.approve(&pending).await, None);
        for settings in [json!({}), self.including_restored(json!({})).await] {
            assert_eq!(self.request(parked, settings).await, None);
        }
    }

    async fn move_hosts(&mut self) {
        let messages = self.sendable().await;
        let pending = self.request_carefully(&messages[..2], json!({})).await;
        self.world.kill().await;
        dump(&self.world).await;
        self.restore_and_serve().await;
        assert_eq!(self.approve(&pending).await, None);

        let reason = json!({ "reason": "We moved hosts" });
        let approver = self.world.acting("approver");
        approver.post("/restore/lift", reason).await.ok();
        self.approve(&pending).await.expect("it waits again");
        self.until_delivered(&pending).await;
    }

    async fn restore_and_serve(&mut self) {
        restore_in_place(&self.world).await;
        self.world.end_leases().await;
        self.world.serve().await;
        let noticed = self.world.get("/queues").await["items"][0]["restored_at"].take();
        assert!(noticed.is_string(), "Nixie answers before it has noticed");
    }

    /// Parked messages that a careful request would send.
    async fn sendable(&mut self) -> Vec<Value> {
        let mut parked = self.parked().await;
        parked.retain(|message| {
            !self.is_held(message) && !self.is_applied_by_a_forgotten_replay(number(&message["id"]))
        });
        parked
    }

    async fn request_carefully(&mut self, messages: &[Value], settings: Value) -> Value {
        let settings = self.including_restored(settings).await;
        let replay = self.request(messages, settings).await;
        replay.expect("they can be requested")
    }

    async fn start_replay(&mut self, messages: &[Value], settings: Value) -> Value {
        let replay = self.request_carefully(messages, settings).await;
        self.approve(&replay).await.expect("it can be approved")
    }

    async fn until_delivered(&mut self, replay: &Value) {
        let id = number(&replay["id"]);
        self.until("the canary arrives", async |model| {
            let mut received = model.consumer.received.iter();
            received.any(|(send, _)| send.replay == id)
        })
        .await;
    }
}
