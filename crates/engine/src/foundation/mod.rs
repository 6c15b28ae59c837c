//! The database, locks, sealing, accounts, authorization, appending to the audit trail, and queues.

pub mod access;
pub mod accounts;
pub mod audit;
pub mod backoff;
pub mod database;
pub mod export;
pub mod keys;
pub mod mailer;
pub mod periodic;
pub mod progress;
pub mod queues;
pub mod submissions;
pub mod text;
