//! Brings dead letters from SQS into Postgres. Nothing is deleted before it is committed.

mod arrival;
mod committing;
mod copy_mode;
mod coverage;
mod health;
mod move_mode;
mod store;

use std::sync::Arc;

use nixie_domain::IntakeMode;
use tokio_util::sync::CancellationToken;

use crate::foundation::{database::Database, keys::Keyring, queues::QueueHandle};

/// Takes in one queue.
#[derive(Clone)]
pub struct Intake {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queue: QueueHandle,
}

impl Intake {
    pub async fn run(self, stop: CancellationToken) {
        match self.queue.settings.intake {
            IntakeMode::Move => move_mode::run(self, stop).await,
            IntakeMode::Copy => copy_mode::run(self, stop).await,
        }
    }
}
