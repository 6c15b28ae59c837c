//! Reading, annotating and discarding messages, and working on their classes.

mod classes;
mod detail;
mod discard;
mod export;
mod holds;
mod notes;
mod status;
mod store;
mod timeline;
mod versions;

pub(crate) use self::{
    discard::{reason_for, record_on, shift, unless_held},
    status::reopen_in_time,
    store::messages::{link_to_event, load as load_messages},
};
