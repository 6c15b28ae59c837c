//! The destination's own record. It works only when it is asked to, so that the record is whole when it is read.

use std::collections::BTreeSet;

use nixie_testkit::*;

/// Longer than the test, which ends each backoff itself.
pub const BACKOFF_SECONDS: i32 = 900;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SendId {
    pub replay: u64,
    pub message: u64,
}

pub struct Consumer {
    queue: Queue,
    pub received: Vec<(SendId, Letter)>,
    pub failed: BTreeSet<SendId>,
    /// While it backs off: what it keeps in flight, with the receipts.
    retrying: Option<Vec<(SendId, String)>>,
}

fn marker_of(letter: &Letter) -> SendId {
    let marker = letter.attributes["nixie.replay"].string_value().unwrap();
    let mut parts = marker.split('.').map(|part| part.parse().unwrap());
    SendId {
        replay: parts.next().unwrap(),
        message: parts.next().unwrap(),
    }
}

impl Consumer {
    pub fn new(queue: Queue) -> Self {
        Self {
            queue,
            received: vec![],
            failed: BTreeSet::new(),
            retrying: None,
        }
    }

    pub fn has(&self, send: SendId) -> bool {
        self.received.iter().any(|(each, _)| *each == send)
    }

    /// What it has received and has not failed.
    pub fn applied(&self) -> impl Iterator<Item = SendId> {
        let sends = self.received.iter().map(|(send, _)| *send);
        sends.filter(|send| !self.failed.contains(send))
    }

    pub fn retrying(&self) -> Vec<SendId> {
        Vec::from_iter(self.retrying.iter().flatten().map(|(send, _)| *send))
    }

    pub async fn catch_up(&mut self) {
        loop {
            let receive = self.queue.client.receive_message();
            let receive = receive
                .queue_url(&self.queue.url)
                .max_number_of_messages(10)
                .message_attribute_names("All");
            let messages = receive.send().await.unwrap().messages.unwrap_or_default();
            if messages.is_empty() {
                return;
            }
            for message in messages {
                let receipt = message.receipt_handle.clone().unwrap();
                let letter = Letter::from(message);
                let send = marker_of(&letter);
                assert!(!self.has(send), "{send:?} was sent twice");
                let earlier = self.applied().find(|each| each.message == send.message);
                assert_eq!(earlier, None, "{send:?} was applied already");
                self.received.push((send, letter));
                match &mut self.retrying {
                    Some(retrying) => {
                        retrying.push((send, receipt.clone()));
                        self.hide(receipt, BACKOFF_SECONDS).await;
                    }
                    None => self.delete(receipt).await,
                }
            }
        }
    }

    pub fn start_backing_off(&mut self) {
        self.retrying = Some(vec![]);
    }

    /// If it does not succeed, SQS moves each message to the dead-letter queue at the next receive.
    pub async fn stop_backing_off(&mut self, succeeds: bool) {
        for (send, receipt) in self.retrying.take().unwrap() {
            if succeeds {
                self.delete(receipt).await;
            } else {
                self.failed.insert(send);
                self.hide(receipt, 0).await;
            }
        }
    }

    async fn hide(&self, receipt: String, seconds: i32) {
        let request = self.queue.client.change_message_visibility();
        let request = request.queue_url(&self.queue.url).receipt_handle(receipt);
        request.visibility_timeout(seconds).send().await.unwrap();
    }

    async fn delete(&self, receipt: String) {
        let request = self.queue.client.delete_message();
        let request = request.queue_url(&self.queue.url).receipt_handle(receipt);
        request.send().await.unwrap();
    }
}
