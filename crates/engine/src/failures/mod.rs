//! Errors that reach Nixie apart from their messages, and are joined to them by id, whichever comes first.

mod joining;
mod log_groups;
mod report;
mod reporting;
mod store;
mod unmatched;

pub(crate) use self::{
    joining::tidy,
    log_groups::run as read_log_groups,
    report::Stored,
    store::{
        cursors::register as register_log_groups,
        failures::{hold_still, mark_matched, of_arrivals},
    },
};
