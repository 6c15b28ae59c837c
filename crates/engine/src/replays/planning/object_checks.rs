//! Whether the objects in S3 that a plan's messages point to are still there.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use nixie_letters::Remark;

use super::{Plans, store::candidates::Candidate};
use crate::{
    Result,
    foundation::queues::{QueueHandle, QueueId},
    messages::objects::{self, Presence},
};

/// For all of a plan's checks, since a person waits for it.
const TIME: Duration = Duration::from_secs(10);

pub struct ObjectChecks<'a> {
    plans: &'a Plans,
    /// None if it lists no bucket.
    queue: Option<&'a QueueHandle>,
    time_left: Duration,
    /// Those of the current chunk.
    answers: HashMap<i64, Presence>,
    /// The messages that point to S3, of every chunk so far.
    pointers: HashSet<i64>,
}

impl<'a> ObjectChecks<'a> {
    pub fn new(plans: &'a Plans, queue: QueueId) -> Self {
        let queue = plans.queues.find_configured(queue);
        Self {
            plans,
            queue: queue.filter(|queue| !queue.settings.payload_buckets.is_empty()),
            time_left: TIME,
            answers: HashMap::new(),
            pointers: HashSet::new(),
        }
    }

    /// Marks each candidate whose object is gone.
    pub async fn check(&mut self, chunk: &mut [Candidate]) -> Result<()> {
        let pointers: Vec<i64> = chunk
            .iter()
            .filter(|one| one.has(Remark::ObjectNotChecked))
            .map(|one| one.id)
            .collect();
        let started = Instant::now();
        self.answers = match self.queue {
            None => all(&pointers, Presence::NotAllowed),
            Some(_) if pointers.is_empty() || self.time_left.is_zero() => {
                all(&pointers, Presence::OutOfTime)
            }
            Some(queue) => {
                let Plans { db, keys, .. } = self.plans;
                objects::check(db, keys, queue, &pointers, self.time_left).await?
            }
        };
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        self.pointers.extend(pointers);
        for candidate in chunk {
            candidate.object_gone = self.answers.get(&candidate.id) == Some(&Presence::Gone);
        }
        Ok(())
    }

    pub fn is_pointer(&self, message: i64) -> bool {
        self.pointers.contains(&message)
    }

    /// What the plan says of a message in the current chunk. An object that is gone has its warning.
    pub fn remark(&self, message: i64) -> Option<&'static str> {
        Some(match self.answers.get(&message)? {
            Presence::Gone => return None,
            Presence::Present => "The object was in S3 when this plan was made.",
            Presence::NotAllowed => objects::NOT_ALLOWED,
            Presence::Denied => objects::DENIED,
            Presence::Unanswered => {
                "The object was not checked, because S3 did not answer. It may be gone."
            }
            Presence::OutOfTime => {
                "The object was not checked, because this plan's time for asking S3 ran out. It may be gone."
            }
        })
    }
}

fn all(messages: &[i64], presence: Presence) -> HashMap<i64, Presence> {
    messages.iter().map(|&id| (id, presence)).collect()
}
