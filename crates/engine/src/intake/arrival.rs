use std::{
    sync::{Arc, LazyLock},
    thread::available_parallelism,
};

use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::{
    Result,
    aws::Received,
    failures::Stored,
    grouping::{Content, Filing, Scheme},
    keys::{Keyring, Purpose, Sealed},
    replays::Clues,
};

/// Batches take turns for the cores.
static READERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));

pub fn cores() -> usize {
    available_parallelism().map_or(1, usize::from)
}

/// A received message, read, masked and sealed. Its clear bytes are gone by the time it is stored.
pub struct Arrival {
    pub receipt: String,
    pub sealed: Sealed,
    pub filing: Filing,
    /// What the filing assumed. Only the commit knows for sure.
    pub basis: Basis,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    pub verbatim: Content,
    pub clues: Clues,
}

#[derive(Clone, PartialEq)]
pub struct Basis {
    pub scheme: Arc<Scheme>,
    pub failure: Option<Stored>,
}

impl Arrival {
    /// Off the runtime's threads, where it would hold up commits and pages.
    pub async fn read_all(
        keys: Arc<Keyring>,
        scheme: Arc<Scheme>,
        received: Vec<Received>,
    ) -> Vec<Self> {
        let _turn = READERS.acquire().await;
        let read = move |one| Self::new(&keys, &scheme, one);
        let reading = spawn_blocking(|| received.into_iter().map(read).collect());
        reading.await.expect("reading a message cannot fail")
    }

    fn new(keys: &Keyring, scheme: &Arc<Scheme>, received: Received) -> Self {
        let Received {
            sqs_message_id,
            receipt,
            letter,
        } = received;
        let original = nixie_letters::original(&letter);
        Self {
            receipt,
            filing: scheme.file(keys, &sqs_message_id, &letter, original.as_ref(), None),
            basis: Basis {
                scheme: scheme.clone(),
                failure: None,
            },
            source_arn: letter.source_arn().map(String::from),
            // A scheduled send has its group inside its body.
            group_digest: original
                .as_ref()
                .unwrap_or(&letter)
                .group_id()
                .map(|group| keys.lasting().digest(Purpose::Group, group.as_bytes())),
            verbatim: Content::of(keys, &letter),
            clues: Clues::new(keys, &sqs_message_id, &letter, original.as_ref()),
            sealed: keys.seal(&sqs_message_id, &letter),
        }
    }

    pub fn id(&self) -> &str {
        &self.sealed.sqs_message_id
    }

    /// Reads it again if its basis has changed, off the runtime's threads.
    pub async fn refile(&mut self, keys: &Arc<Keyring>, basis: Basis) -> Result<()> {
        if basis == self.basis {
            return Ok(());
        }
        let _turn = READERS.acquire().await;
        let (keys, sealed, Basis { scheme, failure }) =
            (keys.clone(), self.sealed.clone(), basis.clone());
        let reading = spawn_blocking(move || -> Result<_> {
            let id = sealed.sqs_message_id.clone();
            let letter = keys.open(sealed)?;
            let original = nixie_letters::original(&letter);
            Ok(scheme.file(&keys, &id, &letter, original.as_ref(), failure.as_ref()))
        });
        self.filing = reading.await.expect("reading a message cannot fail")?;
        self.basis = basis;
        Ok(())
    }
}
