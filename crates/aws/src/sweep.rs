//! Looking through a queue without taking from it. SQS has no peek, so each message is hidden until the end.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use futures::{StreamExt, future::join_all, stream};
use tokio::{task::JoinSet, time::timeout};

use crate::{Aws, AwsError, Received, VISIBILITY, polls_that_fit};

const MAX_POLLS: usize = 16;
const WAIT: Duration = Duration::from_secs(1);
/// The slowest sweep that still ends before its first messages show again, in messages a second.
const SLOWEST: u64 = 200;
/// SQS lets about this many be in flight.
const MAX_HELD: u64 = 120_000;

type Polled = Result<Option<Vec<Received>>, AwsError>;

/// What the polls that were opened together have brought.
#[derive(Default)]
struct Round {
    fresh: usize,
    /// The most memory that one reply took.
    reply_bytes: usize,
    lacked_memory: bool,
}

pub struct Sweep<'a> {
    aws: &'a Aws,
    url: &'a str,
    depth: usize,
    visibility: Duration,
    started: Instant,
    polls: JoinSet<Polled>,
    round: Option<Round>,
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
            polls: JoinSet::new(),
            round: None,
            seen: HashMap::new(),
        }
    }

    /// The next messages that have not been seen before. An empty list ends the sweep.
    ///
    /// It does not wait for a whole round, since one poll may need the memory that another's messages hold.
    pub async fn next(&mut self) -> Result<Vec<Received>, AwsError> {
        let mut fresh = vec![];
        while fresh.is_empty() {
            if self.polls.is_empty() {
                self.open_round();
            }
            let mut done = self.polls.join_next().await;
            if done.is_none() {
                break;
            }
            while let Some(polled) = done {
                fresh.extend(self.note(polled.expect("polling does not panic"))?);
                done = self.polls.try_join_next();
            }
        }
        Ok(fresh)
    }

    /// Opens no poll once the sweep is over.
    fn open_round(&mut self) {
        let found_nothing = |last: &Round| last.fresh == 0 && !last.lacked_memory;
        if self.round.as_ref().is_some_and(found_nothing)
            || self.started.elapsed() > self.visibility
        {
            return;
        }
        let last = self.round.replace(Round::default()).unwrap_or_default();
        let wanted = (self.unseen() / 10).min(last.fresh / 5);
        let width = wanted.min(polls_that_fit(last.reply_bytes));
        for _ in 0..width.clamp(1, MAX_POLLS) {
            let (aws, url) = (self.aws.clone(), self.url.to_owned());
            let (visibility, expected) = (self.visibility, last.reply_bytes);
            self.polls
                .spawn(async move { aws.receive(&url, WAIT, visibility, expected).await });
        }
    }

    /// Keeps the receipts, and gives the messages that have not been seen before.
    fn note(&mut self, polled: Polled) -> Result<Vec<Received>, AwsError> {
        let round = self.round.get_or_insert_default();
        let Some(mut received) = polled? else {
            round.lacked_memory = true;
            return Ok(vec![]);
        };
        let bytes: usize = received.iter().map(|one| one.memory.bytes()).sum();
        round.reply_bytes = round.reply_bytes.max(bytes);
        received.retain(|one| {
            let (id, receipt) = (one.sqs_message_id.clone(), one.receipt.clone());
            self.seen.insert(id, Some(receipt)).is_none()
        });
        round.fresh += received.len();
        Ok(received)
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
    pub async fn release(&mut self) {
        while let Ok(Some(polled)) = timeout(WAIT * 2, self.polls.join_next()).await {
            drop(self.note(polled.expect("polling does not panic")));
        }
        self.polls.abort_all();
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
