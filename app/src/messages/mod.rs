//! What happened to one message, and finding it.

mod contents;
mod failure;
mod page;
mod search;
mod table;
mod timeline;
mod triage;

pub use self::{
    failure::FailureView,
    page::MessagePage,
    search::SearchPage,
    table::{MessageTable, name_of},
    timeline::Timeline,
    triage::Triage,
};
