//! The process's budget for messages that it has received and not yet stored.
//!
//! Nobody waits for a lane while holding a part of one, so reservations cannot deadlock.

use tokio::sync::{Semaphore, SemaphorePermit};

/// Small replies have a lane of their own, so that a quiet queue does not wait behind large messages.
const SMALL_BYTES: usize = 512 << 10;
static SMALL_LANE: Semaphore = Semaphore::const_new(16 << 20);
const LARGE_LANE_BYTES: usize = 48 << 20;
static LARGE_LANE: Semaphore = Semaphore::const_new(LARGE_LANE_BYTES);
static OVERDRAFT: Semaphore = Semaphore::const_new(1);

/// What the open polls of one queue may expect together.
const POLLED_BYTES: usize = 6 << 20;

/// How many polls a queue may have open while each reply takes this much memory.
pub fn polls_that_fit(reply_bytes: usize) -> usize {
    (POLLED_BYTES / reply_bytes.max(1)).max(1)
}

/// A part of the budget, which is given back when this is dropped.
#[derive(Debug, Default)]
pub struct Reservation(Vec<SemaphorePermit<'static>>);

impl Reservation {
    /// Waits its turn. For more than there is, it takes all that there is.
    pub(crate) async fn of(bytes: usize) -> Self {
        let lane = match bytes {
            ..=SMALL_BYTES => &SMALL_LANE,
            _ => &LARGE_LANE,
        };
        let permit = lane.acquire_many(bytes.min(LARGE_LANE_BYTES) as u32).await;
        Self(vec![permit.expect("it is never closed")])
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(SemaphorePermit::num_permits).sum()
    }

    /// Takes up to this much out of a reservation that has not grown.
    pub(crate) fn split(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.bytes());
        let part = self.0.first_mut().and_then(|permit| permit.split(bytes));
        Self(Vec::from_iter(part))
    }

    /// False if that much is not free now.
    pub fn try_grow_to(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.bytes());
        if more == 0 {
            return true;
        }
        let permit = LARGE_LANE.try_acquire_many(u32::try_from(more).unwrap_or(u32::MAX));
        permit.map(|permit| self.0.push(permit)).is_ok()
    }

    /// Waits to be the only one that is over the budget. Its holder must then finish without waiting for more.
    pub async fn overdraw(&mut self) {
        let permit = OVERDRAFT.acquire().await;
        self.0.push(permit.expect("it is never closed"));
    }
}
