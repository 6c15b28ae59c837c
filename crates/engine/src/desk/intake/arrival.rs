//! Preparing a received message for its commit.

use std::{
    sync::{Arc, LazyLock},
    thread::available_parallelism,
};

use nixie_aws::Received;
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

/// Limits the batches that are read at once to the number of cores.
static READERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));

pub fn cores() -> usize {
    available_parallelism().map_or(1, usize::from)
}

/// A received message, read, masked and sealed. Its clear bytes are gone by the time it is stored.
pub struct Arrival {
    pub receipt: String,
    pub sealed: Sealed,
    pub classification: Classification,
    /// What the classification assumed. Only the commit knows for sure.
    pub classified_with: ClassifiedWith,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    pub verbatim: SendableContent,
    pub identity: ArrivalIdentity,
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
        let _permit = READERS.acquire().await;
        let read = move |one| Self::new(&keys, &classifier, one);
        let reading = spawn_blocking(|| received.into_iter().map(read).collect());
        reading.await.expect("reading a message cannot fail")
    }

    fn new(keys: &Keyring, classifier: &Arc<Classifier>, received: Received) -> Self {
        let Received {
            sqs_message_id,
            receipt,
            letter,
        } = received;
        let original = nixie_letters::original(&letter);
        Self {
            receipt,
            classification: classifier.classify(
                keys,
                &sqs_message_id,
                &letter,
                original.as_ref(),
                None,
            ),
            classified_with: ClassifiedWith {
                classifier: classifier.clone(),
                failure: None,
            },
            source_arn: letter.source_arn().map(String::from),
            // A scheduled send has its group inside its body.
            group_digest: original
                .as_ref()
                .unwrap_or(&letter)
                .group_id()
                .map(|group| keys.digest_key().digest(Purpose::Group, group.as_bytes())),
            verbatim: SendableContent::of(keys, &letter),
            identity: ArrivalIdentity::new(keys, &sqs_message_id, &letter, original.as_ref()),
            sealed: keys.seal(&sqs_message_id, &letter),
        }
    }

    pub fn id(&self) -> &str {
        &self.sealed.name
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
        let _permit = READERS.acquire().await;
        let (
            keys,
            sealed,
            ClassifiedWith {
                classifier,
                failure,
            },
        ) = (keys.clone(), self.sealed.clone(), classified_with.clone());
        let reading = spawn_blocking(move || -> Result<_> {
            let id = sealed.name.clone();
            let letter = keys.open(sealed)?;
            let original = nixie_letters::original(&letter);
            Ok(classifier.classify(&keys, &id, &letter, original.as_ref(), failure.as_ref()))
        });
        self.classification = reading.await.expect("reading a message cannot fail")?;
        self.classified_with = classified_with;
        Ok(())
    }
}
