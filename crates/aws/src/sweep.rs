//! Looking through a queue without taking from it. SQS has no peek, so each message is hidden until the end.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use futures::{StreamExt, future::join_all, stream};

use crate::{Aws, AwsError, Received, VISIBILITY};

const MAX_POLLS: usize = 16;
const BYTES_IN_HAND: usize = 16 << 20;
/// The slowest sweep that still ends before its first messages show again, in messages a second.
const SLOWEST: u64 = 200;
/// SQS lets about this many be in flight.
const MAX_HELD: u64 = 120_000;

pub struct Sweep<'a> {
    aws: &'a Aws,
    url: &'a str,
    depth: usize,
    visibility: Duration,
    started: Instant,
    width: usize,
    /// By SQS id, the receipt of each message that has been seen and not deleted.
    seen: HashMap<String, Option<String>>,
}

impl<'a> Sweep<'a> {
    /// `depth` is how many messages the queue holds, visible or not.
    pub fn new(aws: &'a Aws, url: &'a str, depth: i64) -> Self {
        let visibility = VISIBILITY + Duration::from_secs((depth as u64).min(MAX_HELD) / SLOWEST);
        Self {
            aws,
            url,
            depth: depth as usize,
            visibility,
            started: Instant::now(),
            width: 1,
            seen: HashMap::new(),
        }
    }

    /// The next messages that have not been seen before. An empty list ends the sweep.
    pub async fn next(&mut self) -> Result<Vec<Received>, AwsError> {
        if self.started.elapsed() > self.visibility {
            return Ok(vec![]);
        }
        let polls = (0..self.width).map(|_| {
            self.aws
                .receive(self.url, Duration::from_secs(1), self.visibility)
        });
        let (mut fresh, mut failure) = (vec![], None);
        for poll in join_all(polls).await {
            for received in poll
                .map_err(|error| failure = Some(error))
                .unwrap_or_default()
            {
                if self
                    .seen
                    .insert(
                        received.sqs_message_id.clone(),
                        Some(received.receipt.clone()),
                    )
                    .is_none()
                {
                    fresh.push(received);
                }
            }
        }
        let bytes_a_poll = fresh
            .iter()
            .map(|received| received.letter.size())
            .sum::<usize>()
            / self.width;
        let wanted = (self.depth.saturating_sub(self.seen.len()) / 10).min(fresh.len() / 5);
        self.width = wanted
            .min(BYTES_IN_HAND / bytes_a_poll.max(1))
            .clamp(1, MAX_POLLS);
        failure.map_or(Ok(fresh), Err)
    }

    pub async fn delete(&mut self, sqs_message_ids: &[String]) -> Result<(), AwsError> {
        let receipts = sqs_message_ids
            .iter()
            .filter_map(|id| self.seen.get_mut(id)?.take())
            .collect::<Vec<_>>();
        join_all(
            receipts
                .chunks(10)
                .map(|batch| self.aws.delete(self.url, batch.to_vec())),
        )
        .await
        .into_iter()
        .collect()
    }

    /// The SQS ids of what was seen and is still there.
    pub fn left(&self) -> Vec<&str> {
        self.seen
            .iter()
            .filter(|(_, receipt)| receipt.is_some())
            .map(|(id, _)| id.as_str())
            .collect()
    }

    /// How many messages the queue is known to have held that did not show, as a FIFO group's later ones do not.
    pub fn unseen(&self) -> usize {
        self.depth.saturating_sub(self.seen.len())
    }

    /// Lets the messages show again. One that this misses does so when its visibility ends.
    pub async fn release(&self) {
        let receipts: Vec<_> = self.seen.values().flatten().cloned().collect();
        let batches: Vec<_> = receipts
            .chunks(10)
            .map(|batch| self.aws.release(self.url, batch))
            .collect();
        let mut releases = stream::iter(batches).buffer_unordered(MAX_POLLS);
        while let Some(released) = releases.next().await {
            if let Err(error) = released {
                return tracing::warn!(%error, "cannot release swept messages");
            }
        }
    }
}
