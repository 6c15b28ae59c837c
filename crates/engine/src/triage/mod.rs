//! Finding, reading, annotating and discarding messages.

mod classes;
mod detail;
mod discard;
mod export;
mod holds;
mod messages;
mod selection;
mod store;
mod timeline;

pub(crate) use self::{
    selection::{Picker, term_hashes},
    store::messages::{link_to_event, load as load_messages, move_messages},
};
