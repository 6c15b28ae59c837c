//! Watching a stage that has been sent, until there is evidence for a verdict. The rules are in `nixie_domain`.

mod blind_spots;
mod destinations;
mod rehearsal;
mod unnoticed;
mod watching;

use std::sync::Arc;

pub use self::blind_spots::{LAG, intake_blind_spot};
use crate::foundation::{
    database::Database,
    keys::Keyring,
    queues::{QueueHandle, Queues},
};

/// Watches the stages of one queue's replays.
#[derive(Clone)]
pub struct Watcher {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
    pub(crate) queue: QueueHandle,
    pub(crate) count_lag: time::Duration,
}
