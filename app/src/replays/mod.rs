//! Asking for a replay, approving it, and watching it run.

mod applied;
mod approval;
mod controls;
mod doubts;
mod ladder;
mod list;
mod new;
mod page;
mod plan;
mod sends;

pub use self::{
    applied::{KeyListPage, NewKeyListPage},
    doubts::DoubtsPage,
    list::ReplaysPage,
    new::{NewReplayPage, new_replay_link},
    page::ReplayPage,
};
