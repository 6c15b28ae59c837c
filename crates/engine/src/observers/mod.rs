//! What watches everything below and reports on it.

pub mod alerts;
pub mod audit_review;
pub mod configuration;
pub mod doctor;
pub mod drills;
pub mod live;
pub mod mail;
pub mod metrics;
