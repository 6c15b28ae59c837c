//! Fetching the objects in S3 that stored messages point to, and reading those messages again.
//!
//! A process has one object in memory at a time. That is outside intake's budget, so a slow S3 takes none of it.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use nixie_aws::Fault;
use nixie_letters::Fetched;
use tokio::{sync::Mutex, task::spawn_blocking};
use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    desk::reclassifying,
    foundation::{
        backoff,
        database::{Database, column},
        keys::Keyring,
        periodic, progress,
        queues::{self, Queues},
    },
    messages::objects::store::{self, Claim, ObjectState, Pointer},
};

const LISTED_AT_ONCE: i64 = 1000;
const CLAIMED_AT_ONCE: i64 = 8;
/// Regrouping can find a pointer in a message that a pass has left behind.
const PASS_EVERY: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Fetcher {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
}

/// A pass through the pointers of the queues that list a bucket, which then keeps up with their intake.
struct Pass {
    since: Instant,
    /// The last arrival of each queue.
    reached: BTreeMap<i32, i64>,
}

/// An object with its pointer, or why there is none.
type Outcome = std::result::Result<(Pointer, Fetched), ObjectState>;

impl Fetcher {
    pub async fn run(self, stop: CancellationToken) {
        let pass = self.new_pass();
        if pass.reached.is_empty() {
            return stop.cancelled().await;
        }
        let pass = Mutex::new(pass);
        // Giving up on a step loses nothing: its claims end.
        let step = || async {
            stop.run_until_cancelled(self.fetch_some(&pass))
                .await
                .unwrap_or(Ok(false))
        };
        periodic::repeat("fetch objects from S3", &stop, step).await;
    }

    fn new_pass(&self) -> Pass {
        let queues = self.queues.configured().iter();
        let allowed = queues.filter(|queue| !queue.settings.payload_buckets.is_empty());
        Pass {
            since: Instant::now(),
            reached: allowed.map(|queue| (queue.id.0, 0)).collect(),
        }
    }

    /// False if there is nothing to do, or S3 gave nothing but failures.
    async fn fetch_some(&self, pass: &Mutex<Pass>) -> Result<bool> {
        let mut pass = pass.lock().await;
        if pass.since.elapsed() > PASS_EVERY {
            *pass = self.new_pass();
        }
        let (queues, reached): (Vec<i32>, Vec<i64>) = pass.reached.clone().into_iter().unzip();
        let mut db = self.db.pool().acquire().await?;
        let listed = store::list_more(&mut db, &queues, &reached, LISTED_AT_ONCE).await?;
        let mut has_worked = !listed.is_empty();
        pass.reached.extend(listed);
        let claims = store::claim(&mut db, &queues, CLAIMED_AT_ONCE).await?;
        if claims.is_empty() {
            return Ok(has_worked);
        }
        let arrivals = column(&claims, |claim| claim.arrival);
        let mut pointers = store::pointers(&mut db, &self.keys, &arrivals).await?;
        drop(db);

        for claim in claims {
            let place = pointers.iter().position(|it| it.arrival == claim.arrival);
            let pointer = place.map(|at| pointers.swap_remove(at));
            let outcome = progress::wait_for(self.download(&claim, pointer)).await;
            has_worked |= !matches!(outcome, Err(ObjectState::Denied | ObjectState::Failed));
            let recorded = match outcome {
                Ok((pointer, fetched)) => self.keep(&claim, pointer, fetched).await,
                Err(state) => self.set_back(&claim, state).await,
            };
            if let Err(error) = recorded {
                tracing::warn!(arrival = claim.arrival, %error, "cannot store an object from S3 yet");
            }
        }
        Ok(has_worked)
    }

    /// An arrival has no pointer once its payload is removed.
    async fn download(&self, claim: &Claim, pointer: Option<Pointer>) -> Outcome {
        let (Some(pointer), Some(queue)) = (pointer, self.queues.find_configured(claim.queue))
        else {
            return Err(ObjectState::NotAllowed);
        };
        let Some(object) = pointer.allowed_object(&queue.settings) else {
            return Err(ObjectState::NotAllowed);
        };
        let answer = Box::pin(queue.aws.download(object)).await;
        match answer {
            Ok(Some(fetched)) => Ok((pointer, fetched)),
            Ok(None) => Err(ObjectState::Gone),
            Err(error) => {
                tracing::warn!(id = pointer.message, %error, "cannot fetch a message's object from S3");
                Err(match error.fault {
                    Fault::Denied => ObjectState::Denied,
                    _ => ObjectState::Failed,
                })
            }
        }
    }

    /// The object and all that follows from reading it are committed together.
    async fn keep(&self, claim: &Claim, pointer: Pointer, fetched: Fetched) -> Result<()> {
        let (state, size) = match &fetched {
            Fetched::Body(bytes) => (ObjectState::Fetched, bytes.len()),
            Fetched::TooLarge => (ObjectState::TooLarge, 0),
        };
        let (keys, message) = (self.keys.clone(), pointer.message);
        let seal = move || keys.seal_object(pointer.key_id, &pointer.sqs_message_id, fetched);
        let object = spawn_blocking(seal)
            .await
            .expect("sealing does not panic")?;

        let mut tx = queues::lock(&self.db, claim.queue).await?;
        let is_kept = store::keep(&mut tx, claim.arrival, &object, state, size).await?;
        drop(object);
        if is_kept {
            reclassifying::reclassify(&mut tx, &self.keys, claim.queue, &[message]).await?;
        }
        tx.commit().await?;
        match is_kept {
            true => Ok(()),
            false => self.set_back(claim, ObjectState::Waiting).await,
        }
    }

    async fn set_back(&self, claim: &Claim, state: ObjectState) -> Result<()> {
        let wait = |first, longest| Some(backoff::between(first, longest, claim.tries));
        let wait = match state {
            // Only another config can allow it, and a process that starts makes it due.
            ObjectState::NotAllowed => None,
            // Somebody may put it back.
            ObjectState::Gone => wait(Duration::from_mins(1), Duration::from_hours(24)),
            _ => wait(Duration::from_secs(1), Duration::from_hours(1)),
        };
        let mut db = self.db.pool().acquire().await?;
        store::set_back(&mut db, claim.arrival, state, wait).await
    }
}
