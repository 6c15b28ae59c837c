//! A replay is a release: planned, approved by someone else, sent in stages and watched.

mod aftermath;
mod contents;
pub mod decisions;
mod marker;
pub mod planning;
pub mod restore;
pub mod returns;
mod sending;
mod sends;
pub mod store;
pub mod transitions;
pub mod verdicts;
pub mod worker;
