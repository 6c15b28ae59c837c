//! Preparing a received message for its commit.

use std::{
    sync::{Arc, LazyLock},
    thread::available_parallelism,
};

use nixie_aws::{Received, Reservation};
use nixie_letters::ParsedLetter;
use time::{Duration, OffsetDateTime};
use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::{
    Result,
    classes::{
        failures::StoredFailure,
        grouping::{Classification, Classifier, SendableContent},
    },
    foundation::keys::{Keyring, Purpose, Sealed},
    replays::returns::ArrivalIdentity,
};

/// Each reader makes several copies of the message that it is at, and more than these would outrun Postgres.
const MAX_READERS: usize = 4;
/// About what an arrival takes besides its sealed bytes and terms.
const FIXED_BYTES: usize = 2048;

/// Limits the batches that are read at once.
static READERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores().min(MAX_READERS)));

pub fn cores() -> usize {
    available_parallelism().map_or(1, usize::from)
}

/// A received message, read, masked and sealed. Its clear bytes are gone by the time it is stored.
pub struct Arrival {
    pub receipt: String,
    pub key_id: i16,
    /// Shared with the row that stores it.
    pub sealed: Arc<Vec<u8>>,
    pub classification: Classification,
    /// What the classification assumed. Only the commit knows for sure.
    pub classified_with: ClassifiedWith,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    pub verbatim: SendableContent,
    pub identity: ArrivalIdentity,
    id: String,
    memory: Reservation,
}

#[derive(Clone, PartialEq)]
pub struct ClassifiedWith {
    pub classifier: Arc<Classifier>,
    pub failure: Option<StoredFailure>,
}

impl Arrival {
    /// Reads the messages on a blocking thread, since on the runtime's threads it would hold up commits and pages.
    pub async fn read_all(
        keys: Arc<Keyring>,
        classifier: Arc<Classifier>,
        received: Vec<Received>,
    ) -> Vec<Self> {
        let (mut unread, mut arrivals) = (received.into_iter(), Vec::<Self>::new());
        let mut is_overdrawn = false;
        while !unread.as_slice().is_empty() {
            let (keys, classifier) = (keys.clone(), classifier.clone());
            let reading = read_blocking(move || {
                let fits = unread.all(|one| {
                    let mut arrival = Self::new(&keys, &classifier, one);
                    let needed = arrival.memory_bytes();
                    let fits = arrival.memory.try_grow_to(needed);
                    arrivals.push(arrival);
                    fits || is_overdrawn
                });
                (unread, arrivals, fits)
            });
            let fits;
            (unread, arrivals, fits) = reading.await;
            // A compressed message can grow into far more than its length told.
            if !fits && let Some(last) = arrivals.last_mut() {
                last.memory.overdraw().await;
                is_overdrawn = true;
            }
        }
        arrivals
    }

    fn new(keys: &Keyring, classifier: &Arc<Classifier>, received: Received) -> Self {
        let Received {
            sqs_message_id: id,
            receipt,
            letter,
            memory,
        } = received;
        let parsed = ParsedLetter::new(&letter, &classifier.pointers);
        let classification = for_storing(classifier.classify(keys, &id, &parsed, None));
        let verbatim = match &classification.original {
            Some(content) if parsed.original() == Some(&letter) => content.clone(),
            _ => SendableContent::of(keys, &letter),
        };
        let sealed = keys.seal(&id, &letter);
        Self {
            receipt,
            key_id: sealed.key_id,
            sealed: Arc::new(sealed.bytes),
            classification,
            classified_with: ClassifiedWith {
                classifier: classifier.clone(),
                failure: None,
            },
            source_arn: letter.source_arn().map(String::from),
            // A scheduled send has its group inside its body.
            group_digest: parsed
                .original()
                .unwrap_or(&letter)
                .group_id()
                .map(|group| keys.digest_key().digest(Purpose::Group, group.as_bytes())),
            verbatim,
            identity: ArrivalIdentity::new(keys, &id, &parsed),
            id,
            memory,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// About how much it holds, and so how much a commit sends for it.
    pub fn bytes(&self) -> usize {
        FIXED_BYTES + self.sealed.len() + size_of_val(&self.classification.terms[..])
    }

    /// What it takes of the budget, with a commit's copy.
    pub fn memory_bytes(&self) -> usize {
        self.memory.bytes().max(2 * self.bytes())
    }

    /// A FIFO queue stamps a message when it dead-letters it, and may then hide it behind its group for days.
    pub fn dead_lettered_at(&self, now: OffsetDateTime) -> Option<OffsetDateTime> {
        let is_fifo = self.source_arn.as_ref()?.ends_with(".fifo");
        // The stamp has whole seconds, so for a prompt arrival `now` is nearer.
        let sent_at = self.identity.sent_at?;
        (is_fifo && now - sent_at > Duration::MINUTE).then_some(sent_at)
    }

    /// Classifies the arrival again, on a blocking thread, if its classifier or its reported failure has changed.
    pub async fn reclassify(
        &mut self,
        keys: &Arc<Keyring>,
        classified_with: ClassifiedWith,
    ) -> Result<()> {
        if classified_with == self.classified_with {
            return Ok(());
        }
        let sealed = Sealed {
            key_id: self.key_id,
            name: self.id.clone(),
            bytes: self.sealed.to_vec(),
        };
        let (keys, with) = (keys.clone(), classified_with.clone());
        let reading = read_blocking(move || -> Result<_> {
            let id = sealed.name.clone();
            let letter = keys.open(sealed)?;
            let parsed = ParsedLetter::new(&letter, &with.classifier.pointers);
            Ok((with.classifier).classify(&keys, &id, &parsed, with.failure.as_ref()))
        });
        self.classification = for_storing(reading.await?);
        self.classified_with = classified_with;
        Ok(())
    }
}

async fn read_blocking<T: Send + 'static>(read: impl FnOnce() -> T + Send + 'static) -> T {
    let _permit = READERS.acquire().await;
    let reading = spawn_blocking(read);
    reading.await.expect("reading a message cannot fail")
}

/// Drops the long texts, which only classifying needs.
fn for_storing(mut classification: Classification) -> Classification {
    classification.reading.error_text = None;
    classification.reading.stack = None;
    classification.reading.facets = vec![];
    classification
}
