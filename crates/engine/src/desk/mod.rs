//! Intake and the work of triage. These use cases can reach into replays, as a hold does that pauses one.

mod class_moves;
pub mod details;
pub mod discards;
pub mod exports;
pub mod holds;
pub mod intake;
pub mod lookup;
pub mod merges;
pub mod notes;
pub mod people;
pub mod reclassifying;
pub mod reports;
pub mod rules;
mod successions;
pub mod suggestions;
