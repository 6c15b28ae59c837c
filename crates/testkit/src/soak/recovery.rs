//! After the last fault: the people settle their doubts, suffer a restore, and finish, all by the destination's record.

use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    operator::{LOOK_AGAIN, Operator},
    stream::{Stream, WITHHELD},
};
use crate::*;

impl Operator<'_> {
    pub async fn note_what_is_shown(&self) {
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
    }

    /// Says how many were settled as not sent, and as sent. The destinations must be empty.
    pub async fn settle(&self) -> [usize; 2] {
        let (approver, mut settled) = (self.acting("approver"), [0, 0]);
        let replays = approver.list("/replays").await;
        for replay in replays.iter().filter(|replay| outcomes(replay)[2] > 0) {
            let (path, record) = (path_of(replay), &self.stream_of(replay).record);
            let sends = approver
                .list(&format!("{path}/messages?outcome=in_doubt&limit=1000"))
                .await;
            let arrived = record.borrow().arrived();
            for sent in [true, false] {
                let is_so = |send: &&Value| {
                    arrived.contains(&text(&send["business_keys"][0]).parse().unwrap()) == sent
                };
                let messages =
                    Vec::from_iter(sends.iter().filter(is_so).map(|send| &send["message"]));
                settled[usize::from(sent)] += messages.len();
                if !messages.is_empty() {
                    let settlement = json!({ "messages": messages, "sent": sent, "reason": "By the consumer's log" });
                    approver
                        .post(&format!("{path}/settle"), settlement)
                        .await
                        .ok();
                }
            }
        }
        settled
    }

    /// So that the backup holds a running replay of each queue.
    pub async fn start_the_withheld(&self) {
        self.send_a_stage_of_the_withheld("approve", 0).await;
    }

    /// A stage of the replays that the backup holds, and replays that it does not hold.
    pub async fn send_what_will_be_forgotten(&self) {
        self.send_a_stage_of_the_withheld("promote", 1).await;
        for stream in self.streams {
            Reply::to(self.request(stream, json!({}))).await.ok();
        }
        self.finish_replays().await;
    }

    /// Nixie must refuse whatever a careless person would try first.
    pub async fn recover_and_finish(&self) {
        let auditor = self.acting("auditor");
        let notices = auditor.list("/audit?action=database.restore").await;
        assert_eq!(notices.len(), 1, "{notices:?}");
        let withheld = self.withheld().await;
        for replay in &withheld {
            let resumed = Reply::to(self.decide("approver", replay, "resume")).await;
            resumed.refused(409, "restored");
            let careless = Reply::to(self.request(self.stream_of(replay), json!({}))).await;
            careless.refused(422, "Nothing is left");
        }

        let settled = self.settle().await;
        assert!(settled.iter().all(|&count| count > 0), "{settled:?}");
        for replay in &withheld {
            Reply::to(self.decide("approver", replay, "cancel"))
                .await
                .ok();
            let stream = self.stream_of(replay);
            let list = self.upload_what_was_applied(stream).await;
            let careful = json!({ "include": ["restored"], "already_applied": list["id"] });
            let rest = Reply::to(self.request(stream, careful)).await.ok();
            let mut left_out = rest["plan"]["left_out"].as_array().unwrap().iter();
            assert!(
                left_out.any(|line| line["why"] == "already_applied"),
                "the restore forgot no replay: {rest}"
            );
        }
        self.finish_replays().await;
    }

    async fn withheld(&self) -> Vec<Value> {
        let mut replays = self.acting("auditor").list("/replays").await;
        replays.retain(|replay| replay["reason"] == WITHHELD && replay["revises"].is_string());
        assert_eq!(replays.len(), self.streams.len());
        replays
    }

    async fn send_a_stage_of_the_withheld(&self, decision: &str, index: usize) {
        let (replays, auditor) = (self.withheld().await, self.acting("auditor"));
        for replay in &replays {
            Reply::to(self.decide("approver", replay, decision))
                .await
                .ok();
        }
        for replay in &replays {
            let look = async || auditor.get(&path_of(replay)).await.ok();
            until(look, |replay| {
                replay["stages"][index]["watch_until"].is_string()
            })
            .await;
        }
    }

    async fn finish_replays(&self) {
        while self.push_replays_on().await != Some(0) {
            sleep(LOOK_AGAIN).await;
        }
        for stream in self.streams {
            stream.source.until_depth(0).await;
        }
    }

    async fn upload_what_was_applied(&self, stream: &Stream) -> Value {
        let arrived = stream.record.borrow().arrived();
        let lines = String::from_iter(arrived.iter().map(|id| format!("{id}\n")));
        let path = format!("/key-lists?queue={}", stream.name);
        let upload = self.acting("triager").request(Method::POST, &path);
        Reply::to(upload.body(format!("orderId\n{lines}")))
            .await
            .ok()
    }
}
