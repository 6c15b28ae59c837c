//! A queue pair's producer and destination, which keep their own records and go round the proxy.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    time::{Duration, UNIX_EPOCH},
};

use aws_sdk_sqs::types::{DeleteMessageBatchRequestEntry, MessageSystemAttributeName as Attribute};
use nixie_sandbox::REGION;
use serde_json::json;

use super::checker::{Delivered, Produced, Record};
use crate::*;

/// Every hundredth message has this error. Its replay is requested, and approved only after the last fault.
pub const WITHHELD: &str = "withheld";
const GROUPS_IN_A_ROUND: u32 = 20;
/// The consumer backs off from one message in this many.
const BACKOFF_EVERY: usize = 40;

pub struct Stream {
    pub name: &'static str,
    pub source: Queue,
    pub dlq: Queue,
    pub messages: u32,
    rounds: u32,
    lasts: Duration,
    pub record: RefCell<Record>,
}

impl Stream {
    pub fn new(
        name: &'static str,
        (source, dlq): (Queue, Queue),
        messages: u32,
        rounds: u32,
        lasts: Duration,
    ) -> Self {
        let record = Record {
            // The producer's, so that the replays always have work, and this is what holds them back.
            rate: (f64::from(messages) / lasts.as_secs_f64()).ceil(),
            replays: rounds,
            ..Record::default()
        };
        Self {
            name,
            source,
            dlq,
            messages,
            rounds,
            lasts,
            record: record.into(),
        }
    }

    fn round_of(&self, id: u32) -> u32 {
        id * self.rounds / self.messages
    }

    /// Whether its class is put on hold for a moment, and then has a message discarded.
    pub fn is_held(&self, id: u32) -> bool {
        self.error_of(id) != WITHHELD && self.round_of(id).is_multiple_of(2)
    }

    /// It has no digits, which would not tell classes apart.
    pub fn error_of(&self, id: u32) -> String {
        match id % 100 {
            0 => WITHHELD.into(),
            _ => format!("missing part{}", char::from(b'a' + self.round_of(id) as u8)),
        }
    }

    fn payload(&self, id: u32) -> Letter {
        // Most are 1 kB, some 65 kB, and a few nearly the 256 KiB that the emulator takes.
        let words = match (id % 1000, id % 100) {
            (301, _) => 19_000,
            (_, 51) => 5000,
            _ => 70,
        };
        let padding = "Größe 💌 ".repeat(words);
        Letter {
            group: self.source.url.ends_with(".fifo").then(|| {
                format!(
                    "{}-{}",
                    self.error_of(id).replace(' ', "-"),
                    id % GROUPS_IN_A_ROUND
                )
            }),
            ..letter(json!({ "orderId": id, "note": padding }))
        }
    }

    /// Parks its messages evenly over the run, as a consumer does: in an envelope. It never gets ahead of the
    /// share of the blows that has been `reached`, so even on a slow machine each of them meets arrivals.
    pub async fn produce(&self, reached: &Cell<f64>) {
        let ids = Vec::from_iter(0..self.messages);
        let mut ticks = tokio::time::interval(self.lasts.mul_f64(10.0 / f64::from(self.messages)));
        for batch in ids.chunks(10) {
            ticks.tick().await;
            while f64::from(batch[0]) / f64::from(self.messages) > reached.get() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            let signed =
                |letter: Letter, id: u32| letter.with("signature", "Binary", id.to_be_bytes());
            let parked = batch
                .iter()
                .map(|&id| signed(self.payload(id).failed_with(&self.error_of(id)), id));
            let sqs_ids = self.dlq.flood(&Vec::from_iter(parked)).await;
            let produced = batch.iter().zip(sqs_ids).map(|(&id, sqs_id)| Produced {
                letter: signed(self.payload(id), id),
                error: self.error_of(id),
                sqs_id,
                approved_at: None,
                shown: None,
            });
            self.record.borrow_mut().produced.extend(produced);
        }
    }

    /// Leaves room for the consumer's second try.
    pub async fn allow_retries(&self) {
        let name = self.dlq.url.rsplit('/').next().unwrap();
        let arn = format!("arn:aws:sqs:{REGION}:000000000000:{name}");
        let policy = json!({ "deadLetterTargetArn": arn, "maxReceiveCount": 2 });
        self.source.set("RedrivePolicy", &policy.to_string()).await;
    }

    /// Never ends. A message goes on the record when it is first received.
    pub async fn consume(&self) {
        let Queue { client, url } = &self.source;
        let (mut seen, mut put_off) = (HashSet::new(), HashSet::new());
        loop {
            let receive = client
                .receive_message()
                .queue_url(url)
                .max_number_of_messages(10)
                .visibility_timeout(600);
            let receive = receive
                .message_attribute_names("All")
                .message_system_attribute_names(Attribute::All);
            let mut receipts = vec![];
            for message in receive.send().await.unwrap().messages.unwrap_or_default() {
                let (id, handle) = (message.message_id.clone(), message.receipt_handle.clone());
                let is_retry = put_off.remove(&id);
                assert!(
                    is_retry || seen.insert(id.clone()),
                    "the emulator delivered one send twice"
                );
                if !is_retry && seen.len().is_multiple_of(BACKOFF_EVERY) {
                    let hide = client.change_message_visibility().queue_url(url);
                    let hide = hide.set_receipt_handle(handle).visibility_timeout(1);
                    hide.send().await.unwrap();
                    put_off.insert(id);
                } else {
                    let receipt =
                        DeleteMessageBatchRequestEntry::builder().id(receipts.len().to_string());
                    receipts.push(receipt.set_receipt_handle(handle).build().unwrap());
                }
                if is_retry {
                    self.record.borrow_mut().retried += 1;
                    continue;
                }
                let millis = message.attributes().unwrap()[&Attribute::SentTimestamp]
                    .parse()
                    .unwrap();
                self.record.borrow_mut().delivered.push(Delivered {
                    letter: Letter::from(message).unmarked(),
                    sent_at: UNIX_EPOCH + Duration::from_millis(millis),
                });
            }
            if receipts.is_empty() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            } else {
                client
                    .delete_message_batch()
                    .queue_url(url)
                    .set_entries(Some(receipts))
                    .send()
                    .await
                    .unwrap();
            }
        }
    }
}
