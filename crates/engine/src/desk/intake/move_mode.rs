//! `move` intake: receive, commit, and only then delete. Polls overlap commits, and all that has arrived shares one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use nixie_aws::{AwsError, Fault, LONGEST_POLL, VISIBILITY, polls_that_fit};
use tokio::{sync::Semaphore, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use super::{
    Intake,
    arrival::{Arrival, cores},
    health::HealthReporter,
};
use crate::{Result, classes::grouping::Classifier, foundation::backoff};

const MAX_POLLS: usize = 48;
const QUICK_POLL: Duration = Duration::from_secs(1);

type Batch = Vec<Arrival>;

pub async fn run(intake: Intake, stop: CancellationToken) {
    let health = HealthReporter::new(&intake);
    let mut mover = Mover {
        classifier: Arc::default(),
        intake,
        stop,
        health,
        readers: Arc::new(Semaphore::new((cores() - 1).max(1))),
        polls: JoinSet::new(),
        deletes: JoinSet::new(),
        width: 1,
        expected_bytes: 0,
        failures: 0,
        undeleted: None,
        unstored: None,
    };
    mover.wait_until_safe().await;
    while !mover.stop.is_cancelled() || !mover.polls.is_empty() {
        mover.step().await;
    }
    mover.deletes.join_all().await;
}

struct Mover {
    intake: Intake,
    stop: CancellationToken,
    health: HealthReporter,
    /// The classifier of the last commit, which is most likely that of the next too.
    classifier: Arc<Classifier>,
    /// A flood leaves one core to pages and to other queues.
    readers: Arc<Semaphore>,
    /// None is a poll that found no memory free.
    polls: JoinSet<Result<Option<Batch>, AwsError>>,
    deletes: JoinSet<Result<(), AwsError>>,
    /// How many polls to keep open: one while the queue is quiet, since SQS bills by the request.
    width: usize,
    /// What a poll reserves in advance: as much as the last reply took in a backlog, and nothing while the queue is quiet.
    expected_bytes: usize,

    failures: u32,
    undeleted: Option<(Instant, AwsError)>,
    unstored: Option<(Instant, String)>,
}

impl Mover {
    /// One wrong URL in the config must not drain a live queue.
    async fn wait_until_safe(&mut self) {
        while !self.stop.is_cancelled() {
            let problem = match self.intake.queue.aws.is_a_source(&self.intake.queue.settings.url).await {
                Ok(false) => return,
                Ok(true) => "This is a source queue: it has a redrive policy, and no queue sends dead letters to it. \
                             Nixie will not receive from it. Put its dead-letter queue's URL in the config"
                    .into(),
                Err(error) => error.to_string(),
            };
            self.back_off(problem).await;
        }
    }

    async fn step(&mut self) {
        self.open_polls();
        let first = self.polls.join_next().await;
        let polls = first
            .into_iter()
            .chain(std::iter::from_fn(|| self.polls.try_join_next()));
        let (mut batches, mut failure, mut lacked_memory) = (vec![], None, false);
        for poll in polls {
            match poll.expect("reading a message cannot fail") {
                Ok(Some(batch)) => batches.push(batch),
                Ok(None) => lacked_memory = true,
                Err(error) => failure = Some(error),
            }
        }

        batches.iter().for_each(|batch| self.adapt_to(batch));
        if lacked_memory {
            self.width = 1;
        }
        batches.retain(|batch| !batch.is_empty());
        let found_nothing = batches.is_empty() && !lacked_memory;
        if failure.is_none() {
            self.open_polls();
        }
        if !batches.is_empty() && self.commit(&mut batches).await {
            self.delete(batches).await;
        }

        match failure {
            Some(error) => self.back_off(error.to_string()).await,
            None if self.stop.is_cancelled() => {}
            None => {
                self.failures = 0;
                let unstored = self
                    .unstored
                    .clone()
                    .filter(|(at, _)| at.elapsed() < VISIBILITY * 3);
                let problem = self.delete_problem().or(unstored.map(|(_, why)| why));
                self.health.report(problem, found_nothing).await;
            }
        }
    }

    fn adapt_to(&mut self, batch: &Batch) {
        let bytes: usize = batch.iter().map(Arrival::memory_bytes).sum();
        let (wanted, expected) = if batch.len() >= 5 {
            (self.width + 1, bytes)
        } else {
            (self.width / 2, 0)
        };
        self.width = wanted.min(polls_that_fit(bytes)).clamp(1, MAX_POLLS);
        self.expected_bytes = expected;
    }

    fn open_polls(&mut self) {
        while self.polls.len() < self.width && !self.stop.is_cancelled() {
            let (Intake { keys, queue, .. }, stop) = (self.intake.clone(), self.stop.clone());
            let (classifier, readers) = (self.classifier.clone(), self.readers.clone());
            let expected = self.expected_bytes;
            // Short polls show soon that intake works, and where a backlog ends.
            let wait = if self.health.has_caught_up() && self.width == 1 && expected == 0 {
                LONGEST_POLL
            } else {
                QUICK_POLL
            };
            self.polls.spawn(async move {
                let given_up = async {
                    stop.cancelled().await;
                    sleep(QUICK_POLL).await;
                };
                let received = tokio::select! {
                    received = queue.aws.receive(&queue.settings.url, wait, VISIBILITY, expected) => received?,
                    () = given_up => None,
                };
                let Some(received) = received else {
                    return Ok(None);
                };
                let _permit = readers.acquire().await;
                Ok(Some(Arrival::read_all(keys, classifier, received).await))
            });
        }
    }

    /// Holds on to the batches until they are committed: receiving more would only raise their
    /// receive counts. False if the process is stopping, and SQS must deliver them again.
    /// What cannot be stored at all is taken out of them.
    async fn commit(&mut self, batches: &mut [Batch]) -> bool {
        let stuck = loop {
            let arrivals = batches.iter_mut().flatten().collect();
            match self.intake.take_in(arrivals).await {
                Ok(stuck) => break stuck,
                Err(_) if self.stop.is_cancelled() => return false,
                Err(error) => {
                    self.back_off(format!(
                        "Messages cannot be stored, so they stay in SQS. {error}"
                    ))
                    .await
                }
            }
        };
        self.classifier = batches[0][0].classified_with.classifier.clone();
        if let Some(why) = stuck.why {
            self.unstored = Some((Instant::now(), why));
            for batch in batches {
                batch.retain(|arrival| !stuck.ids.contains(arrival.id()));
            }
        }
        true
    }

    async fn delete(&mut self, batches: Vec<Batch>) {
        for batch in batches.into_iter().filter(|batch| !batch.is_empty()) {
            while let Some(done) = match self.deletes.len() {
                ..MAX_POLLS => self.deletes.try_join_next(),
                _ => self.deletes.join_next().await,
            } {
                self.note_delete(done.expect("deleting does not panic"));
            }
            let queue = self.intake.queue.clone();
            let receipts = batch.into_iter().map(|arrival| arrival.receipt).collect();
            self.deletes
                .spawn(async move { queue.aws.delete(&queue.settings.url, receipts).await });
        }
    }

    /// A message that was not deleted comes again and is recognised, so only a denial needs a person.
    fn note_delete(&mut self, result: Result<(), AwsError>) {
        match result {
            Err(error) if error.fault == Fault::Denied => {
                self.undeleted = Some((Instant::now(), error))
            }
            Err(error) => {
                tracing::warn!(queue = self.intake.queue.settings.name, %error, "a stored message stays in SQS for now")
            }
            Ok(()) => self.undeleted = None,
        }
    }

    fn delete_problem(&mut self) -> Option<String> {
        while let Some(done) = self.deletes.try_join_next() {
            self.note_delete(done.expect("deleting does not panic"));
        }
        let (_, error) = self
            .undeleted
            .as_ref()
            .filter(|(at, _)| at.elapsed() < VISIBILITY * 3)?;
        Some(format!(
            "Messages are stored, but cannot be deleted from SQS. {error}"
        ))
    }

    async fn back_off(&mut self, problem: String) {
        (self.width, self.expected_bytes) = (1, 0);
        self.failures += 1;
        self.health.report(Some(problem), false).await;
        self.stop
            .run_until_cancelled(sleep(backoff::after(self.failures)))
            .await;
    }
}
