//! The people: they request, approve and settle through whichever process answers.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    time::{Duration, SystemTime},
};

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::stream::{Stream, WITHHELD};
use crate::world::*;

const LOOK_AGAIN: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Operator<'a> {
    tokens: HashMap<&'static str, String>,
    urls: &'a RefCell<Vec<String>>,
    streams: &'a [Stream],
    withholding: Cell<bool>,
}

impl<'a> Operator<'a> {
    pub fn new(world: &World, urls: &'a RefCell<Vec<String>>, streams: &'a [Stream]) -> Self {
        let tokens =
            ["triager", "approver", "auditor"].map(|role| (role, world.token(role).into()));
        Self {
            tokens: tokens.into(),
            urls,
            streams,
            withholding: true.into(),
        }
    }

    /// Ends when each round has had a replay, and all of those have completed.
    pub async fn replay_every_round(&self) {
        while self.request_whole_rounds().await != Some(0)
            || self.push_replays_on().await != Some(0)
        {
            self.push_replays_on().await;
            sleep(LOOK_AGAIN).await;
        }
    }

    /// Notes what Nixie shows, settles its doubts by the destination's record, and replays what is
    /// then parked or withheld. Says how many doubts there were.
    pub async fn settle_and_finish(&self) -> usize {
        for stream in self.streams {
            stream.dlq.until_depth(0).await;
            stream.source.until_depth(0).await;
            let messages = self
                .acting("auditor")
                .list(&format!("/messages?queue={}&limit=1000", stream.name))
                .await;
            assert_eq!(messages.len(), stream.messages as usize);
            let states = messages
                .iter()
                .map(|message| (text(&message["sqs_message_id"]), text(&message["state"])));
            stream.record.borrow_mut().note_shown(&states.collect());
        }

        let (approver, mut doubts) = (self.acting("approver"), 0);
        for replay in approver.list("/replays").await {
            let (path, record) = (path_of(&replay), &self.stream_of(&replay).record);
            let sends = approver
                .list(&format!("{path}/messages?outcome=in_doubt&limit=1000"))
                .await;
            doubts += sends.len();
            let arrived = record.borrow().arrived();
            for sent in [true, false] {
                let is_so = |send: &&Value| {
                    arrived.contains(&text(&send["business_keys"][0]).parse().unwrap()) == sent
                };
                let messages =
                    Vec::from_iter(sends.iter().filter(is_so).map(|send| &send["message"]));
                if !messages.is_empty() {
                    let settlement = json!({ "messages": messages, "sent": sent, "reason": "By the consumer's log" });
                    approver
                        .post(&format!("{path}/settle"), settlement)
                        .await
                        .ok();
                }
            }
        }

        self.withholding.set(false);
        while self.request_the_rest().await != Some(0) || self.push_replays_on().await != Some(0) {
            sleep(LOOK_AGAIN).await;
        }
        for stream in self.streams {
            stream.source.until_depth(0).await;
        }
        doubts
    }

    pub async fn reconciles(&self, stream: &Stream) -> bool {
        let path = format!("/audit/reconciliation?queue={}", stream.name);
        self.acting("auditor").get(&path).await.ok()["differences"] == json!([])
    }

    /// Says how many classes have yet to get their replay, whose reason is their title.
    async fn request_whole_rounds(&self) -> Option<usize> {
        let (classes, replays) = (self.items("/classes").await?, self.items("/replays").await?);
        let mut left = 0;
        for stream in self.streams {
            let mut sizes = HashMap::<_, u32>::new();
            (0..stream.messages).for_each(|id| *sizes.entry(stream.error_of(id)).or_default() += 1);
            for (error, size) in sizes {
                let is_its = |item: &&Value, field: &str| {
                    item["queue"] == stream.name && item[field] == error
                };
                if replays.iter().any(|replay| is_its(&replay, "reason")) {
                    continue;
                }
                left += 1;
                if let Some(class) = classes
                    .iter()
                    .find(|class| is_its(class, "title") && class["parked"] == size)
                {
                    self.request(stream, json!({ "class": class["id"] }), &error)
                        .await;
                }
            }
        }
        Some(left)
    }

    /// Says how many queues still had parked messages.
    async fn request_the_rest(&self) -> Option<usize> {
        let mut queues = self.items("/queues").await?;
        queues.retain(|queue| queue["counts"]["parked"] != 0);
        for stream in self.streams {
            if queues.iter().any(|queue| queue["name"] == stream.name) {
                self.request(stream, json!({ "queue": stream.name }), "What was not sent")
                    .await;
            }
        }
        Some(queues.len())
    }

    async fn request(&self, stream: &Stream, selection: Value, reason: &str) {
        let request = json!({
            "selection": selection, "reason": reason, "cause_fixed": true, "consumer_idempotent": true,
            "stages": [10], "observe_seconds": 1, "rate_per_second": stream.record.borrow().rate,
        });
        answer(
            self.acting("triager")
                .request(Method::POST, "/replays")
                .json(&request),
        )
        .await;
    }

    /// Says how many have yet to complete. Other replays keep the queues busy, so no watch would pass by itself.
    async fn push_replays_on(&self) -> Option<usize> {
        let mut replays = self.items("/replays").await?;
        let is_withheld = |replay: &Value| self.withholding.get() && replay["reason"] == WITHHELD;
        replays.retain(|replay| replay["state"] != "completed" && !is_withheld(replay));
        for replay in &replays {
            let stage = &replay["stages"][replay["stage"].as_u64().unwrap() as usize - 1];
            let decision = match text(&replay["state"]) {
                "pending" => {
                    self.stream_of(replay)
                        .record
                        .borrow_mut()
                        .note_approval(text(&replay["reason"]), SystemTime::now());
                    "approve"
                }
                "running" | "paused" if stage["watch_until"].is_string() => "promote",
                "running" => continue,
                "paused" => "resume",
                _ => panic!("nothing came back, and yet: {replay}"),
            };
            let request = self
                .acting("approver")
                .request(Method::POST, &format!("{}/{decision}", path_of(replay)));
            answer(request.json(&json!({ "digest": replay["digest"], "reason": "Agreed" }))).await;
        }
        Some(replays.len())
    }

    async fn items(&self, path: &str) -> Option<Vec<Value>> {
        let request = self
            .acting("triager")
            .request(Method::GET, path)
            .query(&[("limit", 1000)]);
        answer(request).await?["items"].as_array().cloned()
    }

    fn stream_of(&self, replay: &Value) -> &Stream {
        self.streams
            .iter()
            .find(|stream| replay["queue"] == stream.name)
            .unwrap()
    }

    fn acting(&self, role: &str) -> Caller {
        Caller::new(
            fastrand::choice(&*self.urls.borrow()).unwrap(),
            &self.tokens[role],
        )
    }
}

/// The process may die first. The next look shows whether the request took effect.
async fn answer(request: RequestBuilder) -> Option<Value> {
    request
        .timeout(PATIENCE)
        .send()
        .await
        .ok()?
        .json()
        .await
        .ok()
}
