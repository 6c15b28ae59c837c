//! Asking for a replay, approving it, and watching it run.

mod decisions;
mod ladder;
mod list;
mod new;
mod page;
mod plan;
mod sends;

pub use self::{
    list::ReplaysPage,
    new::{NewReplayPage, new_replay_link},
    page::ReplayPage,
};
