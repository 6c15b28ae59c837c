//! The SQL that the features of replays share.

pub mod approvals;
pub mod drafts;
pub mod edits;
pub mod leases;
pub mod paces;
pub mod pauses;
pub mod plans;
pub mod processes;
pub mod redrives;
pub mod restores;
pub mod runs;
pub mod unfinished_plans;
pub mod unrecorded;
pub mod views;
pub mod watches;
