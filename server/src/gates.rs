//! What requests may hold at once in this process, so that they leave memory, threads and connections to the rest.

use std::time::Duration;

use nixie_domain::Problem;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

/// In bytes, of buffered bodies and what they grow into.
pub static BODY_MEMORY: Gate = Gate::new(
    128 << 20,
    LINE,
    "Other large requests hold all the memory that Nixie sets aside for them.",
);
/// Each holds a blocking thread, and at times a connection to Postgres.
pub static UPLOADS: Gate = Gate::new(4, LINE, "Nixie is reading 4 uploads, which is its limit.");
/// These hold the same, but apart from uploads, whose pace a client sets.
pub static REPORTS: Gate = Gate::new(
    4,
    LINE_OF_REPORTS,
    "Nixie is storing 4 calls' failure reports, which is its limit.",
);
pub static DOWNLOADS: Gate =
    Gate::new(8, LINE, "Nixie is sending 8 downloads, which is its limit.");
/// Each holds a connection for good.
pub static EVENT_STREAMS: Gate = Gate::new(
    256,
    LINE,
    "Nixie is sending 256 streams of events, which is its limit.",
);

/// How many may wait at a gate. Each holds a connection.
const LINE: usize = 32;
/// A report takes moments, and consumers fail in bursts.
const LINE_OF_REPORTS: usize = 384;
const MAX_WAIT: Duration = Duration::from_secs(10);

/// Gives its places back when dropped.
pub type Permit = SemaphorePermit<'static>;

pub struct Gate {
    places: Semaphore,
    line: Semaphore,
    when_full: &'static str,
}

impl Gate {
    const fn new(places: usize, line: usize, when_full: &'static str) -> Self {
        Self {
            places: Semaphore::const_new(places),
            line: Semaphore::const_new(line),
            when_full,
        }
    }

    pub async fn enter(&'static self) -> Result<Permit, Problem> {
        self.take(1).await
    }

    /// A burst waits its turn for a moment. More than that is refused.
    pub async fn take(&'static self, places: u32) -> Result<Permit, Problem> {
        if let Ok(permit) = self.places.try_acquire_many(places) {
            return Ok(permit);
        }
        let full = || Problem::Unavailable(format!("{} Try again shortly.", self.when_full));
        let _waiting = self.line.try_acquire().map_err(|_| full())?;
        let permit = timeout(MAX_WAIT, self.places.acquire_many(places)).await;
        permit.ok().and_then(Result::ok).ok_or_else(full)
    }
}
