//! Taking in the failures that consumers report or log, and bringing them to their messages.

mod joining;
mod log_groups;
mod pages;
mod receiving;
pub mod store;
mod unmatched;

use std::sync::Arc;

use crate::foundation::{database::Database, keys::Keyring, queues::Queues};

/// Takes reports, uploaded logs and CloudWatch log groups.
#[derive(Clone)]
pub struct FailureReports {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
    pub(crate) keep_for: std::time::Duration,
}
