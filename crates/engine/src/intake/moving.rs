//! `move` intake: receive, commit, and only then delete. Polls overlap commits, and everything that has arrived shares one commit.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{sync::Semaphore, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use super::{Arrival, arrival::cores, health::Health};
use crate::{
    Engine,
    aws::{AwsError, LONGEST_POLL, VISIBILITY},
    backoff,
    grouping::Scheme,
    queues::Watched,
};

const MAX_POLLS: usize = 32;
/// Roughly how many bytes of one queue are in memory at a time.
const BYTES_IN_HAND: usize = 16 << 20;
const QUICK_POLL: Duration = Duration::from_secs(1);

type Batch = Vec<Arrival>;

pub async fn run(engine: Engine, queue: Watched, stop: CancellationToken) {
    let health = Health::new(engine.db.clone(), queue.clone());
    let mut intake = Intake {
        scheme: Arc::default(),
        engine,
        queue,
        stop,
        health,
        readers: Arc::new(Semaphore::new((cores() - 1).max(1))),
        polls: JoinSet::new(),
        deletes: JoinSet::new(),
        width: 1,
        proven: false,
        failures: 0,
        undeleted: None,
        unstored: None,
    };
    intake.wait_until_safe().await;
    while !intake.stop.is_cancelled() || !intake.polls.is_empty() {
        intake.step().await;
    }
    intake.deletes.join_all().await;
}

struct Intake {
    engine: Engine,
    queue: Watched,
    stop: CancellationToken,
    health: Health,
    /// By which the last commit was filed, and so most likely the next.
    scheme: Arc<Scheme>,
    /// A flood leaves one core to pages and to other queues.
    readers: Arc<Semaphore>,
    polls: JoinSet<Result<Batch, AwsError>>,
    deletes: JoinSet<Result<(), AwsError>>,
    /// How many polls to keep open: one while the queue is quiet, since SQS bills by the request.
    width: usize,
    /// Whether the last poll worked. Until one has, polls are short, so that health shows soon.
    proven: bool,
    failures: u32,
    undeleted: Option<(Instant, AwsError)>,
    unstored: Option<(Instant, String)>,
}

impl Intake {
    /// One wrong URL in the config must not drain a live queue.
    async fn wait_until_safe(&mut self) {
        while !self.stop.is_cancelled() {
            let problem = match self.engine.aws.is_a_source(&self.queue.settings.url).await {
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
        let (mut batches, mut failure) = (vec![], None);
        for poll in polls {
            match poll.expect("reading a message cannot fail") {
                Ok(batch) => batches.push(batch),
                Err(error) => failure = Some(error),
            }
        }

        batches.iter().for_each(|batch| self.adapt_to(batch));
        batches.retain(|batch| !batch.is_empty());
        self.proven = failure.is_none();
        if self.proven {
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
                self.health.report(problem).await;
            }
        }
    }

    fn adapt_to(&mut self, batch: &Batch) {
        let bytes: usize = batch
            .iter()
            .map(|arrival| arrival.verbatim.size as usize)
            .sum();
        let wanted = if batch.len() >= 5 {
            self.width + 1
        } else {
            self.width / 2
        };
        self.width = wanted.min(BYTES_IN_HAND / bytes.max(1)).clamp(1, MAX_POLLS);
    }

    fn open_polls(&mut self) {
        while self.polls.len() < self.width && !self.stop.is_cancelled() {
            let (engine, queue, stop) = (
                self.engine.clone(),
                self.queue.settings.clone(),
                self.stop.clone(),
            );
            let (scheme, readers) = (self.scheme.clone(), self.readers.clone());
            let wait = if self.proven && self.width == 1 {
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
                    received = engine.aws.receive(&queue.url, wait, VISIBILITY) => received?,
                    () = given_up => vec![],
                };
                let _turn = readers.acquire().await;
                Ok(Arrival::read_all(engine.keys, scheme, received).await)
            });
        }
    }

    /// Holds on to the batches until they are committed: receiving more would only raise their
    /// receive counts. False if the process is stopping, and SQS must deliver them again.
    /// What cannot be stored at all is taken out of them.
    async fn commit(&mut self, batches: &mut [Batch]) -> bool {
        let stuck = loop {
            let arrivals = batches.iter_mut().flatten().collect();
            match self.engine.take_in(self.queue.id, arrivals).await {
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
        self.scheme = batches[0][0].basis.scheme.clone();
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
            let (aws, queue) = (self.engine.aws.clone(), self.queue.settings.clone());
            let receipts = batch.into_iter().map(|arrival| arrival.receipt).collect();
            self.deletes
                .spawn(async move { aws.delete(&queue.url, receipts).await });
        }
    }

    /// A message that was not deleted comes again and is recognised, so only a denial needs a person.
    fn note_delete(&mut self, result: Result<(), AwsError>) {
        match result {
            Err(error) if error.fault == crate::aws::Fault::Denied => {
                self.undeleted = Some((Instant::now(), error))
            }
            Err(error) => {
                tracing::warn!(queue = self.queue.settings.name, %error, "a stored message stays in SQS for now")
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
        (self.width, self.proven) = (1, false);
        self.failures += 1;
        self.health.report(Some(problem)).await;
        self.stop
            .run_until_cancelled(sleep(backoff::after(self.failures)))
            .await;
    }
}
