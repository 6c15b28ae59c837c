//! Sending a stage: waves at the approved pace, or AWS's own redrive.

mod dispatch;
mod outcomes;
mod pacing;
mod redrive;
mod wave;

use std::sync::Arc;

use crate::foundation::{database::Database, keys::Keyring, queues::QueueHandle};

/// Sends for one queue's replays.
#[derive(Clone)]
pub struct Sender {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queue: QueueHandle,
}
