//! Sending a stage: waves at the approved pace, or AWS's own redrive.

mod dispatch;
mod flow;
mod object_guard;
mod outcomes;
mod pacing;
mod packing;
mod redrive;
mod wave;

use std::sync::Arc;

use tokio::sync::Mutex;

use crate::{
    foundation::{database::Database, keys::Keyring, queues::QueueHandle},
    replays::restore::RestoreDetector,
};

/// Sends for one queue's replays.
pub struct Sender {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queue: QueueHandle,
    pub(crate) detector: Arc<Mutex<RestoreDetector>>,
}
