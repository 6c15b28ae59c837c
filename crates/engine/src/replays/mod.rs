//! A replay is a release: planned, approved by someone else, sent in stages and watched.

pub mod contents;
pub mod decisions;
pub mod marker;
pub mod planning;
pub mod restore;
pub mod returns;
pub mod sending;
pub mod sends;
pub mod store;
pub mod transitions;
pub mod verdicts;
pub mod worker;
