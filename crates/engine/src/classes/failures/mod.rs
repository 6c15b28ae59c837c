//! Errors that reach Nixie apart from their messages, and are matched to them by id, whichever comes first.

mod report;
mod store;
mod unmatched;

pub use self::{
    report::{Report, Reporter, StoredFailure, checked_report},
    store::{
        PendingFailure, expire, keep_reports_out, mark_joined, mark_matched, messages_named,
        of_arrivals, pending, upsert,
    },
    unmatched::unmatched,
};
